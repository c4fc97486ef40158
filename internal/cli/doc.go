// Package cli is the command line: it parses arguments, calls the packages
// that do the work, and turns their results into reports and exit codes.
//
// A command returns nil for exit code 0, ErrProblems for 1, and any other
// error for 2. Only the last kind is printed; commands never call os.Exit.
//
// It may import every other folder but tools.
package cli
