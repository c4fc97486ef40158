// Package protocol defines the messages between the host and a plugin's process.
// The JSON names are a public contract, described in docs/protocol.md.
package protocol

import "encoding/json"

// Version is the version of the protocol. Fields and methods may be added without changing it.
const Version = 1

// The methods that a plugin serves.
const (
	MethodLoad     = "load"     // Load -> Loaded
	MethodCall     = "call"     // Call -> any JSON value
	MethodShutdown = "shutdown" // nothing -> null; the process then exits
)

// The methods that the host serves.
const (
	MethodSetConfig = "config.set"     // Pair -> null
	MethodGetState  = "state.get"      // Pair -> Pair, with no value if there is none
	MethodSetState  = "state.set"      // Pair -> null
	MethodEmit      = "event.emit"     // Pair of the bare event name and its payload -> the number of subscribers
	MethodDispatch  = "tool.dispatch"  // Pair of a tool's name and its arguments -> its result, a string
	MethodHasPlugin = "plugin.has"     // Pair with a plugin's key -> bool
	MethodInject    = "message.inject" // Pair of a role and a text -> bool
	MethodWarn      = "user.warn"      // Pair with a text as its key -> null
	MethodComplete  = "llm.complete"   // Completion -> Completed
)

// CodeRaised is the JSON-RPC error code of a callback that failed. Its message is "Class: text".
const CodeRaised = 1

// Pair is the parameter of most host methods.
type Pair struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value,omitempty"`
}

// Load asks the process to import the plugin and run its registration.
type Load struct {
	Protocol int    `json:"protocol"`
	Key      string `json:"key"`
	Name     string `json:"name"`
	Kind     string `json:"kind"`
	Source   string `json:"source"`
	// Manifest is plugin.yaml as parsed.
	Manifest map[string]any `json:"manifest"`
	// Dir is the plugin's folder, and Module the name to import it under.
	Dir    string `json:"dir"`
	Module string `json:"module"`
	// EntryPoint is "module" or "module:attribute" for an installed package, which is imported from sys.path.
	EntryPoint string `json:"entry_point,omitempty"`
	// Memory asks for it to be loaded as a memory provider.
	Memory bool `json:"memory"`

	Profile string `json:"profile"`
	Home    string `json:"home"`
	// DataDir is the folder for the plugin's own data. It may not exist yet.
	DataDir      string         `json:"data_dir"`
	Settings     map[string]any `json:"settings"`
	Capabilities []string       `json:"capabilities"`
	// Trial, if set, is the only folder that may be written to; network use and child processes are to be blocked.
	Trial string `json:"trial,omitempty"`
	// Untimed says that the user has set no limit to the time of a load.
	Untimed bool `json:"untimed,omitempty"`
	// Watch lists files, by their full paths, to report on in [Loaded.Ran].
	Watch []string `json:"watch,omitempty"`
}

// Loaded is what a plugin registered, or why it failed.
type Loaded struct {
	Protocol int `json:"protocol"`
	// Failure is nil if the plugin loaded.
	Failure *Failure `json:"failure,omitempty"`

	Tools          []Tool      `json:"tools,omitempty"`
	Hooks          []Callback  `json:"hooks,omitempty"`
	Middleware     []Callback  `json:"middleware,omitempty"`
	Commands       []Callback  `json:"commands,omitempty"`
	CLICommands    []Callback  `json:"cli_commands,omitempty"`
	Subscriptions  []Callback  `json:"subscriptions,omitempty"`
	PromptSections []Callback  `json:"prompt_sections,omitempty"`
	Skills         []Skill     `json:"skills,omitempty"`
	Memory         *Memory     `json:"memory,omitempty"`
	Extensions     []Extension `json:"extensions,omitempty"`

	// Against is "checkout" or "stand-in" for Python: what the plugin's imports of Hermes resolved against.
	Against string `json:"against,omitempty"`
	// Inconclusive lists the stand-in's placeholders that were called or subclassed, and as "ctx.name" the parts of ctx that the host lacks.
	Inconclusive []string `json:"inconclusive,omitempty"`
	// Blocked describes what a trial load prevented.
	Blocked []string `json:"blocked,omitempty"`
	// Warnings name registrations that were refused or look wrong.
	Warnings []string `json:"warnings,omitempty"`
	// Ran has, for each watched file, the lines that ran and raised nothing.
	Ran map[string][]int `json:"ran,omitempty"`
}

// Failure says why a plugin did not load.
type Failure struct {
	// Stage is "start", "build", "import" or "register".
	Stage string `json:"stage"`
	// Class is the exception's class, if there was one.
	Class   string `json:"class,omitempty"`
	Message string `json:"message"`
	// File and Line are the innermost place in the plugin's own code; File is relative to its folder.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Missing is the dotted path that an import or attribute did not find.
	Missing string `json:"missing,omitempty"`
	// Unknown says that the cause is a part of ctx which Hermes may have and the host lacks.
	Unknown bool `json:"unknown,omitempty"`
	// Detail is the traceback, or the compiler's output.
	Detail string `json:"detail,omitempty"`
}

// Callback is something that the host can call by its ID.
type Callback struct {
	// ID is unique within the process, and above 0.
	ID int `json:"id"`
	// Name is that of the hook, command, event, tool or section.
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Function names the code, and File and Line say where it is.
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	// Legacy marks a hook callback that takes only the fields which it declares.
	Legacy bool `json:"legacy,omitempty"`
}

// Tool is a tool for the model.
type Tool struct {
	Callback
	Toolset string `json:"toolset,omitempty"`
	// Parameters is a JSON Schema.
	Parameters json.RawMessage `json:"parameters,omitempty"`
	// Check is the ID of a callback that says whether the tool is available, or 0.
	Check    int  `json:"check,omitempty"`
	Override bool `json:"override,omitempty"`
}

// Skill is a read-only document for the model.
type Skill struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Path        string `json:"path"`
}

// Memory is a memory provider.
type Memory struct {
	Name string `json:"name"`
	// Methods maps each method of the life cycle, such as "sync_turn", to its callback's ID.
	Methods map[string]int `json:"methods"`
}

// Extension is a registration that the host accepts and lists, but does not drive.
type Extension struct {
	// Point is the registering method without "register_", such as "platform"; a model provider's is "model_provider".
	Point string `json:"point"`
	Name  string `json:"name"`
}

// Call runs a callback. What goes in Args and Kwargs depends on its kind:
//
//	tool            [arguments]   task_id, session_id, user_task   -> a string
//	tool's check    nothing                                        -> a bool
//	hook            nothing       the payload                      -> any value, or null
//	middleware      nothing       the payload                      -> any value, or null
//	command         [raw text]                                     -> a string, or null
//	CLI command     [[words]]                                      -> a CLIResult
//	subscription    nothing       the payload                      -> null
//	prompt section  [facts]                                        -> a string
//	memory method   its own                                        -> its own
type Call struct {
	ID     int            `json:"id"`
	Args   []any          `json:"args,omitempty"`
	Kwargs map[string]any `json:"kwargs,omitempty"`
	// Function, with an ID of 0, names a function of the host's own Python runner, as "module.function".
	Function string `json:"function,omitempty"`
}

// CLIResult is the outcome of a CLI command.
type CLIResult struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	Code   int    `json:"code"`
}

// Message is one message of a conversation.
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Completion asks for a model call on the user's credentials.
type Completion struct {
	Messages []Message `json:"messages"`
}

// Completed is the model's answer.
type Completed struct {
	Text  string `json:"text"`
	Model string `json:"model"`
}
