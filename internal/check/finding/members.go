package finding

// AboutMembers reports whether the rule is about a method, attribute or call. No import path is at fault then.
func (r Rule) AboutMembers() bool { return r == Member || r == Signature || r == Override }
