package host

import (
	"os"
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
	"github.com/hermes-compat/hermes-compat/internal/hermes/discover"
	"github.com/hermes-compat/hermes-compat/internal/hermes/protocol"
)

// placeholder is the value of each variable that a plugin which is not enabled declares.
const placeholder = "trial-placeholder"

func placeholders(p *discover.Plugin) (env []string) {
	for _, v := range p.RequiresEnv {
		env = append(env, v.Name+"="+placeholder)
	}
	return env
}

// unneeded reports whether a program starts as well without a variable, given as NAME=value.
func unneeded(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	starts := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
	return secret.Named(name) || !slices.ContainsFunc([]string{"PYTHON", "LC_", "DYLD_"}, starts) && !slices.Contains([]string{
		"PATH", "LANG", "TZ", "USER", "LOGNAME", "USERNAME", "VIRTUAL_ENV", "CONDA_PREFIX", "LD_LIBRARY_PATH",
		"SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT",
	}, name)
}

// yieldsToShell reports whether a variable of .env is an exception to the rule that .env beats the shell:
// the plugin's process needs it to start.
func yieldsToShell(variable string) bool {
	return !unneeded(variable)
}

// withheld says what a plugin that is not enabled went without, if that may be why it failed, or else "".
func withheld(opts Options, p *discover.Plugin, f *protocol.Failure) string {
	const why = ", which only an enabled plugin gets"
	values, _ := opts.Home.Env() // discovery has reported a .env that cannot be read
	for word := range strings.FieldsFuncSeq(f.Message, func(r rune) bool { return strings.ContainsRune(" \n'\"`$.,:;()[]", r) }) {
		if variable := word + "="; values[word] != "" || os.Getenv(word) != "" && unneeded(variable) && word != "HOME" {
			return "the value of " + word + why
		}
	}
	switch {
	case strings.Contains(f.Message, placeholder):
		return "the real values of its variables" + why
	case len(opts.Config.Entries[p.Key].Settings) > 0 && f.Class != "ImportError":
		return "its settings" + why
	}
	return ""
}
