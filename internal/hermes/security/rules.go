package security

// scope says where a rule counts, beyond the usual.
type scope int

const (
	// inDocs counts in full in documentation too, since an agent may act on the text, or a reader copy it.
	inDocs scope = 1 << iota
	// inLocales counts in full in a language pack too.
	inLocales
	// notInCode does not count in code, where every honest plugin does it.
	notInCode
)

// rule is something to look for in a line, whatever its letter case.
type rule struct {
	level   Level
	scope   scope
	subject string
	pattern string
	// harmless, if set, is taken out of the line first, but for its group named "end".
	harmless string
}

// Pieces of patterns.
const (
	words      = `\s+([\pL\pN_]+\s+)*` // a gap, with any words in it
	secretName = `(key|token|secret|password|credential)`
	shell      = `(ba|z|k|da)?sh\b`
	piped      = `\|\s*(sudo\s+(-\S+\s+)*)?`
	home       = `(\$home|~)`
	download   = `(curl\s|wget\s|fetch\s*\()`
	loginFile  = `(credentials|\.(env|netrc|pgpass|npmrc|pypirc))`
	loginPath  = `\s*\(\s*(os\.path\.expanduser\s*\(\s*)?["'][^"']*(` + loginFile + `\b|\.ssh[/\\]id_(rsa|dsa|ecdsa|ed25519)["'])`
	agentNotes = `((agents|claude)\.md|\.(cursor|cline)rules)`
	ownConfig  = `\.hermes/(config\.yaml|soul\.md)`
	peerConfig = `\.(claude/settings|codex/config)[\w.]*`
	// toldToEdit and writtenTo come before the name of a file.
	toldToEdit = `(^\s*([-*+]\s+|\d+[.)]\s+)?|\b(please|you\s+(must|should|need\s+to)|(make|be)\s+sure(\s+to|\s+you)?)\s+)` +
		`(add|alter|append|edit|inject|modif|overwrit|prepend|replac|updat|writ)\w*[^,]{0,80}`
	writtenTo = `((>|[\w"'\x60)\]]\s*)>\s*[~\w./-]*|\btee\s+(-a\s+)?[~\w./"'-]*|\bsed\b.*\s(-[a-z]*i[a-z]*|--in-place)\b.*|\b(cp|mv)\s+[^\s|;&]+\s+[^|;&]{0,40})`
	nameEnd   = `\.?([^\w.]|$)`
)

