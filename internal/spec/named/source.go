package named

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/spec/pullcheck"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// OnGitHub is the [Source] of a request on an issue, or on the pull request with the given number.
func OnGitHub(gh pullcheck.Reader, repo string, pull int) Source {
	return &remote{gh: gh, repo: repo, pull: pull, blobs: map[[2]string]string{}}
}

type remote struct {
	gh    pullcheck.Reader
	repo  string
	pull  int
	head  string               // of the pull request, once read
	blobs map[[2]string]string // the SHA of each listed file, by ref and path
}

func (r *remote) Name() string { return r.repo }

func (r *remote) Paths(ctx context.Context, ref string) ([]string, error) {
	if ref == "" && r.pull > 0 {
		pull, err := r.gh.Pull(ctx, r.pull)
		if err != nil {
			return nil, err
		}
		r.head = pull.HeadSHA
	}
	tree, err := r.gh.Tree(ctx, cmp.Or(ref, r.head))
	for _, entry := range tree.Entries {
		r.blobs[[2]string{ref, entry.Path}] = entry.SHA
	}
	return tree.Files(), asMissing(err)
}

// Read shares its cache with the check of pull requests, so an issue that is edited costs no second read.
func (r *remote) Read(ctx context.Context, ref, path string, limit int) (string, error) {
	sha := r.blobs[[2]string{ref, path}]
	data, err := cache.Load(ctx, r.gh.Cache(), "blob "+sha, "", func() ([]byte, int, error) {
		data, err := r.gh.File(ctx, path, cmp.Or(ref, r.head), limit)
		if github.BlobSHA(data) != sha { // the branch has moved on
			return data, cache.Unkept, err
		}
		return data, cap(data), err
	})
	if err != nil {
		return "", asMissing(err)
	}
	content, _ := text.Decode(data) // the check of its pull request reports a bad encoding
	return content, nil
}

func (r *remote) Changed(ctx context.Context) (paths []string, _ error) {
	files, err := r.gh.PullFiles(ctx, r.pull)
	for _, file := range files {
		if file.Status != "removed" {
			paths = append(paths, file.Path)
		}
	}
	return paths, err
}

func asMissing(err error) error {
	if errors.Is(err, github.ErrNotFound) || errors.Is(err, github.ErrTooLarge) {
		return fs.ErrNotExist
	}
	return err
}

// A Checkout is the [Source] of a request that is sized on the command line. It has no name, so it follows no links.
type Checkout struct{ Dir string }

// Name is empty.
func (Checkout) Name() string { return "" }

// Paths lists the files that git does not ignore.
func (c Checkout) Paths(ctx context.Context, _ string) ([]string, error) {
	tree, err := workspace.List(ctx, c.Dir)
	return tree.Paths, err
}

// Read reads a file as it is on disk.
func (c Checkout) Read(_ context.Context, _, path string, limit int) (string, error) {
	content, err := workspace.ReadText(filepath.Join(c.Dir, path), limit)
	if errors.Is(err, text.ErrNotUTF8) {
		return content, nil
	}
	return content, err
}

// Changed is empty: a checkout is no pull request.
func (Checkout) Changed(context.Context) ([]string, error) { return nil, nil }
