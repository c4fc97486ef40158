//go:build !windows

package report

import "os"

// enableColor reports whether the terminal obeys ANSI sequences.
func enableColor(*os.File) bool { return true }
