// Package check holds the flow from files to findings and reports, with the settings and
// the baseline. It knows no language, and nothing of Hermes.
//
// It may import base.
package check
