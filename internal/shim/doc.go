// Package shim holds what the compatibility layers of all languages share: the
// marked blocks that they are written in, and the plan that adds or removes them.
//
// A block is appended to a file, or is the whole of a new one. Its first line
// records all that is needed to take it out again, so removal needs no backup
// and works in any clone.
//
// It may import python, golang, check and base.
package shim
