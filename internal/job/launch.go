package job

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
)

// A Launch is what goes into the claude_args of one agent step.
type Launch struct {
	Mode        agent.Mode `json:"mode"`
	Own         []string   `json:"own,omitempty"` // the workflow's arguments, as words
	Model       string     `json:"model,omitempty"`
	Tools       []string   `json:"tools,omitempty"`
	TestCommand string     `json:"test_command,omitempty"`
	Notes       []string   `json:"notes,omitempty"` // for the system prompt; never a requester's text
	// TagMode says that claude-code-action grants the tools for editing and committing itself.
	TagMode bool `json:"tag_mode,omitempty"`
	// Fork says that the agent reads a stranger's diff, and so may run nothing.
	Fork bool `json:"fork,omitempty"`
	// HasIDToken says that the job has id-token: write, with which any code in it can get a token that pushes.
	HasIDToken bool `json:"has_id_token,omitempty"`

	Plugin    string  `json:"-"` // the folder that registers our hook
	Resume    string  `json:"-"`
	MaxTurns  int     `json:"-"`
	BudgetUSD float64 `json:"-"`
	// Chosen holds the request's model and effort, which replace the workflow's.
	Chosen agent.Limits `json:"-"`
}

// String is the workflow's own arguments followed by ours, on one line.
func (l Launch) String() string {
	own := options(l.Own)
	tools := slices.Concat(l.Tools, agent.SplitTools(strings.Join(own.take("--allowedTools", "--allowed-tools"), ",")))
	notes := slices.Concat(own.take("--append-system-prompt"), l.Notes) // only the last such flag would count
	own.take("--max-turns")
	if l.BudgetUSD > 0 {
		own.take("--max-budget-usd")
	}
	if l.Chosen.Model != "" {
		own.take("--model")
		// Claude Code refuses to fall back to the model that it runs.
		if others := own; slices.Contains(others.take("--fallback-model"), l.Chosen.Model) {
			own = others
		}
	}
	if l.Chosen.Effort != "" {
		own.take("--effort")
	}
	if l.runsNoCode() {
		own.take("--permission-mode", "--dangerously-skip-permissions")
		tools = slices.DeleteFunc(tools, mayWrite)
	}
	if l.guardsIDToken() { // the repository's settings can name hooks and servers, and allow commands
		own.take("--mcp-config", "--setting-sources")
		own = append(own, "--setting-sources", "user")
		notes = append(notes, "If the repository has a CLAUDE.md, read it first.") // that source would have loaded it
	}

	words := []string(own)
	add := func(flag, value string) {
		if value != "" && !own.has(flag) {
			words = append(words, flag, value)
		}
	}
	add("--model", cmp.Or(l.Chosen.Model, l.Model))
	add("--effort", l.Chosen.Effort)
	add("--append-system-prompt", strings.Join(notes, " "))
	add("--allowedTools", strings.Join(append(l.granted(), tools...), ","))
	if l.Mode.ReadOnly() {
		// What keeps it read-only is its token. Without these it wastes no turns on edits that are not kept.
		add("--permission-mode", "default")
		words = append(words, "--disallowedTools",
			"Edit,MultiEdit,Write,NotebookEdit,"+strings.Join(gitTools("add", "commit", "push", "rm"), ","))
	} else {
		// claude-code-action's own default may be auto, under which the allowed tools are no limit.
		add("--permission-mode", "acceptEdits")
	}
	add("--resume", l.Resume)
	if l.Plugin != "" {
		words = append(words, agent.PluginFlag(l.Plugin))
	}
	for i, word := range words {
		words[i] = agent.Quote(word)
	}
	return strings.Join(append(words, LimitArgs(l.MaxTurns, l.BudgetUSD)), " ")
}

// guardsIDToken reports whether the repository's code could make a read-only run write.
func (l Launch) guardsIDToken() bool { return l.HasIDToken && l.Mode.ReadOnly() }

func (l Launch) runsNoCode() bool { return l.Fork || l.guardsIDToken() }

// LimitArgs writes the limits as flags, the budget in whole cents.
func LimitArgs(maxTurns int, budgetUSD float64) string {
	limits := agent.Limits{MaxTurns: maxTurns}
	if budgetUSD > 0 {
		limits.BudgetUSD = max(math.Round(budgetUSD*100), 1) / 100
	}
	return agent.Args{}.With(limits).String()
}

// granted lists the tools that the mode gets.
func (l Launch) granted() []string {
	tools := []string{"Read", "Glob", "Grep", "LS"}
	if l.runsNoCode() {
		return tools // Claude Code allows shell commands that only read by itself
	}
	if !l.TagMode && !l.Mode.ReadOnly() {
		tools = append(append(tools, "Edit(./**)"), gitTools("add", "commit", "mv", "rm", "restore")...)
	}
	for _, command := range strings.FieldsFunc(l.TestCommand, func(r rune) bool { return strings.ContainsRune("&;|\n", r) }) {
		if stem := commandStem(command); stem != "" {
			tools = append(tools, "Bash("+stem+":*)")
		}
	}
	return tools
}

// commandStem is a command less its closing flags and paths, so that the agent
// may run one test as well as all: "go test" of "go test -race ./...".
func commandStem(command string) string {
	// A rule cannot hold these characters, and matches by prefix anyway.
	if i := strings.IndexAny(command, ",()"); i >= 0 {
		command = command[:i]
	}
	words := strings.Fields(command)
	for len(words) > 2 && strings.ContainsAny(words[len(words)-1][:1], "-.") {
		words = words[:len(words)-1]
	}
	return strings.Join(words, " ")
}

func gitTools(verbs ...string) []string {
	tools := make([]string, len(verbs))
	for i, verb := range verbs {
		tools[i] = "Bash(git " + verb + ":*)"
	}
	return tools
}

// mayWrite is true of every tool but those known only to read.
func mayWrite(tool string) bool {
	name, _, _ := strings.Cut(tool, "(")
	if strings.HasPrefix(name, "mcp__") {
		verb, _, _ := strings.Cut(name[strings.LastIndex(name, "__")+2:], "_")
		return !slices.Contains([]string{"get", "list", "search", "read"}, verb)
	}
	return !slices.Contains([]string{"Read", "Glob", "Grep", "LS", "NotebookRead", "WebFetch", "WebSearch", "Task", "TodoWrite"}, name)
}

// options are command-line words, in which a flag owns the words up to the next flag.
type options []string

func (o options) has(flag string) bool {
	return slices.ContainsFunc(o, func(word string) bool { return word == flag || strings.HasPrefix(word, flag+"=") })
}

// take removes the flags and returns their values.
func (o *options) take(flags ...string) (values []string) {
	var rest options
	taking, wantsValue := false, false
	for _, word := range *o {
		name, value, joined := strings.Cut(word, "=")
		if long := strings.HasPrefix(word, "--"); long || strings.HasPrefix(word, "-") && !wantsValue {
			taking, wantsValue = slices.Contains(flags, name), long && !joined
		} else {
			value, joined, wantsValue = word, true, false
		}
		switch {
		case !taking:
			rest = append(rest, word)
		case joined:
			values = append(values, value)
		}
	}
	*o = rest
	return values
}
