package job

import (
	"context"
	"slices"

	"github.com/scopefit/scopefit/internal/github"
)

// lastReviewed is the head that the latest real review read, if `git diff` from there shows only what the
// pull request has gained since. After a rebase or a merge it would show the base's changes too.
func (c *capper) lastReviewed(ctx context.Context, rounds []round) string {
	reviewed := ""
	for _, r := range rounds {
		if r.reviewed && r.head != "" {
			reviewed = r.head
		}
	}
	head := c.Event.Pull.HeadSHA
	if reviewed == "" || reviewed == head {
		return reviewed
	}
	commits := c.commits
	if commits == nil {
		comparison, err := c.gh.Compare(ctx, reviewed, head)
		if err != nil { // most workflows do not use since, so it is not worth a warning
			c.Log.Info("The output since is empty", "error", err)
		}
		commits = comparison.Commits
	}
	if !followsWithoutMerge(head, reviewed, commits) {
		return ""
	}
	return reviewed
}

// followsWithoutMerge reports whether commits with one parent each lead from head back to ancestor.
func followsWithoutMerge(head, ancestor string, commits []github.Commit) bool {
	for range commits {
		i := slices.IndexFunc(commits, func(commit github.Commit) bool { return commit.SHA == head })
		if i < 0 || len(commits[i].Parents) != 1 {
			return false
		}
		if head = commits[i].Parents[0].SHA; head == ancestor {
			return true
		}
	}
	return false
}
