//go:build !linux

package backup

import "os"

// startSync is a hint that only Linux takes.
func startSync(*os.File) {}
