package adopt

import (
	"cmp"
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
	case !s.isAdopted() && s.sizedAlready():
		return "sized by scopefit already"
	case !s.isAdopted():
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
	if s.isComposite() || s.isAdopted() && s.job.Steps[s.capIndex()].With.Has("mode") && !s.hasOwnTrigger() {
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
