// Package golang is the front end for Go: it parses files, finds references to moved
// symbols, plans and verifies their edits, and generates manifests.
//
// It may import check and base.
package golang
