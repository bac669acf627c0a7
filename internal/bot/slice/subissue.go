package slice

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// GitHub is what splitting needs of a repository.
type GitHub interface {
	Finder
	CreateIssue(ctx context.Context, title, body string) (event.Issue, error)
	SubIssues(ctx context.Context, parent int) ([]event.Issue, error)
	AddSubIssue(ctx context.Context, parent int, child event.Issue) error
	AddBlocker(ctx context.Context, number int, blocker event.Issue) error
	Blockers(ctx context.Context, number int) ([]event.Issue, error)
	EditIssue(ctx context.Context, number int, body string) error
	Comments(ctx context.Context, number int) ([]event.Comment, error)
	CreateComment(ctx context.Context, number int, body string) (event.Comment, error)
}

// A Split is an issue with its sub-issues.
type Split struct {
	Parent   event.Issue // a new issue, if a pull request was split
	Children []event.Issue
	Caveat   text.Problem // why the children are not those that were proposed, if so

	pull int
}

// Numbers lists those of the children.
func (s Split) Numbers() (numbers []int) {
	for _, child := range s.Children {
		numbers = append(numbers, child.Number)
	}
	return numbers
}

// CreateIssues makes a sub-issue for each slice that has none, and links them. It keeps no state:
// each child carries a marker that names its parent and its place, so a second call, after a crash or a
// repeated command, finds what the first one made and adds the rest.
//
// If some children of another proposal are still open, they are returned and nothing is made:
// closing them is how people ask for a fresh split.
func CreateIssues(ctx context.Context, gh GitHub, on event.Issue, proposal []Slice, cfg config.Config) (Split, error) {
	ours, err := ourIssues(ctx, gh, on.CreatedAt)
	if err != nil {
		return Split{}, err
	}
	phrase := cfg.Trigger.Phrase
	split := Split{Parent: on, Children: make([]event.Issue, len(proposal))}
	if on.IsPull {
		split.pull = on.Number
		if split.Parent, err = parentForPull(ctx, gh, on, ours, phrase); err != nil {
			return Split{}, fmt.Errorf("creating the parent issue: %w", err)
		}
	}
	plan := fingerprint(proposal)
	var earlier []event.Issue
	for _, issue := range childrenAmong(ours, split.Parent.Number) {
		if m, _ := readMarker(issue.Body); m.plan == plan && m.part <= len(proposal) {
			if m.part == 1 && split.Children[0].Number != 0 {
				clear(split.Children) // that set was dropped, and made again
			}
			split.Children[m.part-1] = issue
		} else if !issue.Closed {
			earlier = append(earlier, issue)
		}
	}
	if len(earlier) > 0 {
		return Split{Parent: split.Parent, Children: earlier, Caveat: caveat(earlier[0], ours, proposal)}, nil
	}
	if !slices.ContainsFunc(split.Children, func(child event.Issue) bool { return !child.Dropped }) {
		clear(split.Children)
	}

	for i, s := range proposal {
		if split.Children[i].Number != 0 {
			continue
		}
		body := childBody(marker{split.Parent.Number, plan, i + 1, len(proposal)}, proposal, split, phrase)
		if split.Children[i], err = gh.CreateIssue(ctx, markdown.Inert(s.Title, phrase), body); err != nil {
			return Split{}, fmt.Errorf("creating sub-issue %d of %d: %w", i+1, len(proposal), err)
		}
	}
	if err = attach(ctx, gh, split.Parent.Number, split.Children); refused(err) {
		err = listInComment(ctx, gh, split.Parent.Number, plan, split.Children)
	}
	for i := 0; i < len(proposal) && err == nil; i++ {
		err = linkBlockers(ctx, gh, &split.Children[i], proposal[i], split.Children)
	}
	if err != nil {
		return Split{}, fmt.Errorf("linking the sub-issues: %w", err)
	}
	return split, nil
}

