package bot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/bot/plan"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// planner is what running a parent's sub-issues needs of GitHub.
type planner interface {
	Blockers(ctx context.Context, number int) ([]event.Issue, error)
	History(ctx context.Context, number int) ([]github.IssueChange, error)
	BodyEdits(ctx context.Context, number int) ([]github.IssueChange, error)
	PullsFrom(ctx context.Context, owner, branch, state string) ([]event.Pull, error)
	CloseIssue(ctx context.Context, number int) error
}

// mergeQueue closes the issues of the pull requests that it merges.
const mergeQueue = "github-merge-queue[bot]"

// planFacts reads the plan as GitHub shows it now.
// The edits of a sub-issue are read only once it is about to start, and for as long as it is paused.
func (h *handler) planFacts(ctx context.Context, r request.Request, parent event.Issue) (plan.Facts, error) {
	facts := plan.Facts{Asked: r.Asked, BudgetUSD: r.Given.BudgetUSD, Parallel: h.settings.Slices.Parallel}
	if !h.Memory.Durable() {
		facts.Parallel = 1 // jobs cannot share a budget safely
	}
	children, err := slice.Children(ctx, h.GitHub, parent)
	if err != nil {
		return facts, err
	}
	for _, child := range children {
		sub, err := h.readSubIssue(ctx, child, r.Asked.At)
		if err != nil {
			return facts, err
		}
		// A job keeps no list of the children that the comment found.
		sub.Added = child.CreatedAt.After(r.Asked.At) || r.Children != nil && !slices.Contains(r.Children, child.Number)
		facts.SubIssues = append(facts.SubIssues, sub)
	}
	for i, sub := range facts.SubIssues {
		if sub.Closed || sub.Elsewhere != "" {
			continue
		}
		if facts.SubIssues[i].Blockers, err = h.readBlockers(ctx, sub.Issue.Issue, facts.SubIssues, r.Asked.At); err != nil {
			return facts, err
		}
		if slices.ContainsFunc(r.Plan.Steps, func(s request.Step) bool { return s.Issue == sub.Name() && s.Stage == request.StepPaused }) {
			if err := h.lookForChanges(ctx, &facts.SubIssues[i], r.Asked.At); err != nil {
				return facts, err
			}
		}
	}
	facts.Removed, err = h.requestsOfRemoved(ctx, children)
	return facts, err
}

// requestsOfRemoved lists what the parent's plans asked of issues that are no longer its children.
func (h *handler) requestsOfRemoved(ctx context.Context, children []event.Issue) (requests []request.Request, err error) {
	seen := map[int]bool{}
	for _, child := range children {
		seen[child.Number] = seen[child.Number] || child.Elsewhere == ""
	}
	for _, earlier := range h.thread.Requests {
		for _, number := range earlier.Children {
			if seen[number] {
				continue
			}
			seen[number] = true
			thread, err := h.Memory.Thread(ctx, event.Ref{Repo: h.event.Repo, Number: number})
			if err != nil {
				return nil, err
			}
			requests = append(requests, thread.Requests...)
		}
	}
	return slices.DeleteFunc(requests, func(r request.Request) bool { return r.Part.Parent != h.event.Issue.Number }), nil
}

func (h *handler) readSubIssue(ctx context.Context, child event.Issue, since time.Time) (sub plan.SubIssue, err error) {
	sub.Issue.Issue = child
	if child.Elsewhere == "" {
		thread, err := h.Memory.Thread(ctx, event.Ref{Repo: h.event.Repo, Number: child.Number})
		if err != nil {
			return sub, err
		}
		sub.Requests = thread.Requests
		pulls, err := h.GitHub.PullsFrom(ctx, h.event.Repo.Owner, request.WorkBranch(child.Number), "all")
		if err != nil {
			return sub, err
		}
		if len(pulls) > 0 {
			sub.Pull = pulls[0] // the newest
		}
	}
	if !sub.Pull.Merged { // only write access can merge, whichever App does it
		sub.ClosedBy, err = h.outsiderWhoClosed(ctx, child, since)
	}
	return sub, err
}

