package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/github"
)

const maxTitleChars = 256

// An Issue is an issue or a pull request, as it stood when it was asked for.
type Issue struct {
	ID                   int64
	Number               int
	Author, Title, Body  string
	Labels, Assignees    []string
	Reactions            []string
	Closed               bool
	Comments             []Comment // the conversation, without reviews
	Parent               int
	SubIssues            []int
	BlockedBy            []int
	StateReason          string
	Pull                 *Pull // nil for an issue
	CreatedAt, UpdatedAt time.Time

	deleted  bool
	closedAt time.Time
	thread   []*Comment // of all three kinds
	events   []object
	edits    []object // of the body, newest first
}

// CommentsBy lists one account's comments, such as [AppLogin]'s.
func (i Issue) CommentsBy(login string) []Comment {
	return slices.DeleteFunc(slices.Clone(i.Comments), func(c Comment) bool { return c.Author != login })
}

// Issue returns a copy of an issue or pull request.
func (r *Repo) Issue(number int) Issue {
	defer r.server.lock()()
	return r.must(number).snapshot()
}

// Issues returns copies of all issues and pull requests, in order of number.
func (r *Repo) Issues() []Issue {
	defer r.server.lock()()
	issues := make([]Issue, len(r.issues))
	for i, issue := range r.issues {
		issues[i] = issue.snapshot()
	}
	return issues
}

func (i *Issue) snapshot() Issue {
	copied := *i
	copied.Labels = slices.Clone(i.Labels) // the other lists only grow
	for _, comment := range i.conversation() {
		copied.Comments = append(copied.Comments, *comment)
	}
	if i.Pull != nil {
		copied.Pull = new(*i.Pull)
	}
	return copied
}

func (r *Repo) find(number int) *Issue {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1]
}

func (r *Repo) must(number int) *Issue {
	issue := r.find(number)
	if issue == nil {
		panic(fmt.Sprintf("githubtest: %s/%s has no issue %d", r.owner, r.name, number))
	}
	return issue
}

func (r *Repo) open(author, title, body string) *Issue {
	now := r.server.stamp()
	issue := &Issue{ID: r.server.nextID(), Number: len(r.issues) + 1, Author: author, Title: title, Body: body, CreatedAt: now, UpdatedAt: now}
	r.issues = append(r.issues, issue)
	return issue
}

// touch finds an issue that is about to change.
func (r *Repo) touch(number int) *Issue {
	issue := r.must(number)
	issue.UpdatedAt = r.server.stamp()
	return issue
}

// OpenIssue opens an issue. For the "labeled" hook that GitHub sends with each label, call [Repo.Label] too.
func (r *Repo) OpenIssue(author, title, body string, labels ...string) Hook {
	defer r.server.lock()()
	issue := r.open(author, title, body)
	for _, label := range labels {
		r.label(issue, author, label)
	}
	return r.issueHook(issue, "opened", author, nil)
}

// EditIssue replaces the title and body.
func (r *Repo) EditIssue(number int, by, title, body string) Hook {
	defer r.server.lock()()
	issue := r.touch(number)
	changes := object{"title": object{"from": issue.Title}, "body": object{"from": issue.Body}}
	if title != issue.Title {
		r.record(issue, "renamed", by, object{"rename": object{"from": issue.Title, "to": title}})
	}
	if body != issue.Body {
		edit := object{"editedAt": issue.UpdatedAt, "editor": object{"login": by, "__typename": "User"}}
		issue.edits = append([]object{edit}, issue.edits...)
	}
	issue.Title, issue.Body = title, body
	return r.issueHook(issue, "edited", by, object{"changes": changes})
}

// Assign adds an assignee.
func (r *Repo) Assign(number int, by, assignee string) Hook {
	defer r.server.lock()()
	issue := r.touch(number)
	issue.Assignees = append(issue.Assignees, assignee)
	r.record(issue, "assigned", by, object{"assignee": user(assignee)})
	return r.issueHook(issue, "assigned", by, object{"assignee": user(assignee)})
}

// CloseIssue closes an issue or pull request.
func (r *Repo) CloseIssue(number int, by string) Hook {
	defer r.server.lock()()
	return r.changeState(number, by, "closed", "completed")
}

// DropIssue closes an issue as not planned.
func (r *Repo) DropIssue(number int, by string) Hook {
	defer r.server.lock()()
	return r.changeState(number, by, "closed", "not_planned")
}

