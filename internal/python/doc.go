// Package python is the front end for Python: it parses files, finds references to moved
// symbols, plans their edits, and generates manifests.
//
// It may import check and base.
package python
