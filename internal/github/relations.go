package github

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
)

// SubIssues lists an issue's children, in the order that people gave them. Where GitHub has no sub-issues, it gives [ErrNotFound].
func (r *Repository) SubIssues(ctx context.Context, parent int) ([]event.Issue, error) {
	return list(ctx, r.client, r.read(fmt.Sprintf("issues/%d/sub_issues", parent), nil), r.slimRelative)
}

// AddSubIssue makes one issue the child of another. It gives [ErrInvalid] if the child has a parent already.
func (r *Repository) AddSubIssue(ctx context.Context, parent int, child event.Issue) error {
	body := map[string]int64{"sub_issue_id": child.ID} // the id, not the number
	return r.write(ctx, creates, http.MethodPost, fmt.Sprintf("issues/%d/sub_issues", parent), body, nil)
}

// Parent reads the issue that another is a sub-issue of. It gives [ErrNotFound] if there is none, or if GitHub has no sub-issues.
func (r *Repository) Parent(ctx context.Context, number int) (event.Issue, error) {
	var parent relative
	if err := r.get(ctx, fmt.Sprintf("issues/%d/parent", number), &parent); err != nil {
		return event.Issue{}, err
	}
	return r.slimRelative(parent), nil
}

// Blockers lists the issues, open or closed, that an issue is blocked by. Where GitHub has no dependencies, it gives [ErrNotFound].
func (r *Repository) Blockers(ctx context.Context, number int) ([]event.Issue, error) {
	return list(ctx, r.client, r.read(fmt.Sprintf("issues/%d/dependencies/blocked_by", number), nil), r.slimRelative)
}

// Blocked lists the issues that an issue blocks. Where GitHub has no dependencies, it gives [ErrNotFound].
func (r *Repository) Blocked(ctx context.Context, number int) ([]event.Issue, error) {
	return list(ctx, r.client, r.read(fmt.Sprintf("issues/%d/dependencies/blocking", number), nil), r.slimRelative)
}

// AddBlocker records that an issue is blocked by another. It gives [ErrInvalid] if GitHub refuses the link.
func (r *Repository) AddBlocker(ctx context.Context, number int, blocker event.Issue) error {
	body := map[string]int64{"issue_id": blocker.ID}
	return r.write(ctx, creates, http.MethodPost, fmt.Sprintf("issues/%d/dependencies/blocked_by", number), body, nil)
}

// A relative is a sub-issue, parent or blocker, any of which may be in another repository.
type relative struct {
	event.WireIssue
	RepositoryURL string `json:"repository_url"`
}

func (r *Repository) slimRelative(w relative) event.Issue {
	issue := w.Slim()
	_, home, _ := strings.Cut(w.RepositoryURL, "/repos/")
	if !strings.EqualFold(home, r.repo.Owner+"/"+r.repo.Name) {
		issue.Elsewhere = home
	}
	return issue
}
