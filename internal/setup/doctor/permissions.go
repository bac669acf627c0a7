package doctor

import (
	"fmt"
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
	var needs []string
	for _, step := range job.Steps {
		if step.RunsClaude() {
			needs = append(needs, e.agentNeeds(w, job, step)...)
		} else if usesJobToken(step) {
			needs = append(needs, e.scopefitNeeds(w, job, step)...)
		}
	}
	slices.Sort(needs)
	var missing []string
	for _, need := range slices.Compact(needs) {
		scope, level, _ := strings.Cut(need, ": ")
		covered := level == "read" && slices.Contains(needs, scope+": write")
		if !covered && !job.Permissions.Grants(scope, level) {
			missing = append(missing, need)
		}
	}
	const stateThem = "state all that it uses under permissions, including " // any that is left out becomes none
	switch list := text.List(missing, "and"); {
	case len(missing) == 0:
	case job.Permissions.Line > 0:
		e.fail("permission", w.Path, job.Permissions.Line, fmt.Sprintf("the job %q lacks %s", job.ID, list), "add to its permissions: "+list)
	case slices.Contains(missing, "id-token: write"): // which no default grants
		e.fail("permission", w.Path, job.Line, fmt.Sprintf("the job %q states no permissions", job.ID), stateThem+list)
	default:
		e.warn("permission", w.Path, job.Line, fmt.Sprintf("the job %q states no permissions, and the repository's default may be read-only", job.ID), stateThem+list)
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
	case command == "accept":
		return []string{"actions: read", "contents: read"}
	case command == "" || readOnly(job):
		return nil
	case command == "deliver":
		return []string{"contents: write", "issues: write", "pull-requests: write"}
	case command == "record" && e.Config.Ledger.Enabled() && !isAdopted(job): // there the log is the record
		return []string{"contents: write"}
	}
	return nil
}

func (e *exam) agentNeeds(w workflow.Workflow, job workflow.Job, step workflow.Step) []string {
	ownToken := !step.With.Has("github_token") // traded for the job's identity token
	var needs []string
	if ownToken || job.SignsInWithOIDC() {
		needs = append(needs, "id-token: write")
	}
	if ownToken || !usesJobToken(step) {
		return needs
	}
	// Only tag mode is sure to write: it keeps a comment of its own.
	if step.With.Get("prompt").Text == "" || step.With.Has("trigger_phrase") {
		if w.Hears("issues") || w.Hears("issue_comment") {
			needs = append(needs, "issues: write")
		}
		if w.Hears("issue_comment") || w.Hears("pull_request_review") || w.Hears("pull_request_review_comment") {
			needs = append(needs, "pull-requests: write")
		}
	}
	if w.Path == e.Config.WorkflowPath() && len(w.Jobs) == 1 {
		needs = append(needs, "contents: write") // no other job could push the work
	}
	return needs
}

// readOnly recognises the job that scopefit's workflows give no write token on purpose.
func readOnly(job workflow.Job) bool { return strings.Contains(job.If.Text, "read_only == 'true'") }

func usesJobToken(step workflow.Step) bool {
	token := strings.ToLower(step.With.Get("github_token").Text)
	return token == "" || strings.Contains(token, "github.token") || strings.Contains(token, "secrets.github_token")
}
