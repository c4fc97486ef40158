package pyrunner

import "io/fs"

// private trusts the folder: on Windows the cache and temporary folders are both in the user's profile.
func private(fs.FileInfo) bool { return true }
