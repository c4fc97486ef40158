package manifest

import "github.com/hermes-compat/hermes-compat/internal/base/manifesthook"

// The analyzers ask more of a set than its API promises, and must start without copying the built-in rows.
func init() {
	manifesthook.Index = func(set any, lang string) any { return set.(*Set).index(Language(lang)) }
	manifesthook.Builtins = func() any { return sharedBuiltins() }
	manifesthook.DigestOf = func(value any) manifesthook.Digest {
		m := value.(*Manifest)
		return manifesthook.Digest(*newDigest(m.Language, sorted(m.Moves)))
	}
}
