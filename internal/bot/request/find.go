package request

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/sizing"
)

// A Source is the way in which a person asked.
type Source int

// The sources.
const (
	ByPhrase Source = iota + 1
	ByCommand
	ByLabel
	ByAssignee
)

// An Ask is what an event's sender wants, before anyone has checked that they
// may want it.
type Ask struct {
	Command
	Source  Source
	Key     string
	At      Moment
	Stance  sizing.Stance // of a comment's words
	Trigger string        // the phrase as claude-code-action must be told it, or the command's first word
	Text    string        // the sender's own words; empty when the issue itself is the request
	Part    Part          // set when it is a plan that asks
}

// KeyOpened is shared by an issue's opening and the labels and assignees that
// it was created with, which GitHub reports as separate events.
const KeyOpened = "opened"

// creationWindow is how long after an issue's creation its author's label is
// taken to have come with it. GitHub sends them "at about the same moment".
const creationWindow = 10 * time.Second

// Find returns what the event asks for, if anything.
func Find(e event.Event, trigger config.Trigger) (Ask, bool) {
	switch {
	case e.RuledOut() != "", e.Sender.IsBot(), e.Sender.IsNobody():
		return Ask{}, false
	case e.Comment != nil:
		return inComment(*e.Comment, trigger.Phrase)
	case e.Name != event.Issues, e.Transferred: // whoever moves an issue did not write it, or has asked already
		return Ask{}, false
	case e.Action == "opened":
		return inIssue(e.Issue, trigger.Phrase)
	case e.Issue.Closed: // tidying up an old issue asks for nothing
		return Ask{}, false
	case e.Action == "labeled" && trigger.Label != "" && strings.EqualFold(e.Label, trigger.Label):
		return onIssue(e, ByLabel, "label", trigger.Phrase), true
	case e.Action == "assigned" && trigger.Assignee != "" && strings.EqualFold(e.Assignee, strings.TrimPrefix(trigger.Assignee, "@")):
		return onIssue(e, ByAssignee, "assignee", trigger.Phrase), true
	}
	return Ask{}, false
}

// Words finds the words that ask for a run, whoever sent them and whether they
// are new or edited. It is for an event that a workflow's own conditions have admitted.
func Words(e event.Event, trigger config.Trigger) (words string, found bool) {
	e.Sender = event.User{Login: "anyone"}
	e.Transferred = false
	ask, found := Find(e, trigger)
	if !found {
		e.Action = map[string]string{
			event.Issues: "opened", event.IssueCommented: "created",
			event.ReviewCommented: "created", event.ReviewSubmitted: "submitted",
		}[e.Name]
		ask, found = Find(e, trigger)
	}
	return ask.Text, found
}

func inIssue(issue event.Issue, phrase string) (Ask, bool) {
	whole := ". " + issue.Title + "\n\n" + issue.Body
	trigger, found := mention(issue.Title, phrase)
	if !found {
		trigger, found = mention(issue.Body, phrase)
	}
	if !found || IsOurs(issue.Body) {
		return Ask{}, false
	}
	// The issue describes what to do, so all that matters is whether it speaks to the agent.
	address := sizing.AddressOf(whole, phrase)
	if address == sizing.AsksNothing {
		return Ask{}, false
	}
	ask := Ask{Command: readIssue(whole, phrase), Source: ByPhrase, Key: KeyOpened, At: Moment{At: issue.CreatedAt}, Trigger: trigger}
	if address == sizing.Unclear {
		ask.Doubt = cmp.Or(ask.Doubt, noSignOfRequest)
	}
	return ask, true
}

func onIssue(e event.Event, source Source, kind, phrase string) Ask {
	key := fmt.Sprintf("%s-%d", kind, e.Issue.UpdatedAt.Unix())
	if e.Sender.Is(e.Issue.Author.Login) && e.Issue.UpdatedAt.Sub(e.Issue.CreatedAt) <= creationWindow {
		key = KeyOpened
	}
	return Ask{Command: Command{Verb: VerbRun}, Source: source, Key: key, At: Moment{At: e.Issue.UpdatedAt}, Trigger: phrase}
}

func inComment(c event.Comment, phrase string) (Ask, bool) {
	lower := strings.ToLower(c.Body)
	if !strings.Contains(lower, commandWord) && !strings.Contains(lower, strings.ToLower(phrase)) ||
		IsOurs(c.Body) || agentReply().MatchString(c.Body) {
		return Ask{}, false
	}
	ask := Ask{Key: commentKey(c), At: Moment{At: c.CreatedAt}, Text: ownWords(c.Body)}
	if c.Kind == event.IssueComment {
		ask.At.Comment = c.ID
	}
	var rest string
	ask.Command, rest = readCommand(ask.Text, phrase)
	ask.Stance = sizing.StanceOf(withoutMailLines(rest), phrase)
	if ask.Verb != "" {
		ask.Source, ask.Trigger, ask.Text = ByCommand, commandTrigger(c.Body, phrase), rest
		return ask, true
	}
	var mentioned bool
	ask.Trigger, mentioned = mention(ask.Text, phrase)
	ask.Source, ask.Verb = ByPhrase, VerbRun
	switch ask.Stance {
	case sizing.Stops:
		ask.Verb = VerbStop
	case sizing.WantsHelp:
		ask.Verb = VerbHelp
	case sizing.WantsStatus:
		ask.Verb = VerbStatus
	case sizing.Unclear:
		if ask.Given == (agent.Limits{}) { // whoever sets a limit wants a run
			ask.Doubt = cmp.Or(ask.Doubt, noSignOfRequest)
		}
	}
	return ask, mentioned && ask.Stance != sizing.AsksNothing
}

// commandTrigger is a phrase that claude-code-action will find in a comment that holds a command.
func commandTrigger(body, phrase string) string {
	if actionHears(body, commandWord) {
		return commandWord
	}
	if trigger, found := mention(body, phrase); found {
		return trigger
	}
	for word := range strings.FieldsSeq(body) {
		if emphasisedCommand().MatchString(word) {
			return word
		}
	}
	return commandWord
}

// commentKey gives a review and all its inline comments one key.
func commentKey(c event.Comment) string {
	if c.Kind == event.InlineComment && c.ReviewID != 0 {
		return fmt.Sprintf("%s-%d", event.Review, c.ReviewID)
	}
	return fmt.Sprintf("%s-%d", c.Kind, c.ID)
}

// Includes reports whether a comment is part of the ask itself.
func (r Request) Includes(c event.Comment) bool {
	return commentKey(c) == r.Key || commentKey(c) == r.Resumes
}
