package githubtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

// A Comment is a comment, a review or an inline comment.
type Comment struct {
	ID                   int64
	Author, Body         string
	Edits                int
	Reactions            []string
	CreatedAt, UpdatedAt time.Time

	kind   event.CommentKind
	issue  *Issue
	review int64 // this and inline: of an inline comment
	inline Inline
}

// Inline is a comment on a line of a diff, to submit with a review.
type Inline struct {
	Path    string
	Line    int
	Body    string
	ReplyTo int64
}

// Comment adds a comment to an issue or pull request.
func (r *Repo) Comment(number int, author, body string) Hook {
	defer r.server.lock()()
	return r.commentHook(r.say(r.must(number), event.IssueComment, author, body), "created", author)
}

// EditComment replaces the text of a comment of any kind.
func (r *Repo) EditComment(id int64, by, body string) Hook {
	defer r.server.lock()()
	r.edit(r.comments[id], body)
	return r.commentHook(r.comments[id], "edited", by)
}

// DeleteComment removes a comment of any kind.
func (r *Repo) DeleteComment(id int64) {
	defer r.server.lock()()
	issue := r.comments[id].issue
	issue.thread = slices.DeleteFunc(issue.thread, func(c *Comment) bool { return c.ID == id })
	delete(r.comments, id)
}

// CommentByID returns a copy of a comment of any kind.
func (r *Repo) CommentByID(id int64) Comment {
	defer r.server.lock()()
	return *r.comments[id]
}

// Review submits a review. It returns the review's hook, and then one for each inline comment.
func (r *Repo) Review(number int, author, body string, inline ...Inline) []Hook {
	defer r.server.lock()()
	review := r.say(r.must(number), event.Review, author, body)
	hooks := []Hook{r.commentHook(review, "submitted", author)}
	for _, in := range inline {
		comment := r.say(review.issue, event.InlineComment, author, in.Body)
		comment.review, comment.inline = review.ID, in
		hooks = append(hooks, r.commentHook(comment, "created", author))
	}
	return hooks
}

func (r *Repo) say(issue *Issue, kind event.CommentKind, author, body string) *Comment {
	now := r.server.stamp()
	comment := &Comment{ID: r.server.nextID(), Author: author, Body: body, CreatedAt: now, UpdatedAt: now, kind: kind, issue: issue}
	issue.thread, issue.UpdatedAt, r.comments[comment.ID] = append(issue.thread, comment), now, comment
	return comment
}

func (r *Repo) edit(c *Comment, body string) {
	c.Body, c.UpdatedAt = body, r.server.stamp()
	c.Edits++
}

func (r *Repo) commentHook(c *Comment, action, sender string) Hook {
	name, key := event.IssueCommented, "comment"
	switch c.kind {
	case event.Review:
		name, key = event.ReviewSubmitted, "review"
	case event.InlineComment:
		name = event.ReviewCommented
	case event.IssueComment:
	}
	hook := r.threadHook(name, c.issue, action, sender, object{key: r.renderComment(c)})
	hook.ID = c.ID
	return hook
}

func (i *Issue) conversation() []*Comment { return i.of(event.IssueComment) }

func (i *Issue) of(kind event.CommentKind) []*Comment {
	return slices.DeleteFunc(slices.Clone(i.thread), func(c *Comment) bool { return c.kind != kind })
}

func (r *Repo) renderComment(c *Comment) object {
	link := func(anchor string) string { return fmt.Sprintf("%s#%s%d", r.issueURL(c.issue), anchor, c.ID) }
	rendered := object{"id": c.ID, "user": user(c.Author), "body": orNull(c.Body)}
	if c.kind == event.Review {
		return overlay(rendered, object{"html_url": link("pullrequestreview-"), "submitted_at": c.CreatedAt, "state": "commented"})
	}
	rendered["html_url"], rendered["created_at"], rendered["updated_at"] = link("issuecomment-"), c.CreatedAt, c.UpdatedAt
	if c.kind == event.InlineComment {
		return overlay(rendered, object{
			"html_url": link("discussion_r"), "pull_request_review_id": c.review, "in_reply_to_id": orNull(c.inline.ReplyTo),
			"path": c.inline.Path, "line": c.inline.Line, "original_line": c.inline.Line,
		})
	}
	return rendered
}

func (s *Server) listComments(x *exchange) reply {
	return ok(page(s, x, x.issue.conversation(), x.repo.renderComment))
}

func (s *Server) listReviews(x *exchange) reply {
	return ok(page(s, x, x.issue.of(event.Review), x.repo.renderComment))
}

func (s *Server) listInlineComments(x *exchange) reply {
	return ok(page(s, x, x.issue.of(event.InlineComment), x.repo.renderComment))
}

func (s *Server) createComment(x *exchange) reply {
	body, valid := x.commentBody()
	if !valid {
		return badCommentBody()
	}
	return created(x.repo.renderComment(x.repo.say(x.issue, event.IssueComment, x.caller.login, body)))
}

func (s *Server) updateComment(x *exchange) reply {
	comment := x.comment()
	body, valid := x.commentBody()
	switch {
	case comment == nil:
		return notFound()
	case !valid:
		return badCommentBody()
	}
	x.repo.edit(comment, body)
	return ok(x.repo.renderComment(comment))
}

func (x *exchange) commentBody() (body string, valid bool) {
	var in struct{ Body string }
	x.decode(&in)
	return in.Body, strings.TrimSpace(in.Body) != "" && !tooLong(in.Body)
}

func badCommentBody() reply {
	return failedValidation(object{"code": "custom", "message": "Body is blank or too long (maximum is 65536 characters)"})
}

// comment finds the comment that the path names, if it is of the kind that the path implies.
func (x *exchange) comment() *Comment {
	kind := event.IssueComment
	if strings.Contains(x.operation.route.Path, "/pulls/") {
		kind = event.InlineComment
	}
	if c := x.repo.comments[x.id("comment_id")]; c != nil && c.kind == kind {
		return c
	}
	return nil
}

func (s *Server) reactToIssue(x *exchange) reply { return x.react(&x.issue.Reactions) }

func (s *Server) reactToComment(x *exchange) reply {
	comment := x.comment()
	if comment == nil {
		return notFound()
	}
	return x.react(&comment.Reactions)
}

func (x *exchange) react(reactions *[]string) reply {
	var in struct{ Content string }
	x.decode(&in)
	if slices.Contains(*reactions, in.Content) {
		return ok(object{"content": in.Content})
	}
	*reactions = append(*reactions, in.Content)
	return created(object{"content": in.Content})
}
