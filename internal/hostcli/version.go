package hostcli

import "runtime/debug"

// version is set for a release, with the linker's -X flag.
var version string

// currentVersion returns the release's version, or else the one that the go command recorded.
func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
