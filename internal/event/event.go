// Package event holds what scopefit needs to know of GitHub's events and of
// the things they are about, and reads it from webhook payloads.
//
// The JSON form of [Event] is what the server's queue stores, so a key keeps
// its name and meaning from one release to the next.
package event

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// An Event is one webhook delivery, less all that we never read.
type Event struct {
	Name         string   `json:"name"` // such as "issues"
	Action       string   `json:"action,omitempty"`
	Installation int64    `json:"installation,omitempty"`
	Repo         Repo     `json:"repo,omitzero"`
	Sender       User     `json:"sender,omitzero"`
	Issue        Issue    `json:"issue,omitzero"`    // a pull request is an issue too
	Pull         *Pull    `json:"pull,omitempty"`    // absent from issue_comment, even on a pull request
	Comment      *Comment `json:"comment,omitempty"` // or the review
	Queued       *Pull    `json:"queued,omitempty"`  // of a merge group: its newest pull request, at the queue's commits
	Run          *Run     `json:"run,omitempty"`
	Label        string   `json:"label,omitempty"`       // the one that this event added or removed
	Assignee     string   `json:"assignee,omitempty"`    // likewise
	Transferred  bool     `json:"transferred,omitempty"` // the issue is "opened" by a move from another repository
}

// Ref names the event's issue or pull request.
func (e Event) Ref() Ref { return Ref{Repo: e.Repo, Number: e.Issue.Number} }

// OnReview reports whether the event is a review, or one of a review's inline comments.
func (e Event) OnReview() bool { return e.Name == ReviewSubmitted || e.Name == ReviewCommented }

// A Ref names an issue or a pull request.
type Ref struct {
	Repo   Repo `json:"repo"`
	Number int  `json:"number"`
}

func (r Ref) String() string { return fmt.Sprintf("%s#%d", r.Repo.FullName(), r.Number) }

// URL is the issue's page. GitHub redirects it for a pull request.
func (r Ref) URL() string { return fmt.Sprintf("%s/issues/%d", r.Repo.URL, r.Number) }

// A Repo is a repository. Only its ID survives a rename.
type Repo struct {
	ID            int64  `json:"id"`
	Owner         string `json:"owner"`
	Name          string `json:"name"`
	DefaultBranch string `json:"default_branch,omitempty"`
	URL           string `json:"url,omitempty"`
}

// FullName is "owner/name".
func (r Repo) FullName() string { return r.Owner + "/" + r.Name }

// A User is an account, with GitHub's own JSON keys.
type User struct {
	Login string `json:"login"`
	Type  string `json:"type,omitempty"`
}

// IsBot reports whether the account belongs to an App.
func (u User) IsBot() bool {
	return strings.EqualFold(u.Type, "Bot") || strings.HasSuffix(u.Login, "[bot]")
}

// IsNobody reports whether there is no account, or only GitHub's placeholder.
func (u User) IsNobody() bool { return u.Login == "" || u.Is("ghost") }

// Is compares logins as GitHub does, without case.
func (u User) Is(login string) bool { return strings.EqualFold(u.Login, login) }

// An Issue is an issue, or the conversation of a pull request.
type Issue struct {
	ID        int64     `json:"id,omitempty"`
	Number    int       `json:"number"`
	Title     string    `json:"title,omitempty"`
	Body      string    `json:"body,omitempty"`
	Author    User      `json:"author,omitzero"`
	Labels    []string  `json:"labels,omitempty"`
	Assignees []string  `json:"assignees,omitempty"`
	Comments  int       `json:"comments,omitempty"`
	Closed    bool      `json:"closed,omitempty"`
	IsPull    bool      `json:"is_pull,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`
	ClosedAt  time.Time `json:"closed_at,omitzero"`

	// Dropped says that it was closed without being done: as not planned, or as a duplicate.
	Dropped bool `json:"dropped,omitempty"`
	// HasParent says that GitHub shows it as a sub-issue.
	HasParent bool `json:"has_parent,omitempty"`
	// Elsewhere is "owner/name" for a sub-issue, parent or blocker in another repository, where Number counts.
	Elsewhere string `json:"elsewhere,omitempty"`

	// These count only those that are open.
	SubIssues int `json:"sub_issues,omitempty"`
	Blockers  int `json:"blockers,omitempty"`
}

// HasLabel looks for a label without regard to case.
func (i Issue) HasLabel(name string) bool {
	return slices.ContainsFunc(i.Labels, func(label string) bool { return strings.EqualFold(label, name) })
}

// A Pull is the code side of a pull request.
type Pull struct {
	Number    int       `json:"number"`
	HeadSHA   string    `json:"head_sha"`
	HeadRef   string    `json:"head_ref"`
	HeadRepo  string    `json:"head_repo,omitempty"` // "owner/name"; empty if it was deleted
	BaseSHA   string    `json:"base_sha"`
	BaseRef   string    `json:"base_ref"`
	Fork      bool      `json:"fork,omitempty"` // the head is in another repository, or in a deleted one
	Draft     bool      `json:"draft,omitempty"`
	Closed    bool      `json:"closed,omitempty"`
	Merged    bool      `json:"merged,omitempty"`
	URL       string    `json:"url,omitempty"`
	UpdatedAt time.Time `json:"updated_at,omitzero"`

	ChangedFiles int `json:"changed_files,omitempty"` // 0 where GitHub does not say, as in lists and reviews
}

// A CommentKind tells apart the three things that people write in a thread.
// Each has its own series of ids.
type CommentKind string

// The kinds of comment.
const (
	IssueComment  CommentKind = "comment"
	Review        CommentKind = "review"
	InlineComment CommentKind = "inline" // on a line of a diff, as part of a review
)

// A Comment is a message in a thread.
type Comment struct {
	Kind      CommentKind `json:"kind"`
	ID        int64       `json:"id"`
	Author    User        `json:"author,omitzero"`
	Body      string      `json:"body,omitempty"`
	URL       string      `json:"url,omitempty"`
	CreatedAt time.Time   `json:"created_at,omitzero"` // for a review, when it was submitted
	UpdatedAt time.Time   `json:"updated_at,omitzero"`
	ReviewID  int64       `json:"review_id,omitempty"` // this and the rest: inline comments only
	ReplyTo   int64       `json:"reply_to,omitempty"`
	Path      string      `json:"path,omitempty"`
	Line      int         `json:"line,omitempty"`
}

// A LabelChange is an entry of an issue's label history.
type LabelChange struct {
	Label string
	Added bool
	Actor User
	At    time.Time
}

// A Run is a run of a workflow.
type Run struct {
	ID         int64     `json:"id"`
	Attempt    int       `json:"attempt,omitempty"`
	Title      string    `json:"title,omitempty"` // the rendered run-name
	Path       string    `json:"path,omitempty"`  // of the workflow file
	Event      string    `json:"event,omitempty"` // what started it
	Status     string    `json:"status,omitempty"`
	Conclusion string    `json:"conclusion,omitempty"`
	Actor      User      `json:"actor,omitzero"`
	HeadSHA    string    `json:"head_sha,omitempty"`
	HeadBranch string    `json:"head_branch,omitempty"`
	HeadRepo   string    `json:"head_repo,omitempty"` // "owner/name"
	URL        string    `json:"url,omitempty"`
	CreatedAt  time.Time `json:"created_at,omitzero"`
	StartedAt  time.Time `json:"started_at,omitzero"` // of its latest attempt
	EndedAt    time.Time `json:"ended_at,omitzero"`   // likewise
}

// Completed reports whether the run has ended, in whatever way.
func (r Run) Completed() bool { return r.Status == "completed" }
