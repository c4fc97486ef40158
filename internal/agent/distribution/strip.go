package distribution

import (
	"path"
	"strings"
)

// The names of what belongs to a user, in lower case.
const (
	// privateNames are private wherever they are.
	privateNames = `.env .op.env .envrc npmrc .npmrc .netrc .pgpass .pypirc .git-credentials
		.ssh .aws .gnupg .kube .docker .azure .git auth.lock .anthropic_oauth.json .copilot_jwt.json
		honcho.json mem0.json slack_tokens.json google_token.json google_oauth.json
		google_oauth_pending.json google_client_secret.json google_chat_user_tokens
		google_chat_user_token.json google_chat_user_client_secret.json google_chat_user_oauth_pending
		google_chat_user_oauth_pending.json webhook_subscriptions.json teams_pipeline_store.json
		feishu_comment_pairing.json node_token.json vault.key vault.json.enc
		.hermes_history agent.log gateway.log errors.log`
	// privateStems are private wherever they are, and so are their copies and journals.
	privateStems = "auth.json state.db hermes_state.db response_store.db .env. .env- .env_ .env~"
	// privatePairs are a folder and its child, wherever they are.
	privatePairs = ".config/gh .config/gcloud whatsapp/session matrix/store weixin/accounts"
	// dataFolders hold private data wherever they are, but a plugin may keep code under such a name.
	dataFolders = `memories sessions mcp-tokens vault pairing browser-profile browser-profiles
		browser_profiles browser_auth bot-desktop chrome-debug state-snapshots secrets .secrets credentials .credentials`
	// topNames belong to the user at the top of a home, and are ordinary names below it.
	topNames = `gateway.pid gateway_state.json processes.json active_profile .update_check logs plans
		workspace home image_cache audio_cache document_cache browser_screenshots checkpoints sandboxes
		backups cache hermes-agent .worktrees profiles bin node_modules local plugin-data proxy webapp
		memory.md user.md ` + backupFolder

	sourceExtensions = ".py .pyi .go .js .mjs .ts .tsx .sh"
)

// fold returns a name as the most lenient file system compares it.
func fold(name string) string {
	return strings.ToLower(strings.ToUpper(strings.TrimRight(name, ". ")))
}

// units is the set of folders that are one skill, plugin or hook.
type units map[string]bool

func findUnits(files []string) units {
	found := units{}
	for _, file := range files {
		top, _, _ := strings.Cut(file, "/")
		dir, base := path.Dir(file), path.Base(file)
		switch {
		case dir == top:
		case top == "skills" && base == "SKILL.md",
			top == "hooks" && base == "HOOK.yaml",
			top == "plugins" && listed("plugin.yaml plugin.yml plugin.json", base),
			top == "plugins" && base == "__init__.py" && path.Dir(dir) == top:
			found[dir] = true
		}
	}
	return found
}

// of returns the innermost unit that holds a file, or "".
func (u units) of(file string) string {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if u[dir] {
			return dir
		}
	}
	return ""
}

// stripped returns why a distribution may neither ship nor remove a file: the file's own name,
// or that of the folder above it, with a final slash. It returns "" for an ordinary file.
func (u units) stripped(file string) string {
	parts := strings.Split(file, "/")
	unit := u.of(file)
	code := unit != "" && listed(sourceExtensions, path.Ext(file))
	parent := ""
	for i, part := range parts {
		name, upTo, isFolder := fold(part), strings.Join(parts[:i+1], "/"), i < len(parts)-1
		private := privateName(name) || !isFolder && keyFile(name) || listed(privatePairs, parent+"/"+name) && !code
		switch {
		case i == 0:
			// Another spelling of a file that has rules of its own would get round them.
			respelled := part != name && listed(configFile+" "+mcpFile+" "+manifestFile+" cron", name)
			private = private || respelled || listed(topNames, name) || listed(dataFolders, name) ||
				strings.HasPrefix(name, configFile+".") || name == "cron" && !isFolder
		case i == 1 && parent == "cron":
			private = file != jobsFile
		case i == 1 && parent == "skills" && part[0] == '.':
			private = true
		case isFolder && listed(dataFolders, name) && (unit == "" || !within(upTo, unit)):
			if !code && unit != "" {
				return file // its neighbours may be code
			}
			private = private || !code
		}
		if private && isFolder {
			return upTo + "/"
		} else if private {
			return file
		}
		parent = name
	}
	return ""
}

func privateName(name string) bool {
	if listed(".env.example .env.template .env.sample", name) {
		return false
	}
	for stem := range strings.FieldsSeq(privateStems) {
		if strings.HasPrefix(name, stem) {
			return true
		}
	}
	return listed(privateNames, name)
}
