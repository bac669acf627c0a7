package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/scopefit/scopefit/internal/event"
)

// Pull reads the code side of a pull request.
func (r *Repository) Pull(ctx context.Context, number int) (event.Pull, error) {
	var pull event.WirePull
	if err := r.get(ctx, fmt.Sprintf("pulls/%d", number), &pull); err != nil {
		return event.Pull{}, err
	}
	return pull.Slim(), nil
}

// PullsFrom lists the "open", the "closed" or "all" pull requests, newest first, from one branch of an owner's copy of the repository.
func (r *Repository) PullsFrom(ctx context.Context, owner, branch, state string) ([]event.Pull, error) {
	query := url.Values{"state": {state}, "head": {owner + ":" + branch}}
	return list(ctx, r.client, r.read("pulls", query), event.WirePull.Slim)
}

// Merged says of the latest closed pull requests from the repository's own
// branches, up to 1,000, whether each branch was merged.
func (r *Repository) Merged(ctx context.Context) (map[string]bool, error) {
	merged, pages := map[string]bool{}, 0
	err := eachPage(ctx, r.client, r.read("pulls", url.Values{"state": {"closed"}}), func(page []event.WirePull) bool {
		for _, wire := range page {
			if pull := wire.Slim(); !pull.Fork {
				merged[pull.HeadRef] = merged[pull.HeadRef] || pull.Merged
			}
		}
		pages++
		return pages < 10
	})
	return merged, err
}

// NewPull is a pull request to open.
type NewPull struct {
	Title, Body string
	Head, Base  string // branches
	Draft       bool
}

// CreatePull opens a pull request. It gives [ErrForbidden] where workflows may not open any, and
// [ErrInvalid] if one is open already, the branches do not differ, or the repository's plan has no drafts.
func (r *Repository) CreatePull(ctx context.Context, p NewPull) (event.Pull, error) {
	var pull event.WirePull
	body := gogithub.NewPullRequest{Title: &p.Title, Body: &p.Body, Head: &p.Head, Base: &p.Base, Draft: &p.Draft}
	if err := r.write(ctx, creates, http.MethodPost, "pulls", body, &pull); err != nil {
		return event.Pull{}, err
	}
	return pull.Slim(), nil
}

// MaxPullFiles is where GitHub ends the list of a pull request's files.
const MaxPullFiles = 3000

// A ChangedFile is one file of a pull request.
type ChangedFile struct {
	Path         string `json:"filename"`
	PreviousPath string `json:"previous_filename"` // of a renamed or copied file
	Status       string `json:"status"`            // added, removed, modified, renamed, copied, changed or unchanged
	SHA          string `json:"sha"`               // of the blob
	Additions    int    `json:"additions"`
	Deletions    int    `json:"deletions"`
	Patch        string `json:"patch"` // absent for a binary or a large change, and past MaxListText
}

// PullFiles lists the files that a pull request changes, up to [MaxPullFiles].
func (r *Repository) PullFiles(ctx context.Context, number int) ([]ChangedFile, error) {
	room := MaxListText
	listFiles := r.read(fmt.Sprintf("pulls/%d/files", number), nil)
	return stream(ctx, r.client, listFiles, func(files []ChangedFile, f ChangedFile) []ChangedFile {
		if len(f.Patch) > room {
			f.Patch = ""
		}
		room -= len(f.Patch)
		return append(files, f)
	})
}

// InlineComments lists the comments on a pull request's diff, oldest first.
func (r *Repository) InlineComments(ctx context.Context, number int) ([]event.Comment, error) {
	return r.comments(ctx, fmt.Sprintf("pulls/%d/comments", number), event.InlineComment)
}

// EditInlineComment replaces the text of a comment on a pull request's diff.
func (r *Repository) EditInlineComment(ctx context.Context, id int64, body string) error {
	return r.write(ctx, sets, http.MethodPatch, fmt.Sprintf("pulls/comments/%d", id), gogithub.PullRequestComment{Body: &body}, nil)
}

// MergeBase is the commit at which head left base, and so what a pull request's changes are relative to.
func (r *Repository) MergeBase(ctx context.Context, base, head string) (string, error) {
	var comparison struct {
		MergeBase object `json:"merge_base_commit"`
	}
	k := r.read("compare/"+segments(base)+"..."+segments(head), url.Values{"per_page": {"1"}})
	k.reply = &comparison
	err := r.client.send(ctx, k)
	return comparison.MergeBase.SHA, err
}
