package githubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/github"
)

// ForkOwner owns the fork that pull requests come from.
const ForkOwner = "forker"

// A Pull is the code side of a pull request.
type Pull struct {
	Head, Base  string // branches
	HeadSHA     string
	Fork, Draft bool
	Merged      bool
}

// NewPull is a pull request for a person to open.
type NewPull struct {
	Author, Title, Body string
	Head                string // default "feature-NUMBER"
	Fork, Draft         bool
	Files               Files // committed on top of the head branch, or of the default branch
}

// OpenPull opens a pull request against the default branch.
func (r *Repo) OpenPull(p NewPull) Hook {
	defer r.server.lock()()
	issue := r.open(p.Author, cmp.Or(p.Title, "Change some files"), p.Body)
	issue.Pull = &Pull{Head: cmp.Or(p.Head, fmt.Sprintf("feature-%d", issue.Number)), Base: DefaultBranch, Fork: p.Fork, Draft: p.Draft}
	r.advance(issue.Pull.branch(), p.Files)
	return r.issueHook(issue, "opened", p.Author, nil)
}

// Push commits to a pull request's head.
func (r *Repo) Push(number int, by string, files Files) Hook {
	defer r.server.lock()()
	issue := r.touch(number)
	before := issue.Pull.HeadSHA
	after := r.advance(issue.Pull.branch(), files)
	r.pushers[after], r.pushes = by, append(r.pushes, push{issue.Pull.branch(), before, issue.UpdatedAt})
	return r.issueHook(issue, "synchronize", by, object{"before": before, "after": after})
}

// Merge closes a pull request as merged. The base branch stays as it is.
func (r *Repo) Merge(number int) Hook {
	defer r.server.lock()()
	issue := r.touch(number)
	issue.Closed, issue.Pull.Merged = true, true
	return r.issueHook(issue, "closed", r.owner, nil)
}

// branch is the head's key among the repository's branches. No real branch has a colon in its name.
func (p *Pull) branch() string {
	if p.Fork {
		return ForkOwner + ":" + p.Head
	}
	return p.Head
}

func (r *Repo) renderPull(i *Issue) object {
	p, headRepo := i.Pull, r.render()
	if p.Fork {
		headRepo = overlay(headRepo, object{"id": -r.id, "owner": user(ForkOwner), "full_name": ForkOwner + "/" + r.name, "fork": true})
	}
	rendered := overlay(r.renderIssue(i), object{
		"draft": p.Draft,
		"head":  object{"ref": p.Head, "sha": p.HeadSHA, "repo": headRepo},
		"base":  object{"ref": p.Base, "sha": r.branches[p.Base], "repo": r.render()},
	})
	if p.Merged {
		rendered["merged_at"] = rendered["updated_at"]
	}
	delete(rendered, "pull_request")
	return rendered
}

// renderWholePull adds what GitHub leaves out of lists and of events about reviews.
func (r *Repo) renderWholePull(i *Issue) object {
	return overlay(r.renderPull(i), object{"changed_files": len(r.changes(i.Pull))})
}

func (r *Repo) changes(p *Pull) []change {
	return diff(r.commits[r.mergeBase(r.branches[p.Base], p.HeadSHA)].files, r.commits[p.HeadSHA].files)
}

func (s *Server) getPull(x *exchange) reply { return ok(x.repo.renderWholePull(x.issue)) }

func (s *Server) listPulls(x *exchange) reply {
	head := strings.TrimPrefix(x.URL.Query().Get("head"), x.repo.owner+":")
	pulls := slices.DeleteFunc(slices.Clone(x.repo.issues), func(i *Issue) bool {
		return i.Pull == nil || !x.wantsState(i) || head != "" && head != i.Pull.branch()
	})
	slices.Reverse(pulls)
	return ok(page(s, x, pulls, x.repo.renderPull))
}

