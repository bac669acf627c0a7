package scaffold

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// readLosses lists what decided when and as whom the old job ran, none of which is carried over.
func (c *carry) readLosses(old source) {
	if old.ours() {
		return
	}
	phrase := cmp.Or(old.agent.With.Get("trigger_phrase").Text, "@claude")
	for _, condition := range []workflow.Value{old.caller.If, old.job.If, old.agent.If} {
		terms := slices.DeleteFunc(condition.Terms(), func(term string) bool {
			return workflow.Value{Text: term}.TestsFor(phrase) || strings.HasPrefix(term, "github.event_name")
		})
		if len(terms) > 0 {
			tests := text.Truncate(strings.Join(strings.Fields(strings.Join(terms, "; ")), " "), 160)
			c.leave("the condition on line %d, which tests %s: now anyone with write access may ask", condition.Line, tests)
		}
	}
	read := strings.Fields("name if runs-on steps uses with secrets permissions env environment container services defaults timeout-minutes")
	for _, key := range slices.Concat(old.caller.Keys(), old.job.Keys()) {
		if !slices.Contains(read, key.Key) {
			c.leave("the job's %s (line %d)", key.Key, key.KeyLine)
		}
	}
	if group := cmp.Or(old.front.Concurrency.Group, old.workflow.Concurrency.Group); group.Line > 0 {
		c.leave("the workflow's concurrency: runs now wait for each other issue by issue")
	}
	for _, t := range old.front.Triggers {
		if !slices.Contains(workflow.MentionEvents(), t.Event) {
			c.leave("the event %s", t.Event)
		}
	}
	if !old.agent.With.Has("github_token") {
		c.leave("the Claude App's identity: comments and commits now come from github-actions, whose pushes start no CI")
	}
	if old.job.Permissions.All != "" {
		c.leave("permissions: %s; each new job has only the scopes that it names", old.job.Permissions.All)
	}
}

// widenings lists what the new workflow grants or exposes that the old job did not.
func widenings(old source, written workflow.Workflow) (all []string) {
	before := old.job.Permissions
	if before.Line == 0 {
		before = old.caller.Permissions
	}
	var permissions []string
	jobs := map[string][]string{}
	for _, job := range written.Jobs {
		for _, scope := range job.Permissions.Scopes {
			if permission := scope.Key + ": " + scope.Text; !old.ours() && !before.Grants(scope.Key, scope.Text) {
				permissions, jobs[permission] = append(permissions, permission), append(jobs[permission], job.ID)
			}
		}
	}
	slices.Sort(permissions)
	for _, permission := range slices.Compact(permissions) {
		all = append(all, fmt.Sprintf("permission %s, in %s", permission, text.List(jobs[permission], "and")))
	}
	if before.Line == 0 && len(all) > 0 {
		all = append(all, "the old job stated no permissions, so the repository's default may have granted some of these")
	}
	if i := slices.IndexFunc(written.Jobs, func(j workflow.Job) bool { return j.MayBeSelfHosted() && !j.Keys().Has("needs") }); i >= 0 && written.Runs("size") > 0 {
		gate := written.Jobs[i]
		all = append(all, fmt.Sprintf("runs-on %s: anyone who opens an issue now starts the job %s there, and anyone who opens a pull request "+
			"the jobs of both scopefit-specs workflows; if that runner is self-hosted, give those jobs a hosted one", gate.RunsOn.Text, gate.ID))
	}
	return all
}

// passedOver names the agents from which nothing was taken, for want of one that answers mentions.
func passedOver(existing []workflow.Workflow) (all []string) {
	for _, w := range existing {
		for _, step := range w.Steps() {
			if len(step.Agents()) > 0 {
				all = append(all, fmt.Sprintf("anything in %s: its agent has a prompt of its own, answers no mention or is inside an action; 'scopefit adopt' sets its limits where it is", w.Path))
				break
			}
		}
	}
	return all
}

// suggestAdopt offers the smaller change to someone who has workflows already.
func suggestAdopt(repo *workflow.Repo) []string {
	paths := adopt.Survey(repo).FilesWith(adopt.Adopted)
	if paths == nil {
		return nil
	}
	have := paths[0]
	if len(paths) > 1 {
		have += " and " + text.Count(len(paths)-1, "other file")
	}
	return []string{fmt.Sprintf("To keep %s and change only the limits, drop the files above and run 'scopefit adopt'. Otherwise:", have)}
}
