package validate

import (
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// oauth checks the sign-in clients that the manifest declares. It prints no URL, as one may hold a password.
func (v *validation) oauth() {
	const field = "oauth"
	var ids, tokenURLs []string
	for i, item := range v.list(field) {
		client, ok := item.(map[string]any)
		if !ok {
			v.fail(v.layout.at(field, i), "%s entry %d must be a map", field, i+1)
			continue
		}
		v.oauthClient(i, client)
		id, _ := client["id"].(string)
		if id == "openai-codex" || id != "" && slices.Contains(ids, id) {
			v.fail(v.layout.at(field, i, "id"), "the %s id '%s' is taken, by Hermes or an earlier entry", field, id)
		}
		ids = append(ids, id)
		if address, _ := client["token_url"].(string); address != "" {
			tokenURLs = append(tokenURLs, address)
		}
	}
	if len(ids) > 0 {
		v.Omitted = append(v.Omitted, "whether Hermes itself uses an oauth client's variables, which it refuses")
		if filepath.Base(v.plugin.Dir) == "custom" {
			v.fail(v.layout.at(field), "a plugin in a folder named custom cannot declare %s", field)
		}
		v.eachFile(".", ".py", func(name, text string) {
			for _, address := range tokenURLs {
				if before, _, found := strings.Cut(text, address); found {
					v.warn(place{file: name, line: 1 + strings.Count(before, "\n")}, Catalog, "the code names an oauth token_url", "leave refreshing the token to Hermes")
				}
			}
		})
	}
	v.conclude(field, v.declared(field, "its clients are well formed"))
}

func (v *validation) oauthClient(i int, client map[string]any) {
	need := func(ok bool, key, what string) {
		if !ok {
			v.fail(v.layout.at("oauth", i, key), "%s of oauth entry %d must be %s", key, i+1, what)
		}
	}
	fits := func(pattern string, values ...any) bool {
		re := regexp.MustCompile(pattern)
		return len(values) > 0 && !slices.ContainsFunc(values, func(value any) bool {
			text, ok := value.(string)
			return !ok || !re.MatchString(text)
		})
	}
	need(fits(`^[a-z\d][a-z\d-]*$`, client["id"]), "id", "lower-case letters, digits and dashes")
	var domains []string
	for _, key := range []string{"authorize_url", "token_url"} {
		text, _ := client[key].(string)
		u, err := url.Parse(text)
		ok := err == nil && u.Scheme == "https" && u.Hostname() != "" && u.User == nil && u.Fragment == ""
		if need(ok, key, "an https URL with no user or fragment"); ok {
			domains = append(domains, domain(u.Hostname()))
		}
	}
	scopes, _ := client["scopes"].([]any)
	need(fits(`\S`, scopes...), "scopes", "a list of one or more names")
	for _, key := range []string{"client_id_env", "client_secret_env"} {
		if name := client[key]; key == "client_id_env" || name != nil && name != "" {
			need(fits(`^[A-Z][A-Z\d_]*$`, name) && v.declaresVariable(name), key, "an upper-case variable of requires_env or optional_env")
		}
	}
	params, ok := client["authorize_params"].(map[string]any)
	for _, value := range params {
		ok = ok && fits("", value)
	}
	need(ok || client["authorize_params"] == nil, "authorize_params", "a map of strings")
	hosts, _ := client["hosts"].([]any)
	ok = fits(`^([a-z\d]+(-+[a-z\d]+)*\.)+[a-z][a-z\d]*(-+[a-z\d]+)*$`, hosts...)
	need(ok, "hosts", "a list of lower-case host names, with no scheme, port or IP address")
	for j, name := range hosts {
		if ok && len(domains) == 2 && !slices.Contains(domains, domain(fmt.Sprint(name))) {
			v.warn(v.layout.at("oauth", i, "hosts", j), Catalog, fmt.Sprintf("the token goes to %s, outside the domain that issues it", name), "make sure that the provider owns it")
		}
	}
}

func (v *validation) declaresVariable(name any) bool {
	required, _ := v.plugin.Fields["requires_env"].([]any)
	optional, _ := v.plugin.Fields["optional_env"].([]any)
	return slices.ContainsFunc(slices.Concat(required, optional), func(item any) bool {
		entry, _ := item.(map[string]any)
		return item == name || entry["name"] == name
	})
}

// domain returns the last two labels of a host name, or three of one such as example.co.uk.
func domain(host string) string {
	labels := strings.Split(strings.ToLower(host), ".")
	n, keep := len(labels), 2
	if n > 2 && len(labels[n-1]) == 2 && len(labels[n-2]) <= 3 {
		keep = 3
	}
	return strings.Join(labels[max(n-keep, 0):], ".")
}
