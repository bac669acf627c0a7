package request

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/markdown"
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
	Trigger string // the phrase, or the command's first word
	Text    string // the sender's own words; empty when the issue itself is the request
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
	case e.Action == "opened" && !IsOurs(e.Issue.Body) && (says(e.Issue.Title, trigger.Phrase) || says(e.Issue.Body, trigger.Phrase)):
		return Ask{Command: Command{Verb: VerbRun}, Source: ByPhrase, Key: KeyOpened, At: Moment{At: e.Issue.CreatedAt}, Trigger: trigger.Phrase}, true
	case e.Action == "labeled" && trigger.Label != "" && strings.EqualFold(e.Label, trigger.Label):
		return onIssue(e, ByLabel, "label", trigger.Phrase), true
	case e.Action == "assigned" && trigger.Assignee != "" && strings.EqualFold(e.Assignee, strings.TrimPrefix(trigger.Assignee, "@")):
		return onIssue(e, ByAssignee, "assignee", trigger.Phrase), true
	}
	return Ask{}, false
}

func onIssue(e event.Event, source Source, kind, phrase string) Ask {
	key := fmt.Sprintf("%s-%d", kind, e.Issue.UpdatedAt.Unix())
	if e.Sender.Is(e.Issue.Author.Login) && e.Issue.UpdatedAt.Sub(e.Issue.CreatedAt) <= creationWindow {
		key = KeyOpened
	}
	return Ask{Command: Command{Verb: VerbRun}, Source: source, Key: key, At: Moment{At: e.Issue.UpdatedAt}, Trigger: phrase}
}

func inComment(c event.Comment, phrase string) (Ask, bool) {
	if IsOurs(c.Body) {
		return Ask{}, false
	}
	ask := Ask{Key: commentKey(c), At: Moment{At: c.CreatedAt}, Text: c.Body}
	if c.Kind == event.IssueComment {
		ask.At.Comment = c.ID
	}
	if command, line, ok := findCommand(c.Body); ok {
		ask.Command, ask.Source, ask.Trigger = command, ByCommand, commandWord
		ask.Text = strings.TrimSpace(strings.Replace(c.Body, line, "", 1))
		return ask, true
	}
	ask.Verb, ask.Source, ask.Trigger = VerbRun, ByPhrase, phrase
	return ask, says(c.Body, phrase)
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

// IsOurs reports whether scopefit wrote the text. With a personal token its
// writes come back under a person's name, so the sender alone cannot tell.
// A quoted marker does not count, and a forged one only silences the forger.
func IsOurs(body string) bool {
	const marker = "<!-- scopefit:"
	return strings.HasPrefix(body, marker) || strings.Contains(body, "\n"+marker)
}

// says reports whether the author's own prose holds the phrase. The bounds of
// the phrase are claude-code-action's, so that in a workflow both agree; unlike
// there, quotes, code and HTML comments do not count.
func says(body, phrase string) bool {
	if !strings.Contains(strings.ToLower(body), strings.ToLower(phrase)) {
		return false
	}
	const space = `\s\v\p{Z}\x{FEFF}` // JavaScript's \s
	bounded, err := regexp.Compile(`(?i)(?:^|[` + space + `])` + regexp.QuoteMeta(phrase) + `(?:$|[` + space + `.,!?;:])`)
	return err == nil && bounded.MatchString(body) && bounded.MatchString(markdown.Parse(body).Prose())
}
