// Package python is the front end for Python: it parses files, finds references to moved
// symbols, plans their edits, and generates manifests. Package eval follows the code against the old
// version and the new; analyze takes its verdicts from that, and keeps only the edits that do no harm.
//
// It may import check and base.
package python
