package github

import (
	"context"
	"net/url"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

// A Comparison is what one commit has and another lacks.
type Comparison struct {
	Commits []Commit      `json:"commits"` // at most 250
	Total   int           `json:"total_commits"`
	Files   []ChangedFile `json:"files"` // at most 300
}

// Whole reports whether GitHub has left no commit and no file out.
func (c Comparison) Whole() bool { return c.Total == len(c.Commits) && len(c.Files) < 300 }

// A Commit names the accounts that its addresses belong to. One that GitHub does not know is zero.
type Commit struct {
	SHA       string     `json:"sha"`
	Author    event.User `json:"author"`
	Committer event.User `json:"committer"`
	Parents   []Commit   `json:"parents"` // with only their SHA
}

// Compare lists what head has changed since it left base.
func (r *Repository) Compare(ctx context.Context, base, head string) (Comparison, error) {
	var c Comparison
	err := r.get(ctx, "compare/"+segments(base)+"..."+segments(head), &c)
	return c, err
}

// HeadAt is the commit at which a pull request's head stood at a time. It goes by GitHub's
// record of pushes, since a commit's own dates are whatever its author likes.
func (r *Repository) HeadAt(ctx context.Context, pull event.Pull, at time.Time) (string, error) {
	type push struct {
		Before string    `json:"before"`
		At     time.Time `json:"timestamp"`
	}
	head, source := pull.HeadSHA, r.repo
	source.Owner, source.Name, _ = strings.Cut(pull.HeadRepo, "/")
	list := r.client.Repository(r.installation, source).read("activity", url.Values{"ref": {"refs/heads/" + pull.HeadRef}})
	err := eachPage(ctx, r.client, list, func(newestFirst []push) bool {
		for _, push := range newestFirst {
			if !push.At.After(at) {
				return false
			}
			head = push.Before
		}
		return true
	})
	return head, err
}
