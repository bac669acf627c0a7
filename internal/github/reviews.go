package github

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

// Reviews lists a pull request's reviews, oldest first, each with the time of its last edit.
func (r *Repository) Reviews(ctx context.Context, number int) ([]event.Comment, error) {
	reviews, err := r.comments(ctx, fmt.Sprintf("pulls/%d/reviews", number), event.Review)
	if err != nil || !slices.ContainsFunc(reviews, func(c event.Comment) bool { return c.Body != "" }) {
		return reviews, err
	}
	// Asking after the text was read leaves no gap for an edit.
	edits, err := r.reviewEdits(ctx, number)
	if err != nil {
		return nil, err
	}
	for i, review := range reviews {
		if edited := edits[review.ID]; edited.After(review.UpdatedAt) {
			reviews[i].UpdatedAt = edited
		}
	}
	return reviews, nil
}

const reviewEditsQuery = `query ReviewEdits($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviews(first: 100, after: $after) { nodes { databaseId lastEditedAt } pageInfo { hasNextPage endCursor } } } } }`

// reviewEdits says when each review was last edited, which only GraphQL tells.
func (r *Repository) reviewEdits(ctx context.Context, number int) (map[int64]time.Time, error) {
	type reviews struct {
		Nodes []struct {
			DatabaseID   int64
			LastEditedAt time.Time
		}
		PageInfo struct {
			HasNextPage bool
			EndCursor   string
		}
	}
	type data struct {
		Repository struct{ PullRequest struct{ Reviews reviews } }
	}
	variables := map[string]any{"number": number}

	edits := map[int64]time.Time{}
	for range MaxPages {
		reply, err := graphQL[data](ctx, r, reviewEditsQuery, variables)
		if err != nil {
			return nil, err
		}
		page := reply.Repository.PullRequest.Reviews
		for _, review := range page.Nodes {
			edits[review.DatabaseID] = review.LastEditedAt
		}
		variables["after"] = page.PageInfo.EndCursor
		if !page.PageInfo.HasNextPage {
			break
		}
	}
	return edits, nil
}
