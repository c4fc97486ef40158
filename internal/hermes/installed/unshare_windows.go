package installed

import (
	"io/fs"
	"os"
)

// mayBeLinked cannot tell from a listing, and a needless copy does no harm.
func mayBeLinked(fs.FileInfo) bool { return true }

// keepOwner has nothing to do: the copy inherits the access rights of its folder.
func keepOwner(*os.File, fs.FileInfo) error { return nil }
