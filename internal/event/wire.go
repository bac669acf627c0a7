package event

import (
	"cmp"
	"time"

	"github.com/scopefit/scopefit/internal/text"
)

// The Wire types are GitHub's JSON, the same in webhooks and in API replies.
// They hold only the fields in use, because go-github's own structs fail on a
// repository that has a multi-select custom property.

// WireRepo is a repository as GitHub sends it.
type WireRepo struct {
	ID            int64  `json:"id"`
	Name          string `json:"name"`
	Owner         User   `json:"owner"`
	DefaultBranch string `json:"default_branch"`
	HTMLURL       string `json:"html_url"`
}

// Slim converts it.
func (w WireRepo) Slim() Repo {
	return Repo{ID: w.ID, Owner: w.Owner.Login, Name: w.Name, DefaultBranch: w.DefaultBranch, URL: w.HTMLURL}
}

type wireLabel struct {
	Name string `json:"name"`
}

// WireIssue is an issue as GitHub sends it.
type WireIssue struct {
	ID          int64       `json:"id"`
	Number      int         `json:"number"`
	Title       string      `json:"title"`
	Body        string      `json:"body"`
	User        User        `json:"user"`
	Labels      []wireLabel `json:"labels"`
	Assignees   []User      `json:"assignees"`
	Comments    int         `json:"comments"`
	State       string      `json:"state"`
	StateReason string      `json:"state_reason"`
	ParentURL   string      `json:"parent_issue_url"`
	PullRequest *struct{}   `json:"pull_request"`
	CreatedAt   time.Time   `json:"created_at"`
	UpdatedAt   time.Time   `json:"updated_at"`
	ClosedAt    time.Time   `json:"closed_at"`
	SubIssues   struct {
		Total     int `json:"total"`
		Completed int `json:"completed"`
	} `json:"sub_issues_summary"`
	Dependencies struct {
		BlockedBy int `json:"blocked_by"`
	} `json:"issue_dependencies_summary"`
}

// Slim converts it.
func (w WireIssue) Slim() Issue {
	issue := Issue{
		ID: w.ID, Number: w.Number, Title: w.Title, Body: text.NormalizeLines(w.Body), Author: w.User,
		Comments: w.Comments, Closed: w.State == "closed", IsPull: w.PullRequest != nil,
		CreatedAt: w.CreatedAt, UpdatedAt: w.UpdatedAt, ClosedAt: w.ClosedAt,
		SubIssues: w.SubIssues.Total - w.SubIssues.Completed, Blockers: w.Dependencies.BlockedBy,
		Dropped: w.State == "closed" && w.StateReason != "" && w.StateReason != "completed", HasParent: w.ParentURL != "",
	}
	for _, label := range w.Labels {
		issue.Labels = append(issue.Labels, label.Name)
	}
	for _, assignee := range w.Assignees {
		issue.Assignees = append(issue.Assignees, assignee.Login)
	}
	return issue
}

// WirePull is a pull request as GitHub sends it.
type WirePull struct {
	WireIssue
	Head     wireBranch `json:"head"`
	Base     wireBranch `json:"base"`
	Draft    bool       `json:"draft"`
	HTMLURL  string     `json:"html_url"`
	MergedAt time.Time  `json:"merged_at"`

	ChangedFiles int `json:"changed_files"`
}

type wireBranch struct {
	SHA  string `json:"sha"`
	Ref  string `json:"ref"`
	Repo struct {
		ID       int64  `json:"id"`
		FullName string `json:"full_name"`
	} `json:"repo"`
}

// Slim converts its code side.
func (w WirePull) Slim() Pull {
	return Pull{
		Number: w.Number, HeadSHA: w.Head.SHA, HeadRef: w.Head.Ref, HeadRepo: w.Head.Repo.FullName, BaseSHA: w.Base.SHA, BaseRef: w.Base.Ref,
		Fork:  w.Head.Repo.ID == 0 || w.Head.Repo.ID != w.Base.Repo.ID,
		Draft: w.Draft, Closed: w.State == "closed", URL: w.HTMLURL, UpdatedAt: w.UpdatedAt, ChangedFiles: w.ChangedFiles,
		Merged: !w.MergedAt.IsZero(),
	}
}

// Issue converts its conversation side.
func (w WirePull) Issue() Issue {
	issue := w.WireIssue.Slim()
	issue.IsPull = true
	return issue
}

// WireComment is a comment, a review or an inline comment as GitHub sends it.
type WireComment struct {
	ID           int64     `json:"id"`
	User         User      `json:"user"`
	Body         string    `json:"body"`
	HTMLURL      string    `json:"html_url"`
	CreatedAt    time.Time `json:"created_at"`
	UpdatedAt    time.Time `json:"updated_at"`
	SubmittedAt  time.Time `json:"submitted_at"`
	ReviewID     int64     `json:"pull_request_review_id"`
	ReplyTo      int64     `json:"in_reply_to_id"`
	Path         string    `json:"path"`
	Line         int       `json:"line"`
	OriginalLine int       `json:"original_line"`
}

// Slim converts it.
func (w WireComment) Slim(kind CommentKind) Comment {
	return Comment{
		Kind: kind, ID: w.ID, Author: w.User, Body: text.NormalizeLines(w.Body), URL: w.HTMLURL,
		CreatedAt: cmp.Or(w.CreatedAt, w.SubmittedAt), UpdatedAt: cmp.Or(w.UpdatedAt, w.SubmittedAt),
		ReviewID: w.ReviewID, ReplyTo: w.ReplyTo, Path: w.Path, Line: cmp.Or(w.Line, w.OriginalLine),
	}
}

// WireRun is a workflow run as GitHub sends it.
type WireRun struct {
	ID         int64     `json:"id"`
	Attempt    int       `json:"run_attempt"`
	Title      string    `json:"display_title"`
	Path       string    `json:"path"`
	Event      string    `json:"event"`
	Status     string    `json:"status"`
	Conclusion string    `json:"conclusion"`
	Actor      User      `json:"actor"`
	HeadSHA    string    `json:"head_sha"`
	HeadBranch string    `json:"head_branch"`
	HTMLURL    string    `json:"html_url"`
	CreatedAt  time.Time `json:"created_at"`
	StartedAt  time.Time `json:"run_started_at"`
	UpdatedAt  time.Time `json:"updated_at"`
	HeadRepo   struct {
		FullName string `json:"full_name"`
	} `json:"head_repository"`
}

// Slim converts it.
func (w WireRun) Slim() Run {
	run := Run{
		ID: w.ID, Attempt: w.Attempt, Title: w.Title, Path: w.Path, Event: w.Event, Status: w.Status, Conclusion: w.Conclusion,
		Actor: w.Actor, HeadSHA: w.HeadSHA, HeadBranch: w.HeadBranch, HeadRepo: w.HeadRepo.FullName, URL: w.HTMLURL,
		CreatedAt: w.CreatedAt, StartedAt: w.StartedAt,
	}
	if run.Completed() {
		run.EndedAt = w.UpdatedAt
	}
	return run
}