func (s *Server) createPull(x *exchange) reply {
	var in struct {
		Title, Body, Head, Base string
		Draft                   bool
	}
	x.decode(&in)
	r := x.repo
	head := strings.TrimPrefix(in.Head, r.owner+":")
	custom := func(message string) reply { return failedValidation(object{"code": "custom", "message": message}) }
	switch {
	case r.settings.NoPullsByActions && x.caller.login == github.ActionsLogin:
		return refuse(http.StatusForbidden, "GitHub Actions is not permitted to create or approve pull requests.")
	case r.settings.NoDrafts && in.Draft:
		return invalid("Draft pull requests are not supported in this repository.")
	case r.branches[in.Base] == "":
		return failedValidation(object{"field": "base", "code": "invalid"})
	case r.branches[head] == "" && !r.settings.ExternalGit:
		return failedValidation(object{"field": "head", "code": "invalid"})
	case r.branches[head] == r.branches[in.Base]:
		return custom("No commits between " + in.Base + " and " + head)
	case slices.ContainsFunc(r.issues, func(i *Issue) bool { return i.Pull != nil && !i.Closed && i.Pull.branch() == head }):
		return custom("A pull request already exists for " + r.owner + ":" + head + ".")
	case strings.TrimSpace(in.Title) == "", tooLong(in.Body):
		return custom("title is blank or body is too long")
	}
	issue := r.open(x.caller.login, in.Title, in.Body)
	issue.Pull = &Pull{Head: head, Base: in.Base, HeadSHA: r.branches[head], Draft: in.Draft}
	return created(r.renderWholePull(issue))
}

func (s *Server) listPullFiles(x *exchange) reply {
	changes := x.repo.changes(x.issue.Pull)
	return ok(page(s, x, changes[:min(len(changes), github.MaxPullFiles)], change.render))
}

// A change is one file's part in a diff.
type change struct{ path, previousPath, status, before, after string }

// diff compares two commits. A file that moved with its content untouched counts as renamed.
func diff(before, after Files) []change {
	gone := map[string]string{} // content to path
	var changes []change
	for path, content := range before {
		if _, kept := after[path]; !kept {
			gone[content] = max(gone[content], path)
		}
	}
	moved := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(after)) {
		old, existed := before[path]
		switch content, from := after[path], gone[after[path]]; {
		case existed && old == content:
		case existed:
			changes = append(changes, change{path: path, status: "modified", before: old, after: content})
		case from != "" && !moved[from]:
			moved[from] = true
			changes = append(changes, change{path: path, previousPath: from, status: "renamed", before: content, after: content})
		default:
			changes = append(changes, change{path: path, status: "added", after: content})
		}
	}
	for path, content := range before {
		if _, kept := after[path]; !kept && !moved[path] {
			changes = append(changes, change{path: path, status: "removed", before: content})
		}
	}
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.path, b.path) })
	return changes
}

// render gives a patch that is correct but not minimal: it replaces the whole file.
func (c change) render() object {
	rendered := object{"filename": c.path, "status": c.status, "sha": github.BlobSHA([]byte(cmp.Or(c.after, c.before)))}
	if c.status == "renamed" {
		rendered["previous_filename"] = c.previousPath
		return rendered
	}
	removed, added := slices.Collect(strings.Lines(c.before)), slices.Collect(strings.Lines(c.after))
	var patch strings.Builder
	fmt.Fprintf(&patch, "@@ -1,%d +1,%d @@", len(removed), len(added))
	for _, line := range removed {
		patch.WriteString("\n-" + strings.TrimSuffix(line, "\n"))
	}
	for _, line := range added {
		patch.WriteString("\n+" + strings.TrimSuffix(line, "\n"))
	}
	rendered["additions"], rendered["deletions"] = len(added), len(removed)
	if patch.Len() <= maxPatchBytes {
		rendered["patch"] = patch.String()
	}
	return rendered
}

// maxPatchBytes stands for the size at which GitHub leaves a file's patch out.
const maxPatchBytes = 64 << 10
