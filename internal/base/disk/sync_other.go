//go:build !linux

package disk

import (
	"os"
)

// startSync is a hint that only Linux takes.
func startSync(*os.File) {}
