package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// target returns the workflow that the config says to dispatch, if it exists.
func (e *exam) target() (workflow.Workflow, bool) {
	i := slices.IndexFunc(e.workflows, func(w workflow.Workflow) bool { return w.Path == e.Config.WorkflowPath() })
	if i < 0 {
		return workflow.Workflow{}, false
	}
	return e.workflows[i], true
}

// dispatchers returns the workflows that do the server's work.
func (e *exam) dispatchers() []workflow.Workflow {
	return slices.DeleteFunc(slices.Clone(e.workflows), func(w workflow.Workflow) bool { return w.Runs("dispatch") == 0 })
}

func (e *exam) checkTarget() {
	w, ok := e.target()
	if !ok {
		path := e.Config.WorkflowPath()
		wanted := e.Config.Workflow != config.Default().Workflow || len(e.dispatchers()) > 0 || e.App != nil
		if wanted && !slices.ContainsFunc(e.broken, func(p text.Problem) bool { return p.File == path }) {
			e.fail("dispatch-workflow", path, 0, "the workflow to dispatch does not exist", "run 'scopefit init --dispatch', or name yours under workflow in "+config.Path)
		}
		return
	}
	trigger, ok := w.Trigger("workflow_dispatch")
	if !ok {
		e.fail("dispatch-workflow", w.Path, 1, "scopefit is to dispatch this workflow, but it does not start on workflow_dispatch",
			`add workflow_dispatch under "on", with the inputs max_turns, and issue or task`)
		return
	}
	e.checkInputs(w, trigger.Line)
	if !w.NamesRequest() {
		e.warn("run-name", w.Path, max(w.RunName.Line, 1), "runs are not named after request_id, so a dispatch with an unclear reply cannot be repeated",
			`declare the input request_id and set run-name: "scopefit #${{ inputs.issue }} ${{ inputs.request_id }}"`)
	}
	// Ours has no queue only on Enterprise Server, where the server holds a request back.
	if group := w.Concurrency.Group; !w.Queues() && (w.Runs("accept") == 0 || len(e.dispatchers()) > 0) {
		for _, job := range w.Jobs {
			if job.Concurrency.Group.Line > 0 {
				group = job.Concurrency.Group
			}
		}
		if group.Line > 0 {
			e.warn("concurrency", w.Path, group.Line, "a new request cancels the one that is waiting in this group", "name the group after inputs.issue and add queue: max")
		}
	}
	for _, step := range w.Steps() {
		if step.RunsClaude() {
			e.checkAllowedBots(w, step)
			e.checkOwnToken(w, step)
		}
	}
}

func (e *exam) checkInputs(w workflow.Workflow, line int) {
	lacks := func(name string) bool { _, ok := w.Input(name); return !ok }
	ours := w.Runs("accept") > 0 // which reads all the inputs itself
	for _, name := range workflow.DispatchInputs() {
		switch remedy := fmt.Sprintf("add %q under inputs", name+": {type: string}"); {
		case !lacks(name):
		case name == "model" && !w.UsesInput(name):
			if e.choosesModel() {
				e.warn("dispatch-input", w.Path, line, "the input model is not declared, so the config's choice of model or effort does not apply", remedy)
			}
		case ours || name == "max_turns" || w.UsesInput(name):
			e.fail("dispatch-input", w.Path, line, fmt.Sprintf("the input %s is not declared, so scopefit cannot send it", name), remedy)
		case name == "task" && lacks("issue"):
			e.fail("dispatch-input", w.Path, line, "neither issue nor task is declared, so the run cannot learn what was asked", remedy)
		case name == "max_budget_usd" && e.Config.Limits.MaxBudgetUSD > 0:
			e.warn("dispatch-input", w.Path, line, "the input max_budget_usd is not declared, so limits.max_budget_usd does not hold", remedy+" and pass it on as --max-budget-usd")
		}
	}
	for _, input := range w.UnmetInputs() {
		e.fail("dispatch-input", w.Path, input.Line, fmt.Sprintf("the input %s is required, but scopefit does not send it", input.Name),
			"give it a default, or make it optional")
	}
	for _, input := range w.Inputs {
		switch name := strings.ToLower(input.Name); {
		case name == "max_turns" && input.Type == "choice":
			e.fail("dispatch-input", w.Path, input.Line, "max_turns is a choice, so GitHub refuses any other number", "make its type string")
		case name == "max_turns" && !ours && !w.UsesInput(name):
			e.fail("dispatch-input", w.Path, input.Line, "max_turns is declared but never used", "add --max-turns=${{ inputs.max_turns || 25 }} to claude_args")
		}
	}
}

func (e *exam) choosesModel() bool {
	return len(e.Config.Models) > 0 || slices.ContainsFunc(e.Config.Rules, func(rule config.Rule) bool {
		return rule.Model != "" || rule.Effort != ""
	})
}

// checkAllowedBots sees that claude-code-action will accept the run's actor,
// which is whoever dispatched it.
func (e *exam) checkAllowedBots(w workflow.Workflow, step workflow.Step) {
	allowed := step.With.Get("allowed_bots")
	var names []string
	for name := range strings.SplitSeq(strings.ToLower(allowed.Text), ",") {
		names = append(names, strings.TrimSuffix(strings.TrimSpace(name), "[bot]"))
	}
	actor := ""
	if e.App != nil {
		actor = strings.ToLower(e.App.Slug)
	} else if len(e.dispatchers()) > 0 {
		actor = "github-actions"
	}
	switch {
	case allowed.Text == "":
		e.fail("allowed-bots", w.Path, step.Uses.Line, "without allowed_bots, claude-code-action refuses a run that a bot dispatched",
			"add allowed_bots: "+cmp.Or(actor, "SLUG, with the slug of your App"))
	case slices.Contains(names, "*"):
		e.warn("allowed-bots", w.Path, allowed.Line, "allowed_bots lets any App start the agent", "name only "+cmp.Or(actor, "your App's slug"))
	case actor != "" && !allowed.Computed() && !slices.Contains(names, actor):
		e.fail("allowed-bots", w.Path, allowed.Line, fmt.Sprintf("allowed_bots lacks %s, which dispatches this workflow", actor), "add "+actor)
	}
}

func (e *exam) checkOwnToken(w workflow.Workflow, step workflow.Step) {
	if !step.With.Has("github_token") {
		e.warn("agent-input", w.Path, step.Uses.Line, "without github_token, claude-code-action asks for a token of its own, which bots have been refused", "add github_token: ${{ github.token }}")
	}
}
