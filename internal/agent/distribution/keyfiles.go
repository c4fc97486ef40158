package distribution

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hermes-compat/hermes-compat/internal/base/secret"
)

const (
	// keyExtensions are those of files that are made to hold keys.
	keyExtensions = ".env .key .p8 .p12 .pfx .ppk .jks .keystore .kdbx .keytab .htpasswd .tfstate .kubeconfig"
	// dataExtensions are those of files that hold keys if their name has one of keyWords.
	dataExtensions = ".json .yaml .yml .toml .ini .cfg .conf .properties .txt .csv .xml .pem .der .pickle"
	keyWords       = `credential credentials creds secret secrets token password passwords apikey apikeys
		accesskey accesskeys privatekey privkey serviceaccount kubeconfig cookies`
	// sampleWords mark a file that only shows the form.
	sampleWords = "example sample template schema pub public"
)

// keyFile reports whether a file's name, in lower case, says that it holds keys.
func keyFile(name string) bool {
	for _, copied := range []string{"~", ".bak", ".old", ".orig", ".backup", ".local"} {
		name = strings.TrimSuffix(name, copied)
	}
	extension := path.Ext(name)
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	has := func(list string) bool {
		for i, word := range words {
			if listed(list, word) || i > 0 && listed(list, words[i-1]+word) {
				return true
			}
		}
		return false
	}
	switch {
	case has(sampleWords):
		return false
	case listed(keyExtensions, extension):
		return true
	case extension == "":
		return listed(keyWords, strings.Join(words, "")) || strings.HasPrefix(name, "id_") && has("rsa dsa ecdsa ed")
	}
	return listed(dataExtensions, extension) && (has(keyWords) || listed("key keys", strings.TrimSuffix(name, extension)))
}

// privateKey matches a key with its body, so that a text about keys is no match.
var privateKey = sync.OnceValue(func() *regexp.Regexp {
	const gap = `(?:\\[rn]|[\s"',+])*`
	return regexp.MustCompile(`BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-+` + gap + `(?:[\w-]+: [^\n\\]*` + gap + `)*[A-Za-z0-9+/]{16}` +
		`|AGE-SECRET-KEY-1[A-Z0-9]{58}|Private-Lines: \d+\s+[A-Za-z0-9+/]{16}`)
})

// holdsKey reports whether a file holds a private key, or is one of git's settings and has a token in an address.
func holdsKey(file, name string) (bool, error) {
	in, err := os.Open(file)
	if err != nil {
		return false, err
	}
	defer in.Close()
	gitSettings := listed("config .gitconfig .gitmodules .lfsconfig fetch_head", fold(path.Base(name)))
	const overlap = 1024 // longer than a match
	var text []byte
	for chunk := make([]byte, 64<<10); ; {
		n, err := in.Read(chunk)
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		// Without its zero bytes, UTF-16 reads as ASCII.
		text = append(text[max(0, len(text)-overlap):], bytes.ReplaceAll(chunk[:n], []byte{0}, nil)...)
		likely := slices.ContainsFunc([]string{"PRIVATE KEY", "AGE-SECRET", "Private-Lines"}, func(mark string) bool { return bytes.Contains(text, []byte(mark)) })
		if likely && privateKey().Match(text) || gitSettings && secret.Addresses(string(text)) != string(text) {
			return true, nil
		}
	}
}
