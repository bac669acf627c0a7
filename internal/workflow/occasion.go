package workflow

import (
	"slices"
	"strings"
)

// An Occasion is one way in which a workflow starts.
type Occasion struct {
	Event  string
	Action string // empty if the workflow takes any
	OnPull bool   // it concerns a pull request
	Facts  Facts  // none for workflow_call, which has its caller's event
}

// String names the event, and for a comment what it is on.
func (o Occasion) String() string {
	switch {
	case o.Event != "issue_comment":
		return o.Event
	case o.OnPull:
		return o.Event + " (pull requests)"
	}
	return o.Event + " (issues)"
}

// Mentions reports whether the event can carry the trigger phrase.
func (o Occasion) Mentions() bool { return slices.Contains(MentionEvents(), o.Event) }

// MayAsk reports whether scopefit takes a request from the event, which an edit or a closing never is.
func (o Occasion) MayAsk() bool {
	return o.Mentions() && slices.Contains([]string{"", "opened", "labeled", "assigned", "created", "submitted"}, o.Action)
}

// Called reports whether another workflow starts this one, on an event that cannot be seen here.
func (o Occasion) Called() bool { return o.Event == "workflow_call" }

// Occasions lists the workflow's events, each by its types, and a comment both
// on an issue and on a pull request.
func (w Workflow) Occasions() (all []Occasion) {
	for _, t := range w.Triggers {
		types := t.Types
		if len(types) == 0 {
			types = []string{""}
		}
		for _, action := range types {
			all = append(all, NewOccasion(t.Event, action, strings.HasPrefix(t.Event, "pull_request")))
			if t.Event == "issue_comment" {
				all = append(all, NewOccasion(t.Event, action, true))
			}
		}
	}
	return all
}

// NewOccasion works out what a condition can see of an event.
func NewOccasion(event, action string, onPull bool) Occasion {
	o := Occasion{event, action, onPull, Facts{}}
	if o.Called() {
		return o
	}
	o.Facts["github.event_name"] = event
	if action != "" {
		o.Facts["github.event.action"] = action
	}
	for part, present := range map[string]bool{
		"comment":            strings.HasSuffix(event, "_comment"),
		"review":             event == "pull_request_review",
		"issue":              strings.HasPrefix(event, "issue"),
		"issue.pull_request": event == "issue_comment" && onPull,
		"pull_request":       strings.HasPrefix(event, "pull_request"),
	} {
		o.Facts["github.event."+part] = ""
		if present {
			o.Facts["github.event."+part] = "object"
		}
	}
	return o
}

// Runs reports whether the job's conditions let the step run, given the facts.
func (j Job) Runs(step Step, facts Facts) Truth {
	runs := min(j.If.Holds(facts), step.If.Holds(facts))
	if field(j.node, "needs") != nil { // which may be skipped
		return min(runs, Maybe)
	}
	return runs
}

// Mentions returns each way in which a plain request with the phrase can arrive.
func Mentions(phrase string) []Occasion {
	all := []Occasion{
		NewOccasion("issues", "opened", false),
		NewOccasion("issue_comment", "created", false),
		NewOccasion("issue_comment", "created", true),
		NewOccasion("pull_request_review", "submitted", true),
		NewOccasion("pull_request_review_comment", "created", true),
	}
	for i, part := range []string{"issue", "comment", "comment", "review", "comment"} {
		all[i].Facts["github.event."+part+".body"] = phrase + " …"
	}
	return all
}
