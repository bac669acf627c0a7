package agent

// BriefVariable names the file, in JSON, that holds a run's [Brief].
const BriefVariable = "SCOPEFIT_BRIEF"

// A Brief is what the hook is told of one agent step.
type Brief struct {
	Mode     Mode `json:"mode,omitempty"`
	MaxTurns int  `json:"max_turns"`
	// SubagentTurns caps each subagent, which --max-turns does not. Zero is no cap.
	SubagentTurns int `json:"subagent_turns,omitempty"`

	// Adopted marks a step of the user's own. Nothing saves its work after it,
	// so it is not watched for loops, and has no use for the checkout's config.
	Adopted bool `json:"adopted,omitempty"`
	// Reminders stands in for that config's hook.reminders.
	Reminders []int `json:"reminders,omitempty"`
}

// PluginFlag is the word that loads a plugin folder. claude-code-action keeps only
// the last value of a repeated flag, but takes a word with an equals sign for a
// flag of its own, so this adds to the workflow's plugins.
func PluginFlag(dir string) string { return "--plugin-dir=" + dir }

// WithPlugin adds a plugin folder after the last word that takes effect. Every other byte stays.
func (a Args) WithPlugin(dir string) Args { return a.add(Quote(PluginFlag(dir))) }
