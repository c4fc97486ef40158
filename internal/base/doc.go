// Package base holds the plumbing: reading, walking and writing files, backups, git, YAML
// and text.
//
// It imports no other folder, and none of the public packages.
package base
