package policy

import (
	"regexp"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/sizing"
)

// WorkOf is what gets sized when asker says words about an issue.
func WorkOf(issue event.Issue, words string, asker event.User, cfg config.Config) Work {
	w := Work{Occasion: Occasion{Subject: int64(issue.Number), Author: issue.Author.Login}, Request: sizing.Request{
		Title: issue.Title, Body: issue.Body, Comment: words, Borrowed: !asker.Is(issue.Author.Login),
		OnPull: issue.IsPull, Labels: issue.Labels, SubIssues: issue.SubIssues, Thread: issue.Comments, GitHubTools: cfg.GitHubTools,
	}}
	if issue.IsPull {
		w.Pull = issue.Number
	}
	return w
}

// Asked is the kind of an agent that waits for a phrase, label or assignee
// that the config does not know. Any issue or comment that starts it is then a request.
const Asked sizing.JobKind = "request"

// address is where such a phrase is likely to be: the first @name or /command.
var address = regexp.MustCompile(`(^|\s)[@/][\w-]+`)

// WorkOn is the work of a run that a workflow has decided on by itself. The
// event says what it is, unless mode or kind does. pull, if not 0, is the pull
// request that the workflow names where the event has none.
func WorkOn(e event.Event, mode agent.Mode, kind sizing.JobKind, pull int, cfg config.Config) Work {
	ask, mentioned := mention(e, cfg.Trigger)
	if kind == Asked {
		if kind = ""; !mentioned && e.Comment != nil {
			ask.Text = strings.Replace(e.Comment.Body, address.FindString(e.Comment.Body), " "+cfg.Trigger.Phrase+" ", 1)
		}
		mentioned = e.Comment != nil || e.Name == event.Issues
	}
	w := WorkOf(e.Issue, ask.Text, e.Sender, cfg)
	w.Event, w.Action, w.Final = e.Name, e.Action, true
	named := pull != 0 && !w.OnPull
	if named {
		w.OnPull, w.Pull, w.Subject, mentioned = true, pull, int64(pull), false
	}
	if e.Pull != nil {
		w.Draft, w.FilesToRead = e.Pull.Draft, e.Pull.ChangedFiles
	}
	switch {
	case kind != "":
		w.Kind = kind
	case mode == agent.Review && !mentioned:
		w.Kind = sizing.PullReview
	case mode != "", mentioned:
		w.Mode = mode
	case named, e.Name == event.PullRequest, e.Name == event.PullRequestTarget:
		w.Kind = sizing.PullReview
	case e.Name == event.Issues:
		w.Kind = sizing.Triage
	default:
		w.Kind = sizing.OpenEnded
	}
	if w.Kind != "" {
		w.Mode = w.Kind.Mode()
	}
	return w
}

// mention finds the words that ask for a run, whoever sent them and whether
// they are new or edited: the workflow's own conditions have admitted the event.
// Since nobody's access is checked, limits that the words give are not taken.
func mention(e event.Event, trigger config.Trigger) (request.Ask, bool) {
	e.Sender, e.Transferred = event.User{Login: "anyone"}, false
	if ask, found := request.Find(e, trigger); found {
		return ask, true
	}
	e.Action = map[string]string{
		event.Issues: "opened", event.IssueCommented: "created", event.ReviewCommented: "created", event.ReviewSubmitted: "submitted",
	}[e.Name]
	return request.Find(e, trigger)
}
