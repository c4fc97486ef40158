// Package confine starts a process that the kernel keeps from changing files outside one
// folder, from using the network and from starting others. It can still read all that its user can.
package confine

// Rules say what a confined process may do.
type Rules struct {
	// Folder is where it may write.
	Folder string
	// SelfGuarded leaves to the process what the kernel cannot tell apart by its target: changing
	// a file's mode, owner or times, making a socket, and signalling. Otherwise none of that is allowed.
	SelfGuarded bool
}
