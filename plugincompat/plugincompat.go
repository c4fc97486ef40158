// Package plugincompat holds three functions that do nothing, and must stay.
//
// An updater keeps running while the program is replaced under it, and afterwards asks
// the new release which plugins use old import paths. Releases no longer keep such paths,
// so there is nothing to say; but an updater that is already installed cannot be told to
// stop asking, and fails if the functions are gone. Their names, signatures and results
// are therefore frozen. Do not add behaviour here: "hermes plugins compat" does the checking.
//
// They are the twins of compat_report, removal_in_effect and summary_lines in
// hermes_cli/plugin_compat.py of NousResearch/hermes-agent (MIT).
package plugincompat

// CompatReport returns the uses of old paths by plugin: always an empty map, never nil.
// It is frozen, because an old updater calls it after the swap.
func CompatReport() map[string][]string { return map[string][]string{} }

// RemovalInEffect reports whether the old paths are gone: always true.
// It is frozen, because an old updater calls it after the swap.
func RemovalInEffect() bool { return true }

// SummaryLines returns the lines to print about a report: always an empty list, never nil.
// It is frozen, because an old updater calls it after the swap.
func SummaryLines(map[string][]string) []string { return []string{} }
