// Package agent holds the agent host behind the hermes command: it runs plugins, chats
// with a model, installs profiles and updates itself.
//
// It may import hermes, shim, python, golang, check and base.
package agent
