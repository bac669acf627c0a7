package github

import (
	"context"
	"crypto/sha1" // git names its objects by SHA-1
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	gogithub "github.com/google/go-github/v62/github"

	"github.com/scopefit/scopefit/internal/event"
)

const rawMedia = "application/vnd.github.raw+json" // the JSON form stops at 1 MB

type object struct {
	SHA string `json:"sha"`
}

// File reads a file at a branch or commit, or on the default branch if ref is empty.
// It gives [ErrTooLarge] as soon as the file turns out to have more than limit bytes.
func (r *Repository) File(ctx context.Context, path, ref string, limit int) ([]byte, error) {
	var data []byte
	k := r.read("contents/"+segments(path), nil)
	k.media, k.limit, k.reply = rawMedia, int64(limit), &data
	send := r.readOrMiss
	if ref != "" {
		k.query = url.Values{"ref": {ref}}
		send = r.client.send
	}
	err := send(ctx, k)
	return data, err
}

// FileOf reads a file on another repository's default branch, with this one's credentials.
func (r *Repository) FileOf(ctx context.Context, repo event.Repo, path string, limit int) ([]byte, error) {
	return r.client.Repository(r.installation, repo).File(ctx, path, "", limit)
}

// Folder lists the files directly in a folder of the default branch, up to GitHub's limit of 1,000.
func (r *Repository) Folder(ctx context.Context, path string) ([]Entry, error) {
	var listing Tree
	k := r.read("contents/"+segments(path), nil)
	k.reply = &listing.Entries
	err := r.client.send(ctx, k)
	if _, isFile := errors.AsType[*json.UnmarshalTypeError](err); isFile {
		return nil, &Error{Op: k.String(), Status: http.StatusNotFound, Message: "it is a file, not a folder"}
	}
	return slices.DeleteFunc(listing.Entries, func(e Entry) bool { return !e.IsFile() }), err
}

// Paths lists every file of the default branch, as far as GitHub will.
func (r *Repository) Paths(ctx context.Context) ([]string, error) {
	tree, err := r.Tree(ctx, "")
	return tree.Files(), err
}

// An Entry is a file or folder of a repository.
type Entry struct {
	Path string `json:"path"` // from the repository's top
	Type string `json:"type"`
	Mode string `json:"mode"`
	Size int64  `json:"size"`
	SHA  string `json:"sha"`
}

// IsFile reports whether the entry is a regular file: no folder, link or submodule.
func (e Entry) IsFile() bool { return e.Type == "file" || e.Type == "blob" && e.Mode != "120000" }

// A Tree lists everything in a commit.
type Tree struct {
	Entries   []Entry `json:"tree"`
	Truncated bool    `json:"truncated"` // GitHub stops at 100,000 entries or 7 MB
}

// Files lists the paths of the regular files.
func (t Tree) Files() []string {
	var paths []string
	for _, entry := range t.Entries {
		if entry.IsFile() {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// Tree lists a branch or commit, or the default branch if ref is empty. A repository without commits has an empty tree.
func (r *Repository) Tree(ctx context.Context, ref string) (Tree, error) {
	if ref == "" {
		var err error
		if ref, err = r.defaultBranch(ctx); err != nil {
			return Tree{}, err
		}
	}
	var tree Tree
	k := r.read("git/trees/"+segments(ref), url.Values{"recursive": {"1"}})
	k.reply = &tree
	if err := r.client.send(ctx, k); err != nil && !errors.Is(err, ErrConflict) {
		return Tree{}, err
	}
	return tree, nil
}

// A Change is a commit of one file.
type Change struct {
	Branch, Path, Message string
	Content               []byte
	Replaces              string // the [BlobSHA] of the content that was read, or empty for a new file
}

// BlobSHA is git's name for a file's content. Working it out from the bytes that were read,
// rather than asking again, leaves no gap for another writer.
func BlobSHA(content []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(content), content)))
}

// PutFile commits a file. It gives [ErrConflict] if the file is no longer what the change replaces,
// and [ErrNotFound] if there is no such branch.
func (r *Repository) PutFile(ctx context.Context, c Change) error {
	body := gogithub.RepositoryContentFileOptions{Message: &c.Message, Content: append([]byte{}, c.Content...), Branch: &c.Branch}
	if c.Replaces != "" {
		body.SHA = &c.Replaces
	}
	err := r.write(ctx, creates, http.MethodPut, "contents/"+segments(c.Path), body, nil)
	if c.Replaces == "" {
		return lostRace(err)
	}
	return err
}

// CreateOrphanBranch starts a branch that has no history and holds the one text file.
// It gives [ErrConflict] if the branch exists.
func (r *Repository) CreateOrphanBranch(ctx context.Context, c Change) error {
	var tree, commit object
	file := map[string]string{"path": c.Path, "mode": "100644", "type": "blob", "content": string(c.Content)}
	// Objects that no branch points to do no harm, so these two may be repeated.
	if err := r.write(ctx, sets, http.MethodPost, "git/trees", map[string][]map[string]string{"tree": {file}}, &tree); err != nil {
		return err
	}
	newCommit := map[string]string{"message": c.Message, "tree": tree.SHA}
	if err := r.write(ctx, sets, http.MethodPost, "git/commits", newCommit, &commit); err != nil {
		return err
	}
	newRef := map[string]string{"ref": "refs/heads/" + c.Branch, "sha": commit.SHA}
	return lostRace(r.write(ctx, creates, http.MethodPost, "git/refs", newRef, nil))
}

// lostRace adds [ErrConflict] to the 422 with which GitHub refuses to create what exists.
func lostRace(err error) error {
	if e, ok := errors.AsType[*Error](err); ok && errors.Is(e, ErrInvalid) {
		e.cause = ErrConflict
	}
	return err
}