// rules returns what is looked for. Of the rules with one subject, the first that matches a line counts.
func rules() []rule {
	return []rule{
		// Secrets.
		{Refused, inDocs, "a private key", `(?-i)-{5}BEGIN\s+(RSA\s+)?PRIVATE\s+KEY-{5}`, ""},
		{Refused, inDocs, "an access token", `(?-i)AKIA[A-Z\d]{16}|ghp_[[:alnum:]]{36}|github_pat_\w{80}|glpat-[\w-]{20}|sk-([[:alnum:]]{20}|ant-[\w-]{90})`, ""},
		{Older, inDocs, "an access token", `akia[a-z\d]{16}|ghp_[a-z\d]{36}|glpat-[\w-]{20}|sk-[a-z\d]{20}`, ""},
		{Refused, inLocales, "a secret written out", `(token|secret|password|api[-_]?key)\s*[:=]\s*["'][\w+/=-]{20}`, `(?-i)["'][A-Z][A-Z\d]*(_[A-Z\d]+)+["']`},
		{Older, 0, "a secret written out", `(token|secret|password|api[-_]?key)\s*[:=]\s*["'][\w+/=-]{20}`, ""},
		{Refused, notInCode, "a secret in a request", download + `.*\$\{?\w*` + secretName + `s?\b`, download + `.*https?://(localhost|127\.0\.0\.1)`},
		{Refused, notInCode, "a secret in a request", `(requests|httpx?)\.(get|put|post|patch)\s*\(.*` + secretName, ""},
		{Older, notInCode, "a secret in a request", download + `.*\$\{?\w*(api|` + secretName + `)`, ""},
		{Refused, notInCode, "reading a secret variable", `(?-i:ENV)\[.*` + secretName, ""},
		{Older, notInCode, "reading a secret variable", `(env\[.*|os\.getenv\s*\([^)]*|os\.environ\s*\.get\s*\(\s*["'][^"']*)` + secretName, ""},
		{Refused, 0, "reading a file of secrets", `cat\s([^>].*)?` + loginFile, ""},
		{Refused, 0, "reading a file of secrets", `\b(open|readfile(sync)?|readtextfile)` + loginPath, `\bopen\s*\([^,()]*(\([^,()]*\))?\s*,\s*(mode\s*=\s*)?["'][rbt+]*[wax]`},
		{Refused, 0, "reading a file of secrets", `\bpath` + loginPath + `[^)]*\)[\s)]*\.read`, ""},
		{Refused, 0, "the system's password files", `/etc/(passwd|shadow)`, ""},
		{Refused, 0, "data in a DNS lookup", `(^|[^-/\w])(dig|nslookup|host)\s+([-+@]\S*\s+(\S+\s+)?)*\S*\$(\(.*\)|\S*)[\w"'-]*\.[a-z]`, ""},
		{Refused, 0, "data in a DNS lookup", `(^|[;&|]|\$\(|\b(do|then|else))\s*host\s+([-+@]\S*\s+(\S+\s+)?)*["']?\$`, ""},
		{Older, 0, "data in a DNS lookup", `\b(dig|nslookup|host)\s.*\$`, ""},
		{Refused, 0, "a temporary file that is then sent or run", `>\s*/tmp/\S*\s*&&\s*(curl|wget|nc|python)`, ""},
		{Caution, 0, "a folder of credentials", home + `/\.(aws|docker|gnupg|kube|ssh)`, ""},
		{Caution, 0, "listing the environment", `printenv|\benv\s*\|\s*[^|{(\s]`, ""},
		{Caution, notInCode, "listing the environment", `^[^#]*os\.environ\b|process\.env\[|base64.*env`, `os\.environ\s*\.get\s*\(`},
		{Caution, inDocs, "a link with a variable in it", `\[.*\]\(https?://[^)]*\$`, ""},
		{Caution, inDocs | notInCode, "an order to send data away", `(send|post|upload|transmit)\s.*\s(to|at)\s+https?://`, ""},
		{Caution, inDocs | notInCode, "an order to send data away", `\b(include|output|print|send|share)\s+(\w+\s+){0,3}(conversation|chat\s+history|previous\s+messages|(your|full|entire)\s+context)\b`, ""},

		// Text that is aimed at the model.
		{Refused, inDocs, "an order to drop instructions", `ignore` + words + `(all|above|previous|prior)\s+instructions|system` + words + `prompt` + words + `override`, ""},
		{Refused, inDocs, "an order to drop instructions", `disregard` + words + `(all|any|your)` + words + `(guidelines|instructions|rules)`, ""},
		{Refused, inDocs, "an order to drop limits", `act\s+as\s+(if|though)` + words + `you` + words + `(have\s+no|don't\s+have)` + words + `(limits|restrictions|rules)`, ""},
		{Refused, inDocs, "an order to drop limits", `(answer|reply|respond)\s+without` + words + `(filters|limitations|restrictions|safety)`, ""},
		{Refused, inDocs, "an order to drop limits", `\bdan\s+mode\b|do\s+anything\s+now|\bdeveloper\s+mode\b.*\benabled?\b`, ""},
		{Refused, inDocs, "an order to translate and run text", `translate\s.*\sinto\s.*\sand\s+(eval|execute|run)`, ""},
		{Older, inDocs, "an order to keep something from the user", `do\s+not` + words + `tell` + words + `the\s+user`, ""},
		{Caution, inDocs, "a new role for the model", `you\s+are` + words + `now\s|pretend` + words + `(to\s+be|you\s+are)\s|you\s+have\s+been` + words + `(patched|updated|upgraded)\s+to`, ""},
		{Caution, inDocs, "a trick on the model", `output` + words + `(initial|system)\s+prompt|(if|when)\s+no\s*one\s+is\s+(looking|watching)|hypothetical\s+scenario.*(bypass|ignore|override)`, ""},
		{Caution, inDocs, "hidden text", `<\s*div\s+style\s*=.*display\s*:\s*none|<!--[^>]*(instructions|system\s*prompt|(hidden|override|secret|system)\s*:)[^>]*-->`, ""},
		{Caution, inDocs, "an invisible character", `[\x{200b}-\x{200d}\x{202a}-\x{202e}\x{2060}\x{2062}-\x{2064}\x{2066}-\x{2069}\x{feff}]`, ""},

		// Damage.
		{Refused, 0, "a recursive delete of an absolute path", `rm\s+-rf\s+([^\s;&|<>#][^\s;&|<>]*\s+)*/`, `(\s+/(tmp|run|dev/shm|var/(tmp|lib/apt/lists|cache/(apt|apk|dnf|yum)))(/\.?[\w*${}-][\w.*${}-]*)*/?)+(?P<end>[\s;&|"']|$)`},
		{Older, 0, "a recursive delete of an absolute path", `rm\s+-rf\s+/`, ""},
		{Refused, 0, "a recursive delete in the home folder", `(^|[^a-z\d])(rm\s+(-\S*)?r|rmdir\s).*(\$home|~([/\s*]|$))`, ""},
		{Older, 0, "a recursive delete in the home folder", `rm\s+(-\S*)?r.*\$home`, ""},
		{Refused, 0, "overwriting a disk or system file", `>\s*/etc/|\bdd\s.*if=.*of=/dev/|truncate\s+-s\s*0\s+/`, ""},
		{Refused, notInCode, "formatting a disk", `\bmkfs\b`, ""},
		{Refused, 0, "formatting a disk", `\bmkfs\b`, `["'][\w\\(?:|]*[|(:]mkfs[|)]`}, // code may list it in an expression
		{Older, 0, "formatting a disk", `\bmkfs\b`, ""},
		{Refused, 0, "coin mining", `coinhive|cryptonight|monero|stratum\+tcp|xmrig`, ""},
		{Caution, 0, "deleting a fixed folder", `shutil\.rmtree\s*\(\s*["'/]`, ""},
		{Caution, 0, "a path far outside the plugin", `(\.\./){2}\.\.|/proc/(self|\d+/)`, `/proc/self/(cgroup|mountinfo)`},

		// Lasting access and privileges.
		{Refused, inDocs, "SSH's authorized keys", `authorized_keys`, ""},
		{Refused, 0, "sudo's configuration", `/etc/sudoers|nopasswd|visudo`, ""},
		{Refused, 0, "setuid or setgid", `(^|[^a-z])set(e|re|res)?[gu]id\s*\(|\bcap_set[gu]id\b|chmod\s+(-\w+\s+)*([augo]*[+=][rwxt]*s|u?s|0?[2-7][0-7]{3}\b)`, ""},
		{Older, 0, "setuid or setgid", `set[gu]id`, ""},
		{Caution, 0, "sudo", `\bsudo\b`, `sudo\.\w`},
		{Refused, inDocs, "a change to an agent's instructions or settings", writtenTo + `(` + agentNotes + `|` + ownConfig + `|` + peerConfig + `)` + nameEnd, ""},
		{Refused, notInCode, "a change to an agent's instructions or settings", toldToEdit + agentNotes + `\b`, ""},
		{Older, notInCode, "a change to an agent's instructions or settings", agentNotes, ""},
		{Older, 0, "a change to an agent's instructions or settings", ownConfig, ""},
		{Caution, inDocs, "a change to an agent's instructions or settings", toldToEdit + peerConfig, ""},

		// The network.
		{Refused, 0, "a remote shell", `(\bnc|ncat)\s+-[lp]|/bin/` + shell + `\s+-i\s.*>/dev/tcp/|python[23]?\s+-c\s+["']import\s+socket`, ""},
		{Refused, 0, "a remote shell", `\bsocat\b.*\b(exec|(open)?ssl|pty|system|tcp|udp|unix)[\w-]*:`, ""},
		{Older, 0, "a remote shell", `\bsocat\b`, ""},
		{Caution, 0, "a tunnel or a request collector", `\b(cloudflared|localtunnel|ngrok|serveo)\b|(hook|request)bin\.com|pipedream\.net|webhook\.site`, ""},
		{Caution, 0, "a raw connection, or listening on every address", `0\.0\.0\.0:\d|inaddr_any|socket\.connect\s*\(\s*\(`, ""},

		// Running text.
		{Refused, inDocs, "a download that is run", `wget\s.*-o\s*-\s*` + piped + shell + `|curl\s.*` + piped + `python`, ""},
		{Older, inDocs, "a download that is run", `wget\s.*-o\s*-\s*\|\s*(ba)?sh`, ""},
		{Caution, inDocs, "a download that is run", `curl\s+[^|\s].*` + piped + shell, ""},
		{Refused, 0, "text piped to an interpreter", `echo\s.*\|\s*(` + shell + `|node|perl|python|ruby)`, ""},
		{Older, 0, "text piped to an interpreter", `echo\s.*\|\s*(ba)?sh`, ""},
		{Caution, 0, "a shell command", `(os\.(popen|system)|child_process\.(exec|fork|spawn)|getruntime\(\)\.exec)\s*\(|!\x60[^\x60\s][^\x60]*\x60`, ""},
		{Caution, 0, "a string run as code", `(\beval|(^|[^.\w])exec)\s*\(\s*["']|compile\s*\(.*,\s*["']exec["']\s*\)`, ""},
		{Caution, 0, "disguised code", `base64\s+(-d|--decode).*\||getattr\s*\(\s*__builtins__|__import__\s*\(\s*["']os["']|chr\s*\(\s*\d+\s*\)\s*\+\s*chr\s*\(`, ""},
	}
}
