package pullcheck

import (
	"context"
	"fmt"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// readSubIssues gives the sub-issues that the pull request's specs were split into, as chunks.
// A token that may not read issues finds none.
func readSubIssues(ctx context.Context, gh GitHub, number int) (chunks []spec.Document, _ error) {
	pull, err := gh.Issue(ctx, number)
	if err != nil {
		return nil, onlyRetryable(err)
	}
	issues, err := slice.OfPull(ctx, gh, pull)
	for _, issue := range issues {
		chunks = append(chunks, spec.Document{Path: fmt.Sprintf("#%d", issue.Number), Text: markdown.Restore(issue.Body)})
	}
	return chunks, onlyRetryable(err)
}