// readBlockers joins GitHub's links and those in the issue's text.
func (h *handler) readBlockers(ctx context.Context, child event.Issue, siblings []plan.SubIssue, since time.Time) ([]plan.Issue, error) {
	issues, err := h.GitHub.Blockers(ctx, child.Number)
	if err != nil && !errors.Is(err, github.ErrNotFound) {
		return nil, err
	}
	link := slice.ReadLink(child.Body)
	for _, number := range append(link.After, link.Pull) {
		if len(issues) > plan.MaxBlockers {
			break // the plan pauses this sub-issue, whatever the rest are
		}
		linked := func(i event.Issue) bool { return i.Number == number && i.Elsewhere == "" }
		if number == 0 || number == child.Number || slices.ContainsFunc(issues, linked) {
			continue
		}
		issue, err := h.GitHub.Issue(ctx, number)
		if errors.Is(err, github.ErrNotFound) {
			issue = event.Issue{Number: number, Closed: true, Dropped: true}
		} else if err != nil {
			return nil, err
		}
		issues = append(issues, issue)
	}

	var blockers []plan.Issue
	for _, issue := range issues {
		blocker := plan.Issue{Issue: issue}
		var err error
		switch sibling := slices.IndexFunc(siblings, func(s plan.SubIssue) bool { return s.ID == issue.ID }); {
		case sibling >= 0:
			blocker = siblings[sibling].Issue
		case issue.IsPull && issue.Closed:
			var pull event.Pull
			pull, err = h.GitHub.Pull(ctx, issue.Number)
			blocker.Dropped = !pull.Merged
		default:
			blocker.ClosedBy, err = h.outsiderWhoClosed(ctx, issue, since)
		}
		if err != nil {
			return nil, err
		}
		blockers = append(blockers, blocker)
	}
	return blockers, nil
}

// countBlockers counts an issue's open blockers, with those that only its text names.
func (h *handler) countBlockers(ctx context.Context, issue event.Issue) (int, error) {
	if link := slice.ReadLink(issue.Body); link.Parent == 0 || len(link.After) == 0 && link.Pull == 0 {
		return issue.Blockers, nil
	}
	blockers, err := h.readBlockers(ctx, issue, nil, h.now())
	open := slices.DeleteFunc(blockers, func(blocker plan.Issue) bool { return blocker.Closed })
	return max(len(open), issue.Blockers), h.optional("the blockers", err)
}

// outsiderWhoClosed names whoever has closed an issue from a time on, unless they have write access.
func (h *handler) outsiderWhoClosed(ctx context.Context, issue event.Issue, since time.Time) (string, error) {
	switch {
	case !issue.Closed || issue.ClosedAt.Before(since):
		return "", nil
	case issue.Elsewhere != "":
		return "somebody there", nil
	}
	history, err := h.GitHub.History(ctx, issue.Number)
	if err != nil {
		return "", err
	}
	var closer event.User
	for _, change := range history {
		if change.Kind == github.Closed {
			closer = change.Actor
		}
	}
	return h.outsider(ctx, closer)
}

// lookForChanges notes what has been done to a sub-issue that the plan's comment cannot have meant.
func (h *handler) lookForChanges(ctx context.Context, sub *plan.SubIssue, since time.Time) error {
	history, err := h.GitHub.History(ctx, sub.Number)
	if err != nil {
		return err
	}
	edits, err := h.GitHub.BodyEdits(ctx, sub.Number)
	if err != nil {
		return err
	}
	for _, change := range history {
		sub.Added = sub.Added || change.Kind == github.ParentAdded && change.At.After(since)
		if change.Kind == github.Renamed {
			edits = append(edits, change)
		}
	}
	for _, edit := range edits {
		if edit.At.Before(since) {
			continue
		}
		if sub.EditedBy, err = h.outsider(ctx, edit.Actor); err != nil || sub.EditedBy != "" {
			return err
		}
	}
	return nil
}

// outsider names an account that is not ours and has no write access, and is "" for any other.
func (h *handler) outsider(ctx context.Context, user event.User) (string, error) {
	self, err := h.GitHub.Self(ctx)
	if err != nil || user.Is(self.Login) || user.Is(mergeQueue) {
		return "", err
	}
	if !user.IsNobody() {
		if writer, err := h.canWrite(ctx, user.Login); err != nil || writer {
			return "", err
		}
	}
	return cmp.Or(user.Login, "somebody"), nil
}

// delivered sums up the last few sub-issues that are done, for the prompt of the next.
func (h *handler) delivered(ctx context.Context, subs []plan.SubIssue) (all []request.Delivered, err error) {
	const mostIssues, mostFiles, longest = 8, 8, 100
	subs = slices.DeleteFunc(slices.Clone(subs), func(s plan.SubIssue) bool {
		return !s.Closed || s.Dropped || s.ClosedBy != "" || s.Elsewhere != ""
	})
	for _, sub := range subs[max(0, len(subs)-mostIssues):] {
		work := request.Delivered{SubIssue: request.SubIssue{Number: sub.Number, Title: text.Truncate(sub.Title, longest)}}
		if sub.Pull.Merged {
			work.Pull = sub.Pull.Number
			files, err := h.GitHub.PullFiles(ctx, work.Pull)
			if err := h.optional("the files of an earlier sub-issue", err); err != nil {
				return nil, err
			}
			for _, file := range files[:min(len(files), mostFiles)] {
				work.Files = append(work.Files, text.Truncate(file.Path, longest))
			}
		}
		all = append(all, work)
	}
	return all, nil
}
