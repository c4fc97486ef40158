// Package hermes holds what is true of Hermes Agent alone: its home and checkouts, how it
// finds plugins, and their contract. It also joins the front ends into one scan.
//
// It may import shim, python, golang, check and base.
package hermes
