package workflow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MentionEvents returns the events that can carry the trigger phrase.
func MentionEvents() []string {
	return []string{"issue_comment", "issues", "pull_request_review", "pull_request_review_comment"}
}

// Hears reports whether the workflow starts when new text arrives by that
// event: a comment is created, an issue opened or a review submitted.
func (w Workflow) Hears(event string) bool {
	t, ok := w.Trigger(event)
	return ok && (len(t.Types) == 0 || slices.ContainsFunc(t.Types, func(action string) bool {
		return action == "created" || action == "opened" || action == "submitted"
	}))
}

// Answers reports whether the workflow starts the agent when the
// phrase arrives by that event.
func (w Workflow) Answers(event, phrase string) bool {
	if !w.Hears(event) {
		return false
	}
	_, line := w.Answerer(phrase)
	return line > 0
}

// Answerer returns the first job that starts the agent on the phrase,
// and the line of its "uses". The line is 0 if there is none.
func (w Workflow) Answerer(phrase string) (Job, int) {
	if !slices.ContainsFunc(MentionEvents(), w.Hears) {
		return Job{}, 0
	}
	for _, job := range w.Jobs {
		if step, ok := job.answerer(phrase); ok {
			return job, cmp.Or(step.Uses.Line, step.Line, job.Uses.Line)
		}
	}
	return Job{}, 0
}

// AnswersOn reports whether the workflow answers the phrase on one of [Mentions], going by its conditions too.
func (w Workflow) AnswersOn(o Occasion, phrase string) (answers Truth) {
	for _, job := range w.Jobs {
		if step, ok := job.answerer(phrase); ok && w.Hears(o.Event) {
			answers = max(answers, job.Runs(step, o.Facts))
		}
	}
	return answers
}

// answerer returns the step that answers the phrase, which is the zero Step if a reusable workflow does.
func (j Job) answerer(phrase string) (Step, bool) {
	if switchedOff(j.If) {
		return Step{}, false
	}
	anyAnswers := func(agents []Step, gated bool) bool {
		return slices.ContainsFunc(agents, func(s Step) bool { return s.answers(phrase, gated) })
	}
	gated := j.If.TestsFor(phrase)
	// Where a reusable workflow cannot be looked into, waiting for the phrase gives it away.
	if j.Uses.Text != "" && gated || anyAnswers(j.calledAgents(), gated) {
		return Step{}, true
	}
	for _, step := range j.Steps {
		if !switchedOff(step.If) && anyAnswers(step.Agents(), gated || step.If.TestsFor(phrase)) {
			return step, true
		}
	}
	return Step{}, false
}

// Suspect returns the "uses" of a job that hands every comment to another
// repository's workflow with claude in its name. Whether that answers a mention
// cannot be seen from here. The line is 0 if there is none.
func (w Workflow) Suspect() Value {
	if !w.Hears("issue_comment") {
		return Value{}
	}
	return first(w.Jobs, func(j Job) bool {
		_, own := j.repo.OwnPath(j.Uses.Text)
		return NamesClaude(j.Uses.Text) && !own && !strings.Contains(j.If.Text, ".body") && !switchedOff(j.If)
	}).Uses
}

// Removal says what to take out so that the workflow stops answering the phrase.
func (w Workflow) Removal(phrase string) string {
	job, _ := w.Answerer(phrase)
	otherWork := slices.ContainsFunc(w.Triggers, func(t Trigger) bool { return !slices.Contains(MentionEvents(), t.Event) })
	switch {
	case len(w.Jobs) > 1 && w.Runs("prepare") == 0:
		return fmt.Sprintf("Remove the job %q from %s (line %d)", job.ID, w.Path, job.Line)
	case otherWork && w.Runs("prepare") == 0: // the other events of scopefit's own workflow serve its plans
		return fmt.Sprintf("Remove the issue, comment and review events from %s", w.Path)
	}
	return "Delete " + w.Path
}

// answers follows the action's two modes. With a prompt it runs on every event,
// as a script does, so only a condition ties it to the phrase. Without one it looks
// for its own trigger_phrase. A computed phrase, as in scopefit's workflow, is taken
// to be this one.
func (s Step) answers(phrase string, jobGated bool) bool {
	if switchedOff(s.If) {
		return false
	}
	own := s.With.Get("trigger_phrase")
	if own.Computed() && (!s.Prompted() || s.With.Get("prompt").Computed()) {
		return true
	}
	if s.Prompted() || !s.RunsClaude() {
		return jobGated || s.If.TestsFor(phrase)
	}
	return strings.EqualFold(cmp.Or(own.Text, "@claude"), phrase)
}

// TestsFor reports whether a condition holds the phrase as a whole string.
func (v Value) TestsFor(phrase string) bool {
	literal := "'" + strings.ReplaceAll(phrase, "'", "''") + "'"
	return strings.Contains(strings.ToLower(v.Text), strings.ToLower(literal))
}

// IsOff reports whether the step's condition is a plain false.
func (s Step) IsOff() bool { return switchedOff(s.If) }

func switchedOff(condition Value) bool {
	return strings.Trim(condition.Text, "${} \n") == "false"
}
