package job

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// correctHeading puts right the comment that tag mode keeps, which knows only of the
// first attempt and is left as it stands if that one dies. Asked is the request's comment, if it has one.
func (res Result) correctHeading(ctx context.Context, gh *github.Repository, asked *event.Comment) error {
	var stale, heading string
	switch e := res.Run; {
	case res.Ticket.Dispatched || e == nil:
		return nil
	case e.Outcome == agent.Success && e.Attempt > 1:
		stale = `^\*\*Claude encountered an error[^*]*\*\*`
		heading = "**Claude finished in a second attempt**"
	case e.Outcome == agent.Incomplete:
		stale = `^Claude Code is working[….]+(\s*<img[^>]*>)?(\s*I'll analyze this and get back to you\.)?`
		heading = "**Claude did not finish**"
	default:
		return nil
	}
	list, edit := gh.Comments, gh.EditComment
	if asked != nil && asked.Kind == event.InlineComment {
		list, edit = gh.InlineComments, gh.EditInlineComment
	}
	self, err := gh.Self(ctx)
	if err != nil {
		return err
	}
	comments, err := list(ctx, res.Ticket.Ref.Number)
	pattern, runLink := regexp.MustCompile(stale), fmt.Sprintf("/actions/runs/%d)", res.Ticket.Run.ID)
	for _, c := range slices.Backward(comments) {
		if c.Author.Is(self.Login) && strings.Contains(c.Body, runLink) && pattern.MatchString(c.Body) {
			return edit(ctx, c.ID, pattern.ReplaceAllLiteralString(c.Body, heading))
		}
	}
	return err
}
