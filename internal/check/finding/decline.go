package finding

import "fmt"

// Code names the kind of reason for which a finding is not rewritten. The values are a public contract.
type Code string

// The codes.
const (
	NoTarget     Code = "no-target"      // it was removed, or nothing shows where it went
	Manual       Code = "manual"         // the manifest asks for a person
	NeedsVersion Code = "needs-version"  // the version in use lacks the target
	Unconfirmed  Code = "unconfirmed"    // some versions do, and none was read
	NeedsKeepOld Code = "needs-keep-old" // only --keep-old serves the version in use
	Ambiguous    Code = "ambiguous"      // the reference may mean something else
	Patched      Code = "patched"        // it is a patch, or one relies on it
	Together     Code = "together"       // it belongs with something that is not rewritten
	MakesWorse   Code = "makes-worse"    // something that works would stop
	Spelling     Code = "spelling"       // the new form cannot be written there
	Unreachable  Code = "unreachable"    // the target cannot be imported from there
	Ignored      Code = "ignored"        // an ignore comment covers it
	NotOurs      Code = "not-ours"       // the file is generated, or belongs elsewhere
	NotRead      Code = "not-read"       // the file does not parse, or was not followed to its end
	FailedCheck  Code = "failed-check"   // the rewritten file did not pass
)

// A Decline is why something is not rewritten. The zero value means that it is.
// Planners go by the code; the sentence is made only when a finding gets it.
type Decline struct {
	Code   Code
	format string
	args   []any
}

// Because returns a Decline whose sentence is made as by fmt.Sprintf.
func (c Code) Because(format string, args ...any) Decline { return Decline{c, format, args} }

// IsZero reports whether d declines nothing.
func (d Decline) IsZero() bool { return d.Code == "" }

func (d Decline) String() string { return fmt.Sprintf(d.format, d.args...) }

// Refuse says that the finding is not rewritten, why, and what to do instead.
func (f *Finding) Refuse(why Decline, advice string) {
	f.Fixable, f.Decline, f.Reason, f.Advice = false, why.Code, why.String(), advice
}
