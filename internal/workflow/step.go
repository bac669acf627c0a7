package workflow

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Step is one step of a job.
type Step struct {
	ID   string
	Line int
	If   Value
	Uses Value
	Run  Value
	With Mapping
	Env  Mapping

	node *yaml.Node
}

// Action returns the two halves of "uses": the action and its ref.
func (s Step) Action() (name, ref string) {
	name, ref, _ = strings.Cut(s.Uses.Text, "@")
	return name, ref
}

// RunsClaude reports whether the step is claude-code-action or a fork of it.
func (s Step) RunsClaude() bool {
	name, _ := s.Action()
	return strings.HasSuffix(strings.ToLower(name), "/claude-code-action")
}

// YAML returns the step as a mapping that can stand in another file: not
// indented, and with aliases written out.
func (s Step) YAML() string { return encode(s.node) }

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

// Answers reports whether the workflow runs claude-code-action when the
// phrase arrives by that event.
func (w Workflow) Answers(event, phrase string) bool {
	return w.AnswerLine(event, phrase) > 0
}

// AnswerLine is [Workflow.Answers] with the place: the line of the "uses"
// that answers, or 0.
func (w Workflow) AnswerLine(event, phrase string) int {
	if !w.Hears(event) {
		return 0
	}
	for _, job := range w.Jobs {
		if switchedOff(job.If) {
			continue
		}
		// A reusable workflow cannot be looked into; waiting for the phrase gives it away.
		if job.Uses.Text != "" && testsFor(job.If, phrase) {
			return job.Uses.Line
		}
		gated := testsFor(job.If, phrase)
		for _, step := range job.Steps {
			if step.answers(phrase, gated) {
				return step.Uses.Line
			}
		}
	}
	return 0
}

// answers follows the action's two modes. With a prompt it runs on every
// event, so only a condition ties it to the phrase. Without one it looks for
// its own trigger_phrase.
func (s Step) answers(phrase string, jobGated bool) bool {
	if !s.RunsClaude() || switchedOff(s.If) {
		return false
	}
	if s.With.Get("prompt").Text != "" {
		return jobGated || testsFor(s.If, phrase)
	}
	own := s.With.Get("trigger_phrase")
	return own.Computed() || strings.EqualFold(cmp.Or(own.Text, "@claude"), phrase)
}

// testsFor reports whether a condition holds the phrase as a whole string.
func testsFor(condition Value, phrase string) bool {
	return strings.Contains(strings.ToLower(condition.Text), "'"+strings.ToLower(phrase)+"'")
}

func switchedOff(condition Value) bool {
	return strings.Trim(condition.Text, "${} \n") == "false"
}
