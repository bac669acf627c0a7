package event

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/text"
)

// MaxBytes is the limit on a payload. GitHub sends none larger.
const MaxBytes = 25 << 20

// The events that scopefit reads.
const (
	Issues             = "issues"
	IssueCommented     = "issue_comment"
	PullRequest        = "pull_request"
	PullRequestTarget  = "pull_request_target" // in workflows only
	ReviewSubmitted    = "pull_request_review"
	ReviewCommented    = "pull_request_review_comment"
	MergeGroup         = "merge_group"
	WorkflowRun        = "workflow_run"
	WorkflowDispatch   = "workflow_dispatch" // in workflows only
	InstallationChange = "installation"
)

// actions lists what we act on of an event; nothing, for most events.
func actions(name string) []string {
	switch name {
	case Issues:
		return []string{"opened", "edited", "reopened", "labeled", "unlabeled", "assigned", "closed"}
	case IssueCommented, ReviewCommented:
		return []string{"created"}
	case ReviewSubmitted:
		return []string{"submitted"}
	case PullRequest, PullRequestTarget:
		return []string{"opened", "synchronize", "reopened", "ready_for_review"}
	case MergeGroup:
		return []string{"checks_requested"}
	case WorkflowRun:
		return []string{"in_progress", "completed"}
	case InstallationChange:
		return []string{"created", "deleted", "suspend", "unsuspend", "new_permissions_accepted"}
	}
	return nil
}

// RuledOut says why the event's type, action or sender leaves nothing to do,
// or returns "" if it must be looked at. It needs no config and no API call.
func (e Event) RuledOut() string {
	switch {
	case actions(e.Name) == nil:
		return "not an event that scopefit acts on"
	case !slices.Contains(actions(e.Name), e.Action):
		return "not an action that scopefit acts on"
	case e.Name == WorkflowRun && e.Run.Event != WorkflowDispatch:
		return "not a dispatched run"
	case e.Name == WorkflowRun && e.Action == "in_progress" && e.Run.Attempt <= 1:
		return "neither the end of a run nor a re-run"
	case e.Sender.IsBot() && (e.Comment != nil || e.Name == Issues && e.Action != "closed"):
		// A bot's pull request is still checked: agents write most specs. And a merge queue closes issues.
		return "sent by a bot"
	}
	return ""
}

type payload struct {
	Action      string          `json:"action"`
	Repository  WireRepo        `json:"repository"`
	Sender      User            `json:"sender"`
	Issue       *WireIssue      `json:"issue"`
	PullRequest *WirePull       `json:"pull_request"`
	Comment     *WireComment    `json:"comment"`
	Review      *WireComment    `json:"review"`
	WorkflowRun *WireRun        `json:"workflow_run"`
	MergeGroup  *wireMergeGroup `json:"merge_group"`
	Label       wireLabel       `json:"label"`
	Assignee    User            `json:"assignee"`
	Changes     struct {
		OldIssue *struct{} `json:"old_issue"`
	} `json:"changes"`
	Installation struct {
		ID int64 `json:"id"`
	} `json:"installation"`
}

// Parse reads the JSON payload of the named event. An empty name is worked out
// from the payload, as for a saved file. Of an event that we do not act on, it
// checks only that the payload is a JSON object.
func Parse(name string, data []byte) (Event, error) {
	if !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		return Event{}, errors.New("the payload is not a JSON object; send it as GitHub wrote it")
	}
	p, err := text.DecodeJSON[payload](data)
	if errors.Is(err, text.ErrNotJSON) {
		return Event{}, fmt.Errorf("the payload is %w", err)
	}
	if name == "" {
		name = p.guessName()
	}
	if actions(name) == nil {
		return Event{Name: name, Action: p.Action}, nil
	}
	if err != nil {
		return Event{}, fmt.Errorf("the payload is not a GitHub %s event: %w; send it as GitHub wrote it", name, err)
	}
	e := p.slim(name)
	if key := e.missingKey(); key != "" && slices.Contains(actions(name), e.Action) {
		return Event{}, fmt.Errorf("the %s payload has no %q, or only part of it; send it as GitHub wrote it", name, key)
	}
	return e, nil
}

func (p payload) guessName() string {
	switch {
	case p.WorkflowRun != nil:
		return WorkflowRun
	case p.MergeGroup != nil:
		return MergeGroup
	case p.Review != nil:
		return ReviewSubmitted
	case p.Comment != nil && p.PullRequest != nil:
		return ReviewCommented
	case p.Comment != nil && p.Issue != nil:
		return IssueCommented
	case p.PullRequest != nil:
		return PullRequest
	case p.Issue != nil:
		return Issues
	case p.Installation.ID != 0 && p.Repository.Slim().Name == "":
		return InstallationChange
	}
	return "unknown"
}

func (p payload) slim(name string) Event {
	e := Event{
		Name: name, Action: p.Action, Installation: p.Installation.ID,
		Repo: p.Repository.Slim(), Sender: p.Sender, Label: p.Label.Name, Assignee: p.Assignee.Login,
		Transferred: p.Changes.OldIssue != nil,
	}
	if p.Issue != nil {
		e.Issue = p.Issue.Slim()
	}
	if p.PullRequest != nil {
		e.Issue, e.Pull = p.PullRequest.Issue(), new(p.PullRequest.Slim())
	}
	if p.MergeGroup != nil {
		e.Queued = new(p.MergeGroup.slim())
	}
	if p.WorkflowRun != nil {
		e.Run = new(p.WorkflowRun.Slim())
	}
	switch {
	case name == IssueCommented && p.Comment != nil:
		e.Comment = new(p.Comment.Slim(IssueComment))
	case name == ReviewCommented && p.Comment != nil:
		e.Comment = new(p.Comment.Slim(InlineComment))
	case name == ReviewSubmitted && p.Review != nil:
		e.Comment = new(p.Review.Slim(Review))
	}
	return e
}

// missingKey names a part that the event's type promises and its payload
// lacks, so that no later code has to allow for that.
func (e Event) missingKey() string {
	onIssue := e.Name == Issues || e.Name == IssueCommented
	switch {
	case e.Name == InstallationChange:
		return ""
	case e.Repo.Owner == "" || e.Repo.Name == "":
		return "repository"
	case e.Name == WorkflowRun && e.Run == nil:
		return "workflow_run"
	case e.Name == MergeGroup && (e.Queued == nil || e.Queued.HeadSHA == ""):
		return "merge_group"
	case e.Name == WorkflowRun, e.Name == MergeGroup:
		return ""
	case onIssue && e.Issue.Number <= 0:
		return "issue"
	case !onIssue && (e.Pull == nil || e.Pull.Number <= 0):
		return "pull_request"
	case e.Name == ReviewSubmitted && e.Comment == nil:
		return "review"
	case (e.Name == IssueCommented || e.Name == ReviewCommented) && e.Comment == nil:
		return "comment"
	}
	return ""
}
