//go:build !linux

package rewrite

import "os"

// startSync is a hint that only Linux takes.
func startSync(*os.File) {}
