package replay

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
)

// offline is the bot.GitHub of one event: a repository that holds only the
// workflow to dispatch, the files that a pull request adds, and what earlier events have left.
type offline struct {
	*Player
	*thread
	event  event.Event
	result Result
}

// A thread is what the bot has written on one issue.
type thread struct {
	comments  []event.Comment
	labels    []event.LabelChange
	children  []event.Issue
	cancelled []int64 // runs
}

func self() event.User { return event.User{Login: "scopefit[bot]", Type: "Bot"} }

func notFound() error { return &github.Error{Status: http.StatusNotFound} }

func (o *offline) File(_ context.Context, path, ref string, _ int) ([]byte, error) {
	if content, added := o.Added[path]; added && o.event.Pull != nil && ref == o.event.Pull.HeadSHA {
		return content, nil
	}
	if path == o.Config.WorkflowPath() {
		return o.Workflow, nil
	}
	return nil, notFound()
}

func (o *offline) FileOf(context.Context, event.Repo, string, int) ([]byte, error) {
	return nil, notFound()
}

func (o *offline) Folder(context.Context, string) ([]github.Entry, error) {
	o.assume("no other workflow answers the same request")
	return nil, nil
}

func (o *offline) Cache() cache.Cache { return cache.Cache{} }

func (o *offline) CanDispatch(context.Context) error { return nil }

func (o *offline) OnBehalfOf(ctx context.Context, _ string, _ float64) context.Context { return ctx }

func (o *offline) Paths(context.Context) ([]string, error) { return nil, nil }

func (o *offline) Tree(context.Context, string) (github.Tree, error) {
	o.assume("the spec that is named does not exist ('scopefit size --repo' reads it)")
	return github.Tree{}, notFound()
}

func (o *offline) Self(context.Context) (event.User, error) { return self(), nil }

func (o *offline) CanWrite(_ context.Context, login string) (bool, error) {
	o.assume(login + " has write access")
	return true, nil
}

func (o *offline) Comments(context.Context, int) ([]event.Comment, error) {
	o.assume("the thread has no other comments, and the repository no recorded runs")
	return slices.Clone(o.comments), nil
}

func (o *offline) LabelChanges(context.Context, int) ([]event.LabelChange, error) {
	o.assume("nobody has removed the label before")
	return o.labels, nil
}

func (o *offline) Issue(context.Context, int) (event.Issue, error) { return o.event.Issue, nil }

func (o *offline) Pull(_ context.Context, number int) (event.Pull, error) {
	if o.event.Pull != nil {
		return *o.event.Pull, nil
	}
	o.assume("the pull request is not from a fork")
	return event.Pull{Number: number}, nil
}

func (o *offline) PullFiles(context.Context, int) (files []github.ChangedFile, _ error) {
	for _, path := range slices.Sorted(maps.Keys(o.Added)) {
		files = append(files, github.ChangedFile{Path: path, Status: "added", SHA: github.BlobSHA(o.Added[path])})
	}
	if len(files) == 0 {
		o.assume("the pull request changes no file, as a payload lists none ('scopefit check' checks specs)")
	}
	return files, nil
}

func (o *offline) HeadAt(_ context.Context, pull event.Pull, _ time.Time) (string, error) {
	return pull.HeadSHA, nil
}

func (o *offline) Compare(context.Context, string, string) (github.Comparison, error) {
	return github.Comparison{}, nil
}

func (o *offline) Reviews(context.Context, int) ([]event.Comment, error) { return nil, nil }

func (o *offline) InlineComments(context.Context, int) ([]event.Comment, error) { return nil, nil }

func (o *offline) Run(_ context.Context, id int64) (event.Run, error) {
	if slices.Contains(o.cancelled, id) {
		return event.Run{ID: id, Status: "completed", Conclusion: "cancelled"}, nil
	}
	o.assume("earlier runs are still going")
	return event.Run{ID: id, Status: "in_progress"}, nil
}

func (o *offline) Runs(context.Context, string, time.Time) ([]event.Run, error) { return nil, nil }

func (o *offline) EnsureLabel(context.Context, string, string, string) error { return nil }

func (o *offline) AddLabel(_ context.Context, _ int, name string) error {
	o.labels = append(o.labels, event.LabelChange{Label: name, Added: true, Actor: self()})
	o.do(Effect{Kind: AddLabel, Name: name})
	return nil
}

func (o *offline) RemoveLabel(_ context.Context, _ int, name string) error {
	o.labels = append(o.labels, event.LabelChange{Label: name, Actor: self()})
	o.do(Effect{Kind: RemoveLabel, Name: name})
	return nil
}

func (o *offline) React(context.Context, int, *event.Comment) error {
	o.do(Effect{Kind: React, Name: "eyes"})
	return nil
}

func (o *offline) CreateComment(_ context.Context, _ int, body string) (event.Comment, error) {
	comment := event.Comment{Kind: event.IssueComment, ID: o.nextID(), Author: self(), Body: body}
	o.comments = append(o.comments, comment)
	o.do(Effect{Kind: CreateComment, Body: body})
	return comment, nil
}

func (o *offline) EditComment(_ context.Context, id int64, body string) error {
	o.comments[slices.IndexFunc(o.comments, func(c event.Comment) bool { return c.ID == id })].Body = body
	o.do(Effect{Kind: EditComment, Body: body})
	return nil
}

func (o *offline) Dispatch(_ context.Context, workflow string, inputs map[string]string) (event.Run, error) {
	o.do(Effect{Kind: Dispatch, Name: workflow, Inputs: inputs})
	return event.Run{ID: o.nextID()}, nil
}

func (o *offline) CancelRun(_ context.Context, id int64, _ bool) error {
	o.cancelled = append(o.cancelled, id)
	o.do(Effect{Kind: CancelRun})
	return nil
}

func (o *offline) IssuesBy(context.Context, string, time.Time) ([]event.Issue, error) {
	o.assume("the issue has not been split before")
	return o.children, nil
}

func (o *offline) CreateIssue(_ context.Context, title, body string) (event.Issue, error) {
	child := event.Issue{ID: o.nextID(), Number: o.event.Issue.Number + 1 + len(o.children), Title: title, Body: body, Author: self()}
	o.children = append(o.children, child)
	o.do(Effect{Kind: CreateIssue, Name: title, Body: body})
	return child, nil
}

func (o *offline) SubIssues(context.Context, int) ([]event.Issue, error) { return o.children, nil }

func (o *offline) AddSubIssue(context.Context, int, event.Issue) error { return nil }

func (o *offline) AddBlocker(context.Context, int, event.Issue) error { return github.ErrNotFound }

func (o *offline) EditIssue(context.Context, int, string) error { return nil }

func (o *offline) MergeBase(_ context.Context, base, _ string) (string, error) { return base, nil }

func (o *offline) HasCheckRun(context.Context, github.CheckRun) (bool, error) { return false, nil }

func (o *offline) CreateCheckRun(context.Context, github.CheckRun) error { return nil }

func (o *offline) History(context.Context, int) ([]github.IssueChange, error) { return nil, nil }

func (o *offline) BodyEdits(context.Context, int) ([]github.IssueChange, error) { return nil, nil }

func (o *offline) PullsFrom(context.Context, string, string, string) ([]event.Pull, error) {
	return nil, nil
}

func (o *offline) CloseIssue(context.Context, int) error { return nil }

func (o *offline) Blockers(context.Context, int) ([]event.Issue, error) { return nil, nil }
