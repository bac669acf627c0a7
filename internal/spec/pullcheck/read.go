package pullcheck

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
)

// A fetched is the outcome of reading one version of a file.
type fetched struct {
	doc          spec.Document
	problem, err error
}

// read fetches a version of a file once, although several features may ask whether it is their chunk.
func (a *assessor) read(ctx context.Context, path, commit string) (doc spec.Document, problem, err error) {
	if !spec.MayBeChunk(path) {
		return a.fetch(ctx, path, commit)
	}
	once, _ := a.chunkReads.LoadOrStore(commit+":"+path, sync.OnceValue(func() (f fetched) {
		f.doc, f.problem, f.err = a.fetch(ctx, path, commit)
		return f
	}))
	f := once.(func() fetched)()
	return f.doc, f.problem, f.err
}

// fetch tells a problem with the file, which its author can mend, from a failure
// to get it.
func (a *assessor) fetch(ctx context.Context, path, commit string) (doc spec.Document, problem, err error) {
	if a.bytes.Load() > maxTotalBytes {
		return doc, nil, errOverLimit
	}
	data, err := a.file(ctx, path, commit, spec.MaxBytes)
	switch {
	case errors.Is(err, github.ErrTooLarge):
		a.bytes.Add(spec.MaxBytes)
		return doc, text.TooLargeError{Limit: spec.MaxBytes}, nil
	case errors.Is(err, github.ErrNotFound):
		return doc, errors.New("GitHub has no such file at this commit; if it is a link, point it at a file"), nil
	case err != nil:
		return doc, nil, err
	}
	a.bytes.Add(int64(len(data)))
	content, problem := text.Decode(data)
	doc = spec.Document{Path: path, Text: content}
	return doc, cmp.Or(errors.Unwrap(doc.Validate()), problem), nil
}

// file fetches only what no earlier push has had. At the head it goes by the blob, and at the base by the commit.
func (a *assessor) file(ctx context.Context, path, commit string, limit int) ([]byte, error) {
	name, sha := commit+":"+path, ""
	if commit == a.pull.HeadSHA && a.blobs[path] != "" {
		name, sha = "blob "+a.blobs[path], a.blobs[path]
	}
	return cache.Load(ctx, a.gh.Cache(), name, "", func() ([]byte, int, error) {
		data, err := a.gh.File(ctx, path, commit, limit)
		if sha != "" && github.BlobSHA(data) != sha { // a link, which GitHub followed
			return data, cache.Unkept, err
		}
		return data, cap(data), err
	})
}
