package adopt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// stated is the limits that a workflow writes down. Each may be an expression.
type stated struct {
	turns, budget string
	computed      bool // an expression stands for whole flags, which may be limits
}

func (s site) stated() (l stated) {
	holder, input := s.agent(), s.limitInput()
	if i := s.capIndex(); i >= 0 {
		holder, input = s.job.Steps[i], s.wiring().input
	}
	own := holder.With.Get(input)
	if input == turnsInput {
		l.turns = own.Text
	}
	for _, arg := range own.Args() {
		switch {
		case arg.Lost || input == turnsInput:
		case arg.Flag == "--max-turns":
			l.turns = arg.Value()
		case arg.Flag == "--max-budget-usd":
			l.budget = arg.Value()
		default:
			l.computed = l.computed || workflow.FreeExpressions(arg) != nil
		}
	}
	step := workflow.AgentStep{Workflow: s.Workflow, Job: s.job, Step: s.agent()}
	l.turns = cmp.Or(l.turns, step.Env(workflow.TurnsVariable).Text)
	return l
}

// limits says in words what a run of the step may use.
func (s site) limits() string {
	l := s.stated()
	own := "no turn limit"
	if l.turns != "" && l.turns != "0" {
		own = text.Truncate(l.turns, 80) + " turns"
	} else if l.computed {
		own = "no turn limit, unless an expression in claude_args gives one"
	}
	if l.budget != "" {
		own += ", a budget of " + text.Truncate(l.budget, 80) + " USD"
	}
	sized := "turns sized for each run" + s.sizedAs()
	switch {
	case s.capIndex() < 0 && s.sizedAlready():
		return "sized by scopefit already"
	case s.capIndex() < 0:
		return own
	case s.isOn("observe"):
		return own + "; scopefit only reports what it would give (--observe=false applies it)"
	case s.isOn("resize"):
		return sized
	case l.turns != "":
		return own + ", as stated (--resize sizes each run instead)"
	case l.budget != "":
		return sized + "; the budget stays"
	case l.computed:
		return sized + ", unless an expression in claude_args gives a limit"
	}
	return sized
}

// sizedAs names the kinds of work that the workflow's events are.
func (s site) sizedAs() string {
	if s.isComposite() || s.capIndex() >= 0 && s.job.Steps[s.capIndex()].With.Has("mode") && !s.hasOwnTrigger() {
		return ""
	}
	var kinds []string
	for _, trigger := range s.Triggers {
		kind := "an open-ended job"
		switch {
		case trigger.Event == "workflow_call":
			return ""
		case trigger.Event == "pull_request", trigger.Event == "pull_request_target":
			kind = "a review"
		case trigger.Event == "issues" && !s.waitsToBeAsked():
			kind = "triage or a change"
		case slices.Contains(workflow.MentionEvents(), trigger.Event):
			kind = "a request"
		}
		if !slices.Contains(kinds, kind) {
			kinds = append(kinds, kind)
		}
	}
	if kinds == nil {
		return ""
	}
	return ", as " + text.List(kinds, "or")
}

// notes lists where a wrapped step gets less of scopefit than most.
func (s site) notes() (notes []string) {
	if s.capIndex() < 0 {
		return nil
	}
	wire := s.wiring()
	switch {
	case s.agent().IsOff():
		notes = append(notes, "It is switched off, and so is its cap step.")
	case !s.isGated(wire.capID):
		notes = append(notes, "A rule cannot skip it until you add to its condition: "+gate(wire.capID))
	case s.isRead():
		notes = append(notes, "Its outputs are read later. They are empty if a rule skips it.")
	}
	if wire.input == turnsInput {
		notes = append(notes, "This release has no claude_args, so only its turns can be limited.")
	} else if s.agent().With.Has(turnsInput) {
		notes = append(notes, "This release ignores the input max_turns. To keep that limit, give it to the cap step.")
	}
	_, onPull := s.Trigger("pull_request")
	_, onTarget := s.Trigger("pull_request_target")
	switch granted := s.job.Permissions; {
	case granted.Line == 0:
	case !granted.Grants("contents", "read"):
		notes = append(notes, "In a private repository, grant the job 'contents: read', or the config and the ledger go unread.")
	case (onPull || onTarget) && !granted.Grants("pull-requests", "read"):
		notes = append(notes, "In a private repository, grant the job 'pull-requests: read', or a review is sized without its list of files.")
	}
	return notes
}

// nextSteps is what the user has to know before committing.
func nextSteps(plan Plan, o Options) []string {
	if plan.FilesWith(Adopted) == nil {
		return nil
	}
	claudeApp := slices.ContainsFunc(plan.Files, func(f File) bool {
		return slices.ContainsFunc(f.Steps, func(s Step) bool { return s.claudeApp })
	})
	action := cmp.Or(o.Action, o.DefaultAction)
	first := fmt.Sprintf("See that %s is your copy of scopefit, and that this repository may use it: GitHub stops a job whose actions it cannot download.", action)
	if action == workflow.UnnamedAction {
		first = "Before you commit, run adopt again with --action OWNER/REPO@REF: " + action + " is a placeholder, and would stop these jobs."
	}
	next := []string{first, "From now on, edit claude_args in the cap step and run adopt again. The agent's copy is used only if that step fails."}
	if claudeApp {
		next = append(next, "The pull request with this change will show no agent run under the Claude App. The App runs only a workflow that equals "+
			"the default branch's, so until the merge the agent's step is green and does nothing.")
	}
	return next
}