// caveat says what is amiss with the earlier split that a child belongs to.
func caveat(child event.Issue, ours []event.Issue, proposal []Slice) text.Problem {
	const remedy = "To split afresh, close these sub-issues and comment `/scopefit split`."
	first, _ := readMarker(child.Body)
	made := 0
	for _, issue := range childrenAmong(ours, first.parent) {
		if m, _ := readMarker(issue.Body); m.plan == first.plan {
			made++
		}
	}
	switch {
	case made < first.parts:
		return text.Problem{Cause: fmt.Sprintf("Only %d of its %d sub-issues exist.", made, first.parts), Remedy: remedy}
	case len(proposal) > 0:
		return text.Problem{Cause: "They are from an earlier split, which this one differs from.", Remedy: remedy}
	}
	return text.Problem{}
}

// parentForPull finds or opens the issue that stands in for a pull request, which cannot have sub-issues.
func parentForPull(ctx context.Context, gh GitHub, pull event.Issue, ours []event.Issue, phrase string) (event.Issue, error) {
	head := fmt.Sprintf("<!-- scopefit:parent pull=%d -->", pull.Number)
	for _, issue := range ours {
		if !issue.Closed && strings.Contains(issue.Body, head) {
			return issue, nil
		}
	}
	title := markdown.Inert(fmt.Sprintf("Build the spec of #%d: %s", pull.Number, shorten(pull.Title, maxItemsChars)), phrase)
	body := fmt.Sprintf("%s\nThe sub-issues are the chunks of the spec in #%d, and wait until that is merged.", head, pull.Number)
	return gh.CreateIssue(ctx, title, body)
}

// refused reports that GitHub has no such links, or will not make this one.
func refused(err error) bool {
	return errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrInvalid) || errors.Is(err, github.ErrForbidden)
}

func attach(ctx context.Context, gh GitHub, parent int, children []event.Issue) error {
	attached, err := gh.SubIssues(ctx, parent)
	for _, child := range children {
		if err == nil && !includes(attached, child) {
			err = gh.AddSubIssue(ctx, parent, child)
		}
	}
	return err
}

// linkBlockers moves a child's order from its text into GitHub's links. So the order is recorded
// at every moment, and a repeated split does not put back a link that a person has removed.
func linkBlockers(ctx context.Context, gh GitHub, child *event.Issue, s Slice, siblings []event.Issue) error {
	line := blockedBy(s, siblings)
	if line == "" || !strings.Contains(child.Body, line) {
		return nil
	}
	linked, err := gh.Blockers(ctx, child.Number)
	for _, part := range s.DependsOn {
		if err == nil && !includes(linked, siblings[part-1]) {
			err = gh.AddBlocker(ctx, child.Number, siblings[part-1])
		}
	}
	if err == nil {
		child.Body = strings.Replace(child.Body, line, "", 1)
		err = gh.EditIssue(ctx, child.Number, child.Body)
	}
	if refused(err) {
		return nil
	}
	return err
}

func includes(issues []event.Issue, wanted event.Issue) bool {
	return slices.ContainsFunc(issues, func(issue event.Issue) bool { return issue.ID == wanted.ID })
}

const listMarkerFormat = "<!-- scopefit:slices %s -->"

// listInComment stands in for sub-issues where GitHub has none or refuses more. GitHub ticks each box as its issue closes.
func listInComment(ctx context.Context, gh GitHub, parent int, plan string, children []event.Issue) error {
	if listed, err := listedSplits(ctx, gh, parent); err != nil || slices.Contains(listed, plan) {
		return err
	}
	lines := []string{fmt.Sprintf(listMarkerFormat, plan), "This issue is split into:", ""}
	for _, child := range children {
		lines = append(lines, fmt.Sprintf("- [ ] #%d", child.Number))
	}
	_, err := gh.CreateComment(ctx, parent, strings.Join(lines, "\n"))
	return err
}
