// Package workflows renders the GitHub Actions workflows that `scopefit init` writes.
package workflows

import (
	"bytes"
	"cmp"
	"embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"go.yaml.in/yaml/v3"
)

//go:embed *.yml
var templates embed.FS

// Dir is where GitHub looks for workflows.
const Dir = ".github/workflows/"

// LintMessages matches what actionlint says of these workflows: they use a key
// and an input that are newer than it is.
const LintMessages = `unexpected key "queue" for "concurrency" section|input "restrict_untrusted_prs" is not defined`

const (
	// fallbackTurns caps a run whose computed arguments went missing, since an
	// empty value would mean no limit at all.
	fallbackTurns = 25
	// spareMinutes is the job's time beyond its two agent steps, for setting up and delivering.
	spareMinutes = 20
)

// The releases for a repository that pins its actions.
const (
	pinnedCheckout = "actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0"
	pinnedAgent    = "anthropics/claude-code-action@24dcd50c0568f0fc9e9211213a4fd2d9eb15c4e0 # v1.0.200"
)

// Options are what differs between repositories. Only Action is required.
type Options struct {
	// Action is the user's copy of the scopefit Action, as OWNER/REPO@REF.
	Action string
	// Dispatched selects the workflow that a server starts over the no-server set.
	Dispatched bool
	// EnterpriseServer does without what GitHub Enterprise Server refuses: queues and YAML anchors.
	EnterpriseServer bool
	// Phrase is the trigger phrase; the default is @claude.
	Phrase string
	// AgentAction is the claude-code-action to use; the default is its v1.
	AgentAction string
	// With holds further inputs of claude-code-action, its authentication among
	// them; the default is the secret ANTHROPIC_API_KEY. Inputs for which
	// Reserved is true are left out.
	With []Setting
	// Env is the environment of the agent's steps, such as a cloud region.
	Env []Setting
	// IDToken grants `id-token: write`, for signing in to a cloud with OIDC.
	IDToken bool
	// SignIn is the part of Setup that gets credentials. With IDToken, it is all that a read-only job runs.
	SignIn string
	// Pinned names the actions of others by commit, not by tag.
	Pinned bool
	// Reads lists further scopes, such as packages, that the agent's jobs may read.
	Reads []string
	// Checkout holds further inputs of actions/checkout, such as submodules.
	// Those that choose what is checked out, or where, are left out.
	Checkout []Setting
	// Model, Tools and ClaudeArgs are the user's model, further allowed tools and other arguments.
	Model      string
	Tools      []string
	ClaudeArgs string
	// Setup is an unindented YAML list of steps to run after the checkout.
	Setup string
	// JobSettings is an unindented YAML mapping of further keys for the agent's
	// jobs, such as env, environment and services.
	JobSettings string
	// TestCommand is the command with which the agent may run the project's tests.
	TestCommand string
	// AllowedBots names who may dispatch: the App's slug, or github-actions for
	// the Action's own dispatch. The default is both scopefit and github-actions.
	AllowedBots []string
	// RunsOn is a one-line YAML value for runs-on; the default is ubuntu-latest.
	RunsOn string
	// AgentMinutes is the time-out of each agent step; the default is 60.
	AgentMinutes int
}

// A Setting is one key of a `with` or `env` mapping.
type Setting struct{ Name, Value string }

// A File is a rendered workflow and its slash-separated path in the repository.
type File struct {
	Path    string
	Content []byte
}

// Reserved reports whether the workflows set this input of claude-code-action
// themselves, so that a user's value cannot be carried over.
func Reserved(input string) bool {
	switch input {
	case "github_token", "allowed_bots", "prompt", "claude_args", "trigger_phrase", "label_trigger",
		"assignee_trigger", "base_branch", "branch_name_template", "track_progress":
		return true
	}
	return false
}

