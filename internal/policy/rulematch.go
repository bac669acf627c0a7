package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// An Occasion is what rules look at, besides the request and where it runs.
type Occasion struct {
	Event, Action string
	// Subject is the number of the issue or pull request, or else the run's id.
	// All work on one subject falls on one side of a trial.
	Subject int64
	Author  string // of the issue or pull request

	// The rest is about a pull request.
	Draft        bool
	Changed      []string // every path, the old ones of renamed files too; nil unless all are known
	ChangedLines int
	EarlierRuns  int
}

// A Match says whether a rule applies.
type Match struct {
	At config.Place
	// Unmet is the first condition that does not hold, or "" if the rule applies.
	Unmet string
}

// unmet names the first condition that does not hold of the work. What is not
// known matches nothing, so that no rule skips a run on a guess.
func (w Work) unmet(when config.When, cfg config.Config) string {
	switch filesKnown := len(w.Changed) > 0; {
	case !anyOf(when.Workflow, w.workflow(cfg)):
		return "workflow"
	case !anyOf(when.Job, w.Job):
		return "job"
	case !anyOf(when.Event, w.Event, w.Event+"."+w.Action):
		return "event"
	case !anyOf(when.Mode, string(w.Mode)):
		return "mode"
	case !anyOf(when.Label, w.Labels...):
		return "label"
	case !anyOf(when.Author, w.Author, "@"+w.Author, strings.TrimSuffix(w.Author, "[bot]")):
		return "author"
	case when.Draft != nil && (!w.OnPull || *when.Draft != w.Draft):
		return "draft"
	case len(when.Paths) > 0 && (!filesKnown || !allMatch(when.Paths, w.Changed)):
		return "paths"
	case when.MaxLines > 0 && (!filesKnown || w.ChangedLines > when.MaxLines):
		return "max_lines"
	case when.EarlierRuns > 0 && (!w.OnPull || w.EarlierRuns < when.EarlierRuns):
		return "earlier_runs"
	}
	return ""
}

// workflow is the file name of the workflow in which the agent runs.
func (w Work) workflow(cfg config.Config) string { return path.Base(cmp.Or(w.Workflow, cfg.Workflow)) }

// anyOf reports whether one of the values is wanted; with none wanted, any will do.
func anyOf(wanted []string, values ...string) bool {
	return len(wanted) == 0 || slices.ContainsFunc(values, func(value string) bool {
		return slices.ContainsFunc(wanted, func(want string) bool { return value != "" && strings.EqualFold(nfc(want), nfc(value)) })
	})
}

func allMatch(globs, paths []string) bool {
	var patterns []string
	for _, glob := range globs {
		if strings.HasSuffix(glob, "/") { // a folder stands for all that is in it
			glob += "**"
		}
		glob = strings.TrimPrefix(path.Clean(nfc(glob)), "/")
		patterns = append(patterns, bareStars().ReplaceAllString(glob, "${1}**/*${2}"))
	}
	for _, path := range paths {
		if !slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, nfc(path)) }) {
			return false
		}
	}
	return true
}

// bareStars finds the "**.md" of a workflow's own paths, which doublestar would keep to one folder.
var bareStars = text.Pattern(`(^|/)\*\*([^/*])`)

// nfc gives an accent one form. A name copied from a Mac's folder has the other.
func nfc(s string) string { return norm.NFC.String(s) }

// MayApply lists the rules that the workflow, job and event do not rule out, so
// that a caller fetches only the facts that they need.
func (w Work) MayApply(cfg config.Config) []config.Rule {
	return slices.DeleteFunc(slices.Clone(cfg.Rules), func(rule config.Rule) bool {
		return w.unmet(config.When{Workflow: rule.When.Workflow, Job: rule.When.Job, Event: rule.When.Event}, cfg) != ""
	})
}
