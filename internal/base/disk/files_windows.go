package disk

import (
	"io/fs"
	"os"
	"syscall"
)

// nonBlocking is not needed: no pipe has a name among files here.
const nonBlocking = 0

// checkReplaceable refuses what a rename would get round or break: it needs no
// right to write the file, and parts it from its other names.
func checkReplaceable(path string, _ fs.FileInfo) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }()
	var info syscall.ByHandleFileInformation
	if err := syscall.GetFileInformationByHandle(syscall.Handle(f.Fd()), &info); err != nil {
		return err
	}
	if info.NumberOfLinks > 1 {
		return ErrHardLinked
	}
	return nil
}

// copyMetadata has no mode to copy, as a read-only file was refused. The new
// file inherits the access rights of its folder.
func copyMetadata(*os.File, string, fs.FileInfo) error { return nil }

func syncFile(f *os.File) error { return f.Sync() }

// SyncDir does nothing: Windows cannot sync a folder, and journals its names.
func SyncDir(string) error { return nil }
