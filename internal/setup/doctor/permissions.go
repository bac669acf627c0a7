package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// checkPermissions compares what a job's token is granted with what its steps need.
func (e *exam) checkPermissions(w workflow.Workflow, job workflow.Job) {
	if _, reusable := w.Trigger("workflow_call"); reusable && job.Permissions.Line == 0 {
		return // it has its caller's
	}
	needs := map[string]workflow.Truth{}
	need := func(sure workflow.Truth, permission string) { needs[permission] = max(needs[permission], sure) }
	for _, step := range job.Steps {
		if job.Runs(step, nil) == workflow.No {
			continue
		}
		for _, agent := range step.Agents() {
			if agent.RunsClaude() {
				e.agentNeeds(site{Workflow: w, Job: job, Step: step}, agent, need)
			}
		}
		if usesJobToken(step) {
			for _, permission := range e.scopefitNeeds(w, job, step) {
				need(workflow.Yes, permission)
			}
		}
	}
	missing := map[workflow.Truth][]string{}
	for _, permission := range slices.Sorted(maps.Keys(needs)) {
		scope, level, _ := strings.Cut(permission, ": ")
		if covered := level == "read" && needs[scope+": write"] == workflow.Yes; !covered && !job.Permissions.Grants(scope, level) {
			missing[needs[permission]] = append(missing[needs[permission]], permission)
		}
	}
	if job.Permissions.Line > 0 {
		for sure, verb := range map[workflow.Truth]string{workflow.Yes: "lacks", workflow.Maybe: "may need"} {
			if list := text.List(missing[sure], "and"); list != "" {
				e.report(sure, "permission", w.Path, job.Permissions.Line, fmt.Sprintf("the job %q %s %s", job.ID, verb, list), "add to its permissions: "+list)
			}
		}
		return
	}
	all := slices.Concat(missing[workflow.Yes], missing[workflow.Maybe])
	remedy := "state all that it uses under permissions, including " + text.List(all, "and") // any that is left out becomes none
	if slices.Contains(missing[workflow.Yes], "id-token: write") {                           // which no default grants
		e.fail("permission", w.Path, job.Line, fmt.Sprintf("the job %q states no permissions", job.ID), remedy)
	} else if len(all) > 0 {
		e.warn("permission", w.Path, job.Line, fmt.Sprintf("the job %q states no permissions, and the repository's default may be read-only", job.ID), remedy)
	}
}

func (e *exam) scopefitNeeds(w workflow.Workflow, job workflow.Job, step workflow.Step) []string {
	switch command := step.Scopefit(); {
	case command == "check", command == "auto" && !slices.ContainsFunc(workflow.MentionEvents(), w.Hears):
		return []string{"contents: read", "pull-requests: write"}
	case command == "size", command == "auto":
		return []string{"actions: read", "contents: read", "issues: write"}
	case command == "dispatch":
		return []string{"actions: write", "contents: read", "issues: write", "pull-requests: write"}
	case command == "continue":
		return []string{"actions: write", "contents: read", "issues: write", "pull-requests: read"}
	case command == "accept":
		return []string{"actions: read", "contents: read"}
	case command == "" || readOnly(job):
		return nil
	case command == "deliver":
		return []string{"contents: write", "issues: write", "pull-requests: write"}
	case command == "record" && e.Config.Ledger.Enabled() && !hasCommand(job, "cap") && !e.hasCollector():
		// A capped job's log is its record, and a collector reads any job's.
		return []string{"contents: write"}
	}
	return nil
}

// agentNeeds tells need what an agent needs that the step runs, itself or in a composite action.
func (e *exam) agentNeeds(s site, agent workflow.Step, need func(workflow.Truth, string)) {
	ownToken := agent.With.Get("github_token").Text == "" // traded for the job's identity token
	if ownToken || agent.With.Get("anthropic_federation_rule_id").Text != "" {
		need(ifOriginal(agent, workflow.Yes), "id-token: write")
	} else if s.Job.SignsInWithOIDC() {
		need(workflow.Maybe, "id-token: write") // the runner may have credentials of its own
	}
	if ownToken || !usesJobToken(agent) {
		return
	}
	// Only tag mode is sure to write: it keeps a comment of its own. With one of the
	// two scopes, the job may be meant for issues alone, or for pull requests.
	if inTagMode(agent) {
		mute := workflow.Known(!s.Job.Permissions.Grants("issues", "write") && !s.Job.Permissions.Grants("pull-requests", "write"))
		for _, o := range s.Workflow.Occasions() {
			scope := "issues"
			if o.OnPull {
				scope = "pull-requests"
			}
			if (o.Mentions() || o.OnPull && tracksProgress(agent)) && s.Job.Runs(s.Step, o.Facts) != workflow.No {
				need(max(mute, workflow.Maybe), scope+": write")
			}
		}
	}
	if s.Workflow.Path == e.Config.WorkflowPath() && len(s.Workflow.Jobs) == 1 {
		need(workflow.Yes, "contents: write") // no other job could push the work
	}
}

// readOnly recognises the job that scopefit's workflows give no write token on purpose.
func readOnly(job workflow.Job) bool { return strings.Contains(job.If.Text, "read_only == 'true'") }

func usesJobToken(step workflow.Step) bool {
	token := strings.ToLower(strings.Trim(step.With.Get("github_token").Text, "${} \n"))
	return token == "" || token == "github.token" || token == "secrets.github_token"
}
