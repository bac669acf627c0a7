package workflow

import (
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
)

// commitsByItself reports whether claude-code-action gives the agent tools to edit and commit, as it does
// for a mention, with track_progress, and for a direct prompt before v1.
func (s Step) commitsByItself() bool {
	progress := strings.ToLower(s.With.Get("track_progress").Text)
	return s.RunsClaude() && (s.Legacy() || !s.Prompted() || progress != "" && progress != "false")
}

// EditsOutsideArgs reports whether something other than claude_args lets the step's own prompt edit files.
func (s Step) EditsOutsideArgs() bool {
	tools := s.inputTools()
	return s.commitsByItself() || tools.Edit() || tools.Unseen
}

// inputTools are the rules that the step's inputs other than claude_args give.
func (s Step) inputTools() agent.Tools {
	allowed := s.With.Get("allowed_tools")
	return agent.SettingsTools(s.With.Get("settings").Text).With(agent.Tools{
		Allowed: agent.SplitTools(strings.ReplaceAll(allowed.Text, "\n", ",")), Unseen: allowed.Computed(),
	})
}

var (
	// publishes matches a script or an action's name that commits what is in the checkout.
	publishes = regexp.MustCompile(`(?i)\bgit\b.*\b(push|commit)\b|\bgh pr create\b|create-pull-request|(auto|and)-commit|push-action`)
	// otherCredential matches what may be a way to push besides the job's own token.
	otherCredential = regexp.MustCompile(`(?i)\b(gh_|github[_-])?(token|pat|ssh-key):`)
	jobToken        = regexp.MustCompile(`(?i)^\$\{\{\s*(github\.token|secrets\.github_token)\s*\}\}$`)
)

// Pushes says whether the edits of the job's agent step can reach the repository.
// It is [Maybe] where that is up to the tools in claude_args, or to what cannot be seen here.
func (j Job) Pushes(step Step) Truth {
	later := slices.DeleteFunc(slices.Clone(j.Steps[slices.IndexFunc(j.Steps, step.Is)+1:]),
		func(s Step) bool { return s.Scopefit() != "" })
	switch {
	case slices.ContainsFunc(later, func(s Step) bool { return s.publishes() }):
		return Yes
	case len(later) == 0 && j.onlyReads(step): // a later step could hand the files to another job
		return No
	case step.Prompted() && step.commitsByItself(), step.inputTools().Push():
		return Yes
	}
	return Maybe
}

// onlyReads reports whether the agent has no token but the job's, and that cannot push.
// Without the input github_token, claude-code-action takes the Claude App's, which can.
func (j Job) onlyReads(step Step) bool {
	if j.Permissions.Line == 0 || j.Permissions.Grants("contents", "write") || step.RunsClaude() && !step.With.Has("github_token") {
		return false
	}
	given := slices.Clone(j.Env)
	for _, s := range j.Steps {
		given = slices.Concat(given, s.With, s.Env)
	}
	return !slices.ContainsFunc(given, func(e Entry) bool {
		return otherCredential.MatchString(e.Key+":") && !jobToken.MatchString(strings.TrimSpace(e.Text))
	})
}
