package disk

import (
	"os"

	"golang.org/x/sys/unix"
)

// startSync begins to write f out without waiting, so that the first sync of a
// batch commits the journal for all. It is a hint; syncFile reports failures.
func startSync(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
