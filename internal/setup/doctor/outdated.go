package doctor

import (
	"slices"

	"github.com/scopefit/scopefit/internal/workflow"
)

// checkOutdated says what a workflow that an earlier init wrote has come to lack.
// It still runs, so these are warnings.
func (e *exam) checkOutdated(w workflow.Workflow) {
	if trigger, ok := w.Trigger("workflow_dispatch"); ok && w.Runs("accept") > 0 {
		if _, declared := w.Input("model"); !declared {
			e.warn("outdated", w.Path, trigger.Line, "the input model is not declared, so no rule or comment can choose the model or effort",
				`add "model: {type: string}" under inputs`)
		}
	}
	if w.Runs("size") == 0 {
		return // what follows concerns events of a pull request, which a dispatch is not
	}
	for job, step := range w.Steps() {
		if !step.RunsClaude() || !slices.ContainsFunc(job.Steps, func(s workflow.Step) bool { return s.Scopefit() == "prepare" }) {
			continue
		}
		if !step.With.Has("restrict_untrusted_prs") {
			e.warn("outdated", w.Path, step.Uses.Line, "claude-code-action denies the tests on scopefit's own drafts, since a bot opens them",
				"add restrict_untrusted_prs: ${{ steps.prepare.outputs.restrict_untrusted_prs }}")
		}
		if job.Permissions.Line > 0 && !job.Permissions.Grants("actions", "read") {
			e.warn("outdated", w.Path, job.Permissions.Line, "the agent cannot read the CI results of a pull request", "add to these permissions: actions: read")
		}
	}
}
