package github_test

import (
	"context"
	"errors"
	"io/fs"
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
)

// A oneFile is a repository that holds dir/a.yml.
type oneFile struct {
	content string
	reads   int
}

func (r *oneFile) File(_ context.Context, path, _ string, _ int) ([]byte, error) {
	r.reads++
	if path != "dir/a.yml" {
		return nil, github.ErrNotFound
	}
	return []byte(r.content), nil
}

func (r *oneFile) Folder(context.Context, string) ([]github.Entry, error) {
	return []github.Entry{{Path: "dir/a.yml", SHA: github.BlobSHA([]byte(r.content))}}, nil
}

func TestContentsReadsAListedFileOnlyWhenItHasChanged(t *testing.T) {
	repo := &oneFile{}
	kept := cache.New(1 << 20)
	for _, round := range []struct {
		content string
		reads   int
	}{{"one", 1}, {"one", 1}, {"two", 2}} {
		repo.content = round.content
		files := github.Contents(t.Context(), repo, "", 100, kept)
		if entries, err := fs.ReadDir(files, "dir"); err != nil || len(entries) != 1 || entries[0].Name() != "a.yml" {
			t.Fatalf("listed %v, %v", entries, err)
		}
		if got, err := fs.ReadFile(files, "dir/a.yml"); string(got) != round.content || repo.reads != round.reads {
			t.Errorf("got %q, %v after %d reads; want %+v", got, err, repo.reads, round)
		}
	}
	if _, err := github.Contents(t.Context(), repo, "", 100, kept).Open("b.yml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}
