package request

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/workflow"
)

// AnsweredBy reports whether a workflow starts claude-code-action for the same
// ask by itself.
func AnsweredBy(w workflow.Workflow, e event.Event, ask Ask, trigger config.Trigger) bool {
	switch ask.Source {
	case ByPhrase:
		// Only our own workflow hears a mention that claude-code-action would miss.
		return w.Answers(e.Name, trigger.Phrase) && (ask.Trigger == trigger.Phrase || w.Answers(e.Name, commandWord))
	case ByCommand:
		return w.Answers(e.Name, commandWord) ||
			e.Comment != nil && actionHears(e.Comment.Body, trigger.Phrase) && w.Answers(e.Name, trigger.Phrase)
	}
	on, listens := w.Trigger(event.Issues)
	if !listens || len(on.Types) > 0 && !slices.Contains(on.Types, e.Action) {
		return false
	}
	input, value := "label_trigger", e.Label
	if ask.Source == ByAssignee {
		input, value = "assignee_trigger", e.Assignee
	}
	for _, step := range w.Steps() {
		for _, agent := range step.Agents() {
			if agent.RunsClaude() && strings.EqualFold(strings.TrimPrefix(agent.With.Get(input).Text, "@"), value) {
				return true
			}
		}
	}
	// scopefit's own no-server workflow takes commands, and labels with them.
	return w.Answers(e.Name, commandWord)
}
