package discover

import (
	"slices"
	"strings"

	"github.com/hermes-compat/hermes-compat/internal/base/pyyaml"
	"github.com/hermes-compat/hermes-compat/internal/base/walk"
)

// Kind says which of Hermes's loaders takes a plugin.
type Kind string

// The kinds.
const (
	Standalone    Kind = "standalone"
	Backend       Kind = "backend"
	Exclusive     Kind = "exclusive" // one of its category runs, such as a memory provider
	Platform      Kind = "platform"
	ModelProvider Kind = "model-provider"
)

// sniffed is how many characters of a plugin's source Hermes searches for markers.
const sniffed = 8192

// declaredKind returns "" only if the key is absent: any other value turns detection off.
func declaredKind(f pyyaml.Fields) Kind {
	if _, ok := f.Values["kind"]; !ok {
		return ""
	}
	kinds := []string{string(Standalone), string(Backend), string(Exclusive), string(Platform), string(ModelProvider)}
	word := strings.ToLower(f.Word("kind"))
	if slices.Contains(kinds, word) {
		return Kind(word)
	}
	f.Warnf("kind", "is %q, which is unknown and means standalone%s", word, hint(word, kinds))
	return Standalone
}

// detectKind searches the text of a module as Hermes does, comments included.
func detectKind(file string) Kind {
	source := opening(file)
	has := func(marker string) bool { return strings.Contains(source, marker) }
	switch {
	case mentionsMemory(source),
		slices.ContainsFunc([]string{"register_cron_scheduler", "CronScheduler", "register_computer_use_provider", "ComputerUseProvider"}, has):
		return Exclusive
	case has("register_provider") && has("ProviderProfile"):
		return ModelProvider
	}
	return Standalone
}

func mentionsMemory(source string) bool {
	return strings.Contains(source, "register_memory_provider") || strings.Contains(source, "MemoryProvider")
}

// opening returns the characters that Hermes searches. Python reads CRLF as one.
func opening(file string) string {
	source, count := strings.ReplaceAll(readText(file), "\r\n", "\n"), 0
	for offset := range source {
		if count++; count > sniffed {
			return source[:offset]
		}
	}
	return source
}

// readText returns the content of a file that need not exist, or "".
func readText(file string) string {
	data, err := walk.Read(file, nil, maxFileSize)
	if err != nil {
		return ""
	}
	return string(data)
}