// Render returns the workflows for o. The one that runs the agent comes first.
func Render(o Options) ([]File, error) {
	if o.Action == "" {
		return nil, errors.New("no Action named: give OWNER/REPO@REF")
	}
	set, err := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{
		"indent": indent, "join": strings.Join, "literal": literal, "scalar": scalar,
	}).ParseFS(templates, "*.yml")
	if err != nil {
		return nil, fmt.Errorf("parsing the workflow templates: %w", err)
	}
	names := []string{"scopefit.yml", "scopefit-specs.yml", "scopefit-specs-forks.yml"}
	if o.Dispatched {
		names = []string{"scopefit-claude.yml"} // The server checks specs itself.
	}
	var files []File
	for _, name := range names {
		var out bytes.Buffer
		if err := set.ExecuteTemplate(&out, name, newView(o)); err != nil {
			return nil, fmt.Errorf("rendering %s: %w", name, err)
		}
		files = append(files, File{Path: Dir + name, Content: out.Bytes()})
	}
	return files, nil
}

// view is Options with its defaults filled in, and what follows from them.
type view struct {
	Options
	Gate           string
	CheckoutAction string
	JobMinutes     int
	FallbackTurns  int
}

func newView(o Options) view {
	o.Phrase = cmp.Or(o.Phrase, "@claude")
	checkout, agent := "actions/checkout@v5", "anthropics/claude-code-action@v1"
	if o.Pinned {
		checkout, agent = pinnedCheckout, pinnedAgent
	}
	o.AgentAction = cmp.Or(o.AgentAction, agent)
	o.RunsOn = cmp.Or(o.RunsOn, "ubuntu-latest")
	o.AgentMinutes = cmp.Or(o.AgentMinutes, 60)
	if len(o.AllowedBots) == 0 {
		o.AllowedBots = []string{"scopefit", "github-actions"}
	}
	o.With = slices.DeleteFunc(slices.Clone(o.With), func(s Setting) bool { return Reserved(s.Name) })
	if len(o.With) == 0 {
		o.With = []Setting{{"anthropic_api_key", "${{ secrets.ANTHROPIC_API_KEY }}"}}
	}
	const restrict = "restrict_untrusted_prs" // by default it denies the tests on our own drafts, which a bot opens
	if !o.Dispatched && !slices.ContainsFunc(o.With, func(s Setting) bool { return s.Name == restrict }) {
		o.With = append(o.With, Setting{restrict, "${{ steps.prepare.outputs." + restrict + " }}"})
	}
	o.Checkout = slices.DeleteFunc(slices.Clone(o.Checkout), func(s Setting) bool {
		return s.Name == "ref" || s.Name == "repository" || s.Name == "path"
	})
	reads := append([]string{"actions"}, o.Reads...) // for the tools that read CI results
	o.Reads = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(reads))), func(scope string) bool {
		return slices.Contains([]string{"contents", "id-token", "issues", "pull-requests"}, scope) // the jobs set these
	})

	v := view{Options: o, Gate: "size", CheckoutAction: checkout,
		JobMinutes: 2*o.AgentMinutes + spareMinutes, FallbackTurns: fallbackTurns}
	if o.Dispatched {
		v.Gate = "accept"
	}
	return v
}

// SharesSteps reports whether the read-only job takes the other's steps through a YAML anchor.
func (v view) SharesSteps() bool { return !v.EnterpriseServer && !v.IDToken }

// ReadOnly is the view for the read-only job. Any code that can get an identity token
// can trade it for a token that pushes, so such a job runs none of the repository's.
func (v view) ReadOnly() view {
	if v.IDToken {
		v.Setup = v.SignIn
		v.TestCommand = ""
	}
	return v
}

// scalar writes s as a YAML string on one line, quoted only if it must be.
func scalar(s string) string {
	var plain map[string]yaml.Node
	if yaml.Unmarshal([]byte("key: "+s), &plain) == nil {
		if node := plain["key"]; node.Tag == "!!str" && node.Value == s {
			return s
		}
	}
	return strconv.Quote(s) // YAML's double-quoted style has all of Go's escapes.
}

// literal writes s as a string in a workflow expression.
func literal(s string) string {
	return "'" + strings.ReplaceAll(s, "'", "''") + "'"
}

func indent(spaces int, block string) string {
	lines := strings.Split(strings.TrimRight(block, "\n"), "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = strings.Repeat(" ", spaces) + line
		}
	}
	return strings.Join(lines, "\n")
}