// ReopenIssue reopens one.
func (r *Repo) ReopenIssue(number int, by string) Hook {
	defer r.server.lock()()
	return r.changeState(number, by, "reopened", "reopened")
}

func (r *Repo) changeState(number int, by, action, reason string) Hook {
	issue := r.touch(number)
	issue.StateReason = reason
	if issue.Closed, issue.closedAt = action == "closed", (time.Time{}); issue.Closed {
		issue.closedAt = issue.UpdatedAt
	}
	r.record(issue, action, by, nil)
	return r.issueHook(issue, action, by, nil)
}

// DeleteIssue makes an issue answer 410.
func (r *Repo) DeleteIssue(number int) {
	defer r.server.lock()()
	r.must(number).deleted = true
}

// record adds to the issue's history.
func (r *Repo) record(issue *Issue, name, actor string, fields object) {
	entry := object{"id": r.server.nextID(), "event": name, "actor": user(actor), "created_at": r.server.stamp()}
	issue.events = append(issue.events, overlay(entry, fields))
}

func (i *Issue) state() string {
	if i.Closed {
		return "closed"
	}
	return "open"
}

func (r *Repo) issueURL(i *Issue) string {
	if i.Pull != nil {
		return fmt.Sprintf("%s/pull/%d", r.url(), i.Number)
	}
	return fmt.Sprintf("%s/issues/%d", r.url(), i.Number)
}

func (r *Repo) renderIssue(i *Issue) object {
	rendered := object{
		"id": i.ID, "number": i.Number, "title": i.Title, "body": orNull(i.Body), "user": user(i.Author), "state": i.state(),
		"labels": each(i.Labels, r.renderLabel), "assignees": each(i.Assignees, user), "assignee": nil,
		"comments": len(i.conversation()), "html_url": r.issueURL(i), "created_at": i.CreatedAt, "updated_at": i.UpdatedAt, "closed_at": orNull(i.closedAt),
	}
	if i.Pull != nil {
		rendered["pull_request"] = object{"html_url": r.issueURL(i)}
		return rendered
	}
	rendered["state_reason"] = orNull(i.StateReason)
	return overlay(rendered, r.renderRelations(i))
}

func (s *Server) getIssue(x *exchange) reply { return ok(x.repo.renderIssue(x.issue)) }

func (s *Server) listIssues(x *exchange) reply {
	query := x.URL.Query()
	since, _ := time.Parse(time.RFC3339, query.Get("since")) // absent is the zero time
	issues := slices.DeleteFunc(slices.Clone(x.repo.issues), func(i *Issue) bool {
		return i.deleted || !x.wantsState(i) || i.UpdatedAt.Before(since) ||
			query.Has("creator") && !strings.EqualFold(query.Get("creator"), i.Author)
	})
	if query.Get("direction") != "asc" {
		slices.Reverse(issues)
	}
	return ok(page(s, x, issues, x.repo.renderIssue))
}

func (x *exchange) wantsState(i *Issue) bool {
	state := x.URL.Query().Get("state")
	return state == "all" || state == i.state() || state == "" && !i.Closed
}

func (s *Server) createIssue(x *exchange) reply {
	var in struct{ Title, Body string }
	x.decode(&in)
	if strings.TrimSpace(in.Title) == "" || utf8.RuneCountInString(in.Title) > maxTitleChars || tooLong(in.Body) {
		return failedValidation(object{"code": "custom", "message": "title is blank or too long, or body is too long"})
	}
	return created(x.repo.renderIssue(x.repo.open(x.caller.login, in.Title, in.Body)))
}

func tooLong(body string) bool { return utf8.RuneCountInString(body) > github.MaxBodyChars }

func (s *Server) listEvents(x *exchange) reply {
	return ok(page(s, x, x.issue.events, func(entry object) object { return entry }))
}

func (s *Server) updateIssue(x *exchange) reply {
	var in struct {
		Body   *string
		State  string
		Reason string `json:"state_reason"`
	}
	x.decode(&in)
	if in.Body != nil {
		x.repo.touch(x.issue.Number).Body = *in.Body
	}
	if in.State == "closed" && !x.issue.Closed {
		x.repo.changeState(x.issue.Number, x.caller.login, "closed", cmp.Or(in.Reason, "completed"))
	}
	return ok(x.repo.renderIssue(x.issue))
}
