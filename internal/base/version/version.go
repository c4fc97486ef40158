// Package version says which release this program is.
package version

import "runtime/debug"

// release is set when a release is linked, with -X.
var release string

// String returns the release, or else what the Go toolchain recorded of the source.
func String() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
