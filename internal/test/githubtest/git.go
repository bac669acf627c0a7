package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/github"
)

// Files maps paths to contents. In a commit, the content [Deleted] removes the file.
type Files map[string]string

// Deleted is the content of a file that a commit removes.
const Deleted = "\x00deleted"

const (
	maxInlineBytes   = 1 << 20
	maxFolderEntries = 1000
	maxTreeEntries   = 100_000
)

type commit struct {
	files  Files
	parent string
	merged string // a merge's second parent
}

// SetFile commits one file to the default branch.
func (r *Repo) SetFile(path, content string) { r.Commit(DefaultBranch, Files{path: content}) }

// Commit commits files to a branch, which starts from the default one if it is new, and returns the commit's SHA.
func (r *Repo) Commit(branch string, files Files) string {
	defer r.server.lock()()
	return r.advance(branch, files)
}

// Files returns a copy of the files at a branch or commit, or nil if there is none such.
func (r *Repo) Files(ref string) Files {
	defer r.server.lock()()
	return maps.Clone(r.commits[r.resolve(ref)].files)
}

func (r *Repo) advance(branch string, files Files) string {
	parent := cmp.Or(r.branches[branch], r.branches[DefaultBranch])
	next := maps.Clone(r.commits[parent].files)
	maps.Copy(next, files)
	maps.DeleteFunc(next, func(_, content string) bool { return content == Deleted })
	r.branches[branch] = r.store(commit{files: next, parent: parent})
	for _, issue := range r.issues {
		if issue.Pull != nil && issue.Pull.branch() == branch {
			issue.Pull.HeadSHA = r.branches[branch]
		}
	}
	return r.branches[branch]
}

func (r *Repo) store(c commit) (sha string) {
	sha = r.newSHA()
	r.commits[sha] = c
	return sha
}

func (r *Repo) newSHA() string { return github.BlobSHA(fmt.Append(nil, r.server.nextID())) }

// resolve returns the commit that a branch or SHA names, or "".
func (r *Repo) resolve(ref string) string {
	if _, isSHA := r.commits[ref]; isSHA {
		return ref
	}
	return r.branches[strings.TrimPrefix(cmp.Or(ref, DefaultBranch), "refs/heads/")]
}

func (r *Repo) mergeBase(base, head string) string {
	ancestors := map[string]bool{"": true}
	for ; base != ""; base = r.commits[base].parent {
		ancestors[base] = true
	}
	for !ancestors[head] {
		if merged := r.commits[head].merged; merged != "" && ancestors[merged] {
			return merged
		}
		head = r.commits[head].parent
	}
	return head
}

// paths lists the files and the folders above them, in order.
func (f Files) paths() []string {
	all := map[string]bool{}
	for name := range f {
		for ; name != "." && !all[name]; name = path.Dir(name) {
			all[name] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// entry renders a path under the given names for a file's and a folder's type.
func (f Files) entry(name, fileType, folderType string) object {
	content, isFile := f[name]
	if !isFile {
		return object{"path": name, "type": folderType, "mode": "040000"}
	}
	return object{"path": name, "type": fileType, "mode": "100644", "size": len(content), "sha": github.BlobSHA([]byte(content))}
}

func (s *Server) getContent(x *exchange) reply {
	name, files := x.params["path"], x.repo.commits[x.repo.resolve(x.URL.Query().Get("ref"))].files
	switch content, isFile := files[name]; {
	case isFile && strings.Contains(x.Header.Get("Accept"), ".raw"):
		return ok([]byte(content))
	case isFile && len(content) > maxInlineBytes:
		return ok(overlay(files.entry(name, "file", "dir"), object{"content": "", "encoding": "none"}))
	case isFile:
		return ok(overlay(files.entry(name, "file", "dir"), object{"content": []byte(content), "encoding": "base64"}))
	}
	children := slices.DeleteFunc(files.paths(), func(child string) bool { return path.Dir(child) != name })
	if len(children) == 0 {
		return notFound()
	}
	return ok(each(children[:min(len(children), maxFolderEntries)], func(child string) object { return files.entry(child, "file", "dir") }))
}

func (s *Server) putContent(x *exchange) reply {
	var in struct {
		Branch, SHA string
		Content     []byte
	}
	x.decode(&in)
	name, branch := x.params["path"], cmp.Or(in.Branch, DefaultBranch)
	old, exists := x.repo.commits[x.repo.branches[branch]].files[name]
	switch {
	case x.repo.branches[branch] == "":
		return refuse(http.StatusNotFound, "Branch "+branch+" not found")
	case x.repo.settings.Ruleset:
		return refuse(http.StatusConflict, "Repository rule violations found")
	case exists && in.SHA == "":
		return invalid("Invalid request.\n\n\"sha\" wasn't supplied.")
	case exists && in.SHA != github.BlobSHA([]byte(old)):
		return refuse(http.StatusConflict, name+" does not match "+in.SHA)
	}
	body := object{"commit": object{"sha": x.repo.advance(branch, Files{name: string(in.Content)})}}
	if exists {
		return ok(body)
	}
	return created(body)
}

func (s *Server) compare(x *exchange) reply {
	base, head, _ := strings.Cut(x.params["basehead"], "...")
	sha := x.repo.mergeBase(x.repo.resolve(base), x.repo.resolve(head))
	if sha == "" {
		return notFound()
	}
	return ok(x.repo.renderComparison(sha, x.repo.resolve(head)))
}

func (s *Server) getTree(x *exchange) reply {
	sha := x.repo.resolve(strings.TrimPrefix(x.params["tree_sha"], "HEAD"))
	files := x.repo.commits[sha].files
	if files == nil {
		return notFound()
	}
	paths, limit := files.paths(), cmp.Or(s.options.TreeLimit, maxTreeEntries)
	if !x.URL.Query().Has("recursive") {
		paths = slices.DeleteFunc(paths, func(name string) bool { return strings.Contains(name, "/") })
	}
	entries := each(paths[:min(len(paths), limit)], func(name string) object { return files.entry(name, "blob", "tree") })
	return ok(object{"sha": sha, "tree": entries, "truncated": len(paths) > limit})
}

func (s *Server) createTree(x *exchange) reply {
	var in struct {
		Tree []struct{ Path, Content string }
	}
	x.decode(&in)
	sha, files := x.repo.newSHA(), Files{}
	for _, entry := range in.Tree {
		files[entry.Path] = entry.Content
	}
	x.repo.trees[sha] = files
	return created(object{"sha": sha})
}

func (s *Server) createCommit(x *exchange) reply {
	var in struct {
		Tree    string
		Parents [1]string
	}
	x.decode(&in)
	if x.repo.trees[in.Tree] == nil {
		return invalid("Tree SHA does not exist")
	}
	return created(object{"sha": x.repo.store(commit{files: x.repo.trees[in.Tree], parent: in.Parents[0]})})
}

func (s *Server) createRef(x *exchange) reply {
	var in struct{ Ref, SHA string }
	x.decode(&in)
	switch branch, isBranch := strings.CutPrefix(in.Ref, "refs/heads/"); {
	case !isBranch, x.repo.commits[in.SHA].files == nil:
		return invalid("Object does not exist")
	case x.repo.branches[branch] != "":
		return invalid("Reference already exists")
	case x.repo.settings.Ruleset:
		return invalid("Reference update failed")
	default:
		x.repo.branches[branch] = in.SHA
		return created(object{"ref": in.Ref, "object": object{"sha": in.SHA}})
	}
}
