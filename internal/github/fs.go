package github

import (
	"context"
	"errors"
	"io/fs"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/github/cache"
)

// A FileReader reads the files of one repository, as [Repository] does.
type FileReader interface {
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	Folder(ctx context.Context, path string) ([]Entry, error)
}

// Contents serves a branch or commit as a file system; an empty ref is the default
// branch. A file is read when it is opened, up to limit bytes. It costs no call if
// ReadDir has shown that the copy in kept is current.
//
// ReadDir lists only files, always of the default branch, and must not run beside other calls.
func Contents(ctx context.Context, repo FileReader, ref string, limit int, kept cache.Cache) fs.FS {
	return contents{ctx, repo, ref, limit, kept, map[string]string{}}
}

type contents struct {
	ctx   context.Context
	repo  FileReader
	ref   string
	limit int
	kept  cache.Cache
	blobs map[string]string // the SHA of each listed file
}

func (c contents) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrNotExist
	}
	data, sha, found := cache.Find[[]byte](c.kept, "blob "+name)
	if !found || sha != c.blobs[name] {
		var err error
		if data, err = c.repo.File(c.ctx, name, c.ref, c.limit); err != nil {
			return nil, fileError(err)
		}
		cache.Keep(c.kept, "blob "+name, BlobSHA(data), data, len(data))
	}
	return fstest.MapFS{name: {Data: data}}.Open(name)
}

func (c contents) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := c.repo.Folder(c.ctx, name)
	if err != nil {
		return nil, fileError(err)
	}
	folder := fstest.MapFS{name: {Mode: fs.ModeDir}}
	for _, entry := range entries {
		folder[entry.Path] = &fstest.MapFile{}
		c.blobs[entry.Path] = entry.SHA
	}
	return folder.ReadDir(name)
}

func fileError(err error) error {
	if errors.Is(err, ErrNotFound) {
		return fs.ErrNotExist
	}
	return err
}
