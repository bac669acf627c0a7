package specfiles

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// ChunksNear reads the chunks in a feature's [spec.FileSet.ChunkFolders]. Its paths start at top,
// or at the working directory if that is "". A chunk that cannot be read is left out, so the
// check reports its work as missing, and the reason is among the unread.
func ChunksNear(top string, set spec.FileSet) (chunks []spec.Document, unread []error) {
	if slices.Contains(set.Paths, "-") {
		return nil, nil
	}
	for _, folder := range set.ChunkFolders() {
		entries, _ := os.ReadDir(filepath.Join(top, folder))
		for _, entry := range entries {
			name := path.Join(folder, entry.Name())
			if !spec.MayBeChunk(name) || slices.Contains(set.Paths, name) {
				continue
			}
			if doc, err := read(top, name); err != nil {
				unread = append(unread, err)
			} else if doc.IsChunk() {
				chunks = append(chunks, doc)
			}
		}
	}
	return chunks, unread
}

// WithChunksNear adds the chunks near a feature to some others.
func WithChunksNear(set spec.FileSet, others []spec.Document) (near []spec.Document, unread []error) {
	near, unread = ChunksNear("", set)
	for _, other := range others {
		if !slices.ContainsFunc(near, func(doc spec.Document) bool { return doc.Path == other.Path }) {
			near = append(near, other)
		}
	}
	return near, unread
}

// ChunksLast takes out the companions that stand alone, and moves the chunks to the end,
// so that each feature can claim its own first. It also returns those chunks.
func ChunksLast(sets []spec.FileSet) (ordered []spec.FileSet, chunks []spec.Document) {
	var last []spec.FileSet
	for _, set := range sets {
		var doc spec.Document
		if len(set.Paths) == 1 && spec.MayBeChunkOrCompanion(set.Paths[0]) {
			doc, _ = Read("", set.Paths[0])
		}
		switch {
		case doc.IsChunk():
			last = append(last, set)
			chunks = append(chunks, doc)
		case !doc.IsCompanion():
			ordered = append(ordered, set)
		}
	}
	return append(ordered, last...), chunks
}

// Read returns a document, if it can be checked.
func Read(top, name string) (spec.Document, bool) {
	doc, err := read(top, name)
	return doc, err == nil
}

func read(top, name string) (spec.Document, error) {
	content, err := text.Lossy(workspace.ReadText(filepath.Join(top, name), spec.MaxBytes))
	doc := spec.Document{Path: name, Text: content}
	return doc, cmp.Or(err, doc.Validate())
}
