// Package tools holds the programs that maintain this repository: the benchmark, and the
// generator of the built-in manifests' table. None is released.
//
// It may import every other folder.
package tools
