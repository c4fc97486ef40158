package resolve

import (
	"github.com/hermes-compat/hermes-compat/internal/base/signature"
	"github.com/hermes-compat/hermes-compat/manifest"
)

// An API says what a version's functions and classes are like. Symbols may be named by any path that imports.
type API interface {
	// Describe tells of a function or class, or with the Name "Class.member" of a member, inherited or not.
	Describe(sym manifest.Symbol) Member
	// Declared returns the signature of a function or "Class.member" as it is written, or nil. It reads less than Describe.
	Declared(sym manifest.Symbol) *signature.Signature
	// Abstracts returns the methods that a subclass must define.
	Abstracts(class manifest.Symbol) []string
	// Passes returns how the version itself calls a method on the objects of a class, without looking at its signature first.
	// If wanted is not nil, only the calls that it accepts are looked into.
	Passes(class manifest.Symbol, method string, wanted func(signature.Call) bool) []Passed
}

// Member describes a function, a class or a member. What is not known is zero.
type Member struct {
	// Presence is Absent for a member only if all bases were read, and nothing in the version sets it from outside.
	Presence Presence
	// InSubclass says of an Absent member whether one of the version's subclasses has it, which takes reading them all.
	InSubclass          func() bool
	IsClass, IsFunction bool
	// Signature has no receiver, and is a class's constructor's. It is nil if a decorator or metaclass may change it.
	Signature *signature.Signature
	// Static says that a method takes no object as its receiver: it is a static or class method.
	Static bool
	// Returns is the class of what a function gives, or of what an attribute or property holds.
	Returns manifest.Symbol
}

// Passed is one call that a version makes.
type Passed struct {
	signature.Call
	// Where is its "file:line" within the version, or "".
	Where string
	// Through, if set, is the method of the same class that the version calls, and that hands its keywords on.
	Through string
}
