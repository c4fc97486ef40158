package finding

// Help explains a rule, for formats that show that beside a finding.
type Help struct {
	// Summary says what the rule finds, and Remedy what to do about it.
	Summary, Remedy string
}

// Help returns the explanation of a rule. docs/rules.md has more.
func (r Rule) Help() Help { return helps[r] }

// NewRule declares a rule that belongs to one analyzer. Call it only to initialize a package's variable.
func NewRule(name Rule, summary, remedy string) Rule {
	helps[name] = Help{summary, remedy}
	return name
}

var helps = map[Rule]Help{
	Moved:        {"A name is used at a path that it has moved from.", "Run hermes-compat fix, or use the new path."},
	Removed:      {"A name is used that was removed.", "Drop the use, or keep a copy of the old code in your project."},
	Missing:      {"A name is used that the host does not have.", "See the candidates in the message, or update the host."},
	Patch:        {"A patch is aimed at a name that is no longer there.", "Patch the name in the module that now reads it."},
	Member:       {"A method or attribute is used that its class no longer has.", "Run hermes-compat fix, or use what took its place."},
	Signature:    {"A call no longer fits the parameters of what it calls.", "Run hermes-compat fix, or change the arguments."},
	Override:     {"A method refuses what its caller now passes, is never called again, or is missing.", "Run hermes-compat fix, or change the method."},
	Build:        {"Go code does not compile with the version that go.mod selects.", "Change the code as the message says."},
	Unparsed:     {"A file could not be read or parsed, so it was not fully checked.", "Correct the file, or exclude it."},
	Stub:         {"A test has a stand-in for an old path, which fixed code will not see.", "Stub the new path."},
	InString:     {"A string or directive still has an old path.", "Change it by hand."},
	SourcePath:   {"A path names a source file of the host that was split.", "Do not depend on the content of the host's files."},
	Unchecked:    {"Nothing could tell whether this name is still there.", "Check against a host with --host."},
	Fallback:     {"A fallback to an old path is no longer needed.", "Run hermes-compat fix --drop-old."},
	BadIgnore:    {"An ignore comment has no effect.", "Give it a reason, and name only rules that can be ignored."},
	UnusedIgnore: {"An ignore comment covers no finding.", "Remove it."},
}

// Sentence returns the message with the reason and the advice, for a format that has one field for them all.
func (f *Finding) Sentence() string {
	text := f.InCell() + f.Message
	if f.Reason != "" {
		text += "; not rewritten: " + f.Reason
	}
	if f.Advice != "" {
		text += "; advice: " + f.Advice
	}
	return text
}
