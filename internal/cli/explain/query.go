package explain

import (
	"slices"
	"strings"
	"unicode"
)

// split returns the words of a question. Quotes do not count, because the shell removes them from an unquoted paste.
func split(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("'\"`‘’“”<>()", r)
	})
}

// lastSymptoms returns what the last error in text says, if that is about a member or a call.
func lastSymptoms(text string) []symptom {
	words := split(text)
	for i := range slices.Backward(words) {
		if found := symptoms(words, i); found != nil || errorSubject(words[i:]) != "" {
			return found
		}
	}
	return nil
}

// subjects returns the paths that text asks about, each as "module:name" or as
// typed. Text is one path, an import statement, or anything that holds one of
// Python's messages for a missing name.
func subjects(text string) []string {
	words := split(text)
	if len(words) == 1 {
		return words
	}
	// In a traceback the last error is the one that was raised.
	for i := range slices.Backward(words) {
		if path := errorSubject(words[i:]); path != "" {
			return []string{path}
		}
	}
	return importSubjects(strings.Join(words, " "))
}

// errorSubject returns what the error message at the start of words is about, or "".
func errorSubject(words []string) string {
	if rest, ok := cutWords(words, "cannot import name"); ok {
		if module, ok := cutWords(rest[1:], "from partially initialized module"); ok {
			return bare(module[0]) + ":" + rest[0]
		}
		if module, ok := cutWords(rest[1:], "from"); ok {
			return bare(module[0]) + ":" + rest[0]
		}
		return bare(rest[0])
	}
	if rest, ok := cutWords(words, "No module named"); ok {
		return bare(rest[0])
	}
	if rest, ok := cutWords(words, "module"); ok {
		// mock and monkeypatch print the module's file before the verb.
		const longestPath = 12
		for i := 1; i < min(len(rest), longestPath); i++ {
			if i > 1 && rest[1] != "from" {
				break
			}
			for _, phrase := range []string{"has no attribute", "does not have the attribute"} {
				if name, ok := cutWords(rest[i:], phrase); ok {
					return rest[0] + ":" + bare(name[0])
				}
			}
		}
	}
	return ""
}

// cutWords returns the words after phrase, if words start with it and go on.
func cutWords(words []string, phrase string) ([]string, bool) {
	for want := range strings.FieldsSeq(phrase) {
		if len(words) < 2 || words[0] != want {
			return nil, false
		}
		words = words[1:]
	}
	return words, true
}

// bare strips the punctuation of the sentence around a word.
func bare(word string) string { return strings.TrimRight(word, ".,;:") }

// importSubjects returns what an import statement imports, or nil.
func importSubjects(statement string) []string {
	statement, _, _ = strings.Cut(statement, "#")
	module := ""
	if rest, ok := strings.CutPrefix(statement, "from "); ok {
		module, statement, _ = strings.Cut(rest, " ")
	}
	list, ok := strings.CutPrefix(statement, "import ")
	if !ok {
		return nil
	}
	var paths []string
	for item := range strings.SplitSeq(list, ",") {
		switch name, _, _ := strings.Cut(strings.TrimSpace(item), " "); {
		case name == "":
		case module == "":
			paths = append(paths, name)
		case name == "*":
			paths = append(paths, module)
		default:
			paths = append(paths, module+":"+name)
		}
	}
	return paths
}
