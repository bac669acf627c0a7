package workflow

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// StartsRuns reports whether the file has runs of its own. A reusable workflow runs under its caller's name.
func (w Workflow) StartsRuns() bool {
	return path.Dir(w.Path) == Dir && slices.ContainsFunc(w.Triggers, func(t Trigger) bool { return t.Event != "workflow_call" })
}

// ListedName is what GitHub calls the workflow.
func (w Workflow) ListedName() string { return cmp.Or(w.Name, w.Path) }

var patternEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "+", `\+`, "[", `\[`, "]", `\]`, "!", `\!`)

// NamePattern is the entry under workflow_run's "workflows" that matches this workflow's name alone.
func (w Workflow) NamePattern() string { return patternEscaper.Replace(w.ListedName()) }

// Follows reports whether the end of a run of other starts the workflow.
func (w Workflow) Follows(other Workflow) (follows bool) {
	trigger, _ := w.Trigger("workflow_run")
	if len(trigger.Types) > 0 && !slices.Contains(trigger.Types, "completed") {
		return false
	}
	for _, pattern := range trigger.Workflows {
		if pattern, negated := strings.CutPrefix(pattern, "!"); matchesFilter(pattern, other.ListedName()) {
			follows = !negated
		}
	}
	return follows
}

var filterToken = text.Pattern(`(?s)\\.|\*\*|\[[^\]]*\]|.`)

// matchesFilter reads GitHub's filter patterns, in which "?" and "+" repeat the character before them.
func matchesFilter(pattern, name string) bool {
	expression := filterToken().ReplaceAllStringFunc(pattern, func(token string) string {
		switch {
		case token == "**":
			return ".*"
		case token == "*":
			return "[^/]*"
		case token == "?", token == "+", token[0] == '[':
			return token
		}
		return regexp.QuoteMeta(strings.TrimPrefix(token, `\`))
	})
	matched, _ := regexp.MatchString("(?is)^(?:"+expression+")$", name) // a malformed pattern matches nothing
	return matched
}
