// Package syntax reads Python 3.8 to 3.15 source into a syntax tree and resolves
// its names by Python's scoping rules. It never runs the code.
//
// It accepts what the parser of CPython 3.15 accepts. Errors that CPython finds
// only while compiling, such as "return" outside a function, are not reported.
// After a syntax error it resumes at the next statement, so a broken file still
// has a tree. Every offset is a byte offset into the original source, whatever
// its coding, so that callers can edit those bytes in place.
//
// The design serves a scan of many files that asks few questions of each. The
// parser pulls one token at a time and appends nodes, children first, to one
// pointer-free slice that a [Parser] reuses; to backtrack is to truncate it.
// The line table, the index of identifiers and the scopes are built on first
// use, and names are resolved one spelling at a time. A [File] is therefore not
// safe for concurrent use, even by readers.
package syntax
