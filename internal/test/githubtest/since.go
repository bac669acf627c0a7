package githubtest

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// renderComparison lists what head has since its ancestor base. A commit that nobody pushed is a workflow's.
func (r *Repo) renderComparison(base, head string) object {
	commits := []object{}
	for sha := head; sha != "" && r.mergeBase(base, sha) != sha; sha = r.commits[sha].parent {
		by := user(cmp.Or(r.pushers[sha], github.ActionsLogin))
		parents := []object{{"sha": r.commits[sha].parent}}
		if merged := r.commits[sha].merged; merged != "" {
			parents = append(parents, object{"sha": merged})
		}
		commits = append(commits, object{"sha": sha, "author": by, "committer": by, "parents": parents})
	}
	return object{
		"merge_base_commit": object{"sha": base}, "total_commits": len(commits), "commits": commits,
		"files": each(diff(r.commits[base].files, r.commits[head].files), change.render),
	}
}

// UpdateBranch merges the default branch into a pull request that changes none of the same files.
func (r *Repo) UpdateBranch(number int, by string) Hook {
	unlock := r.server.lock()
	base := r.branches[DefaultBranch]
	before := r.commits[r.mergeBase(base, r.must(number).Pull.HeadSHA)].files
	gained := maps.Clone(r.commits[base].files)
	maps.DeleteFunc(gained, func(name, content string) bool { return before[name] == content })
	unlock()

	hook := r.Push(number, by, gained)
	defer r.server.lock()()
	head := r.must(number).Pull.HeadSHA
	merge := r.commits[head]
	merge.merged = base
	r.commits[head] = merge
	return hook
}

type push struct {
	branch, before string
	at             time.Time
}

// listActivity serves a fork's pushes too, though a fork is only some branches of its parent here.
func (s *Server) listActivity(x *exchange) reply {
	branch := strings.TrimPrefix(x.URL.Query().Get("ref"), "refs/heads/")
	var pushes []push
	for _, r := range s.repos {
		for _, p := range slices.Backward(r.pushes) {
			own, forked := x.params["owner"] == r.owner && p.branch == branch, p.branch == x.params["owner"]+":"+branch
			if r.name == x.params["repo"] && (own || forked) {
				pushes = append(pushes, p)
			}
		}
	}
	return ok(page(s, x, pushes, func(p push) object { return object{"before": p.before, "timestamp": p.at} }))
}

// graphQL serves the queries for the edits of reviews and issues, and takes any other to ask for the viewer.
func (s *Server) graphQL(x *exchange) reply {
	var in struct {
		Query     string
		Variables struct {
			Owner, Name, After string
			Number             int
		}
	}
	x.decode(&in)
	if !strings.HasPrefix(in.Query, "query ") {
		return s.getViewer(x)
	}
	repo := s.repos[strings.ToLower(in.Variables.Owner+"/"+in.Variables.Name)]
	if repo == nil {
		return ok(object{"errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to a Repository"}}})
	}
	if strings.HasPrefix(in.Query, "query BodyEdits") {
		edits := object{"nodes": repo.must(in.Variables.Number).edits}
		return ok(object{"data": object{"repository": object{"issue": object{"userContentEdits": edits}}}})
	}
	reviews := repo.must(in.Variables.Number).of(event.Review)
	start, _ := strconv.Atoi(in.Variables.After) // absent is 0
	end := min(start+cmp.Or(s.options.PageSize, 100), len(reviews))
	nodes := each(reviews[start:end], func(c *Comment) object {
		if c.Edits == 0 {
			return object{"databaseId": c.ID, "lastEditedAt": nil}
		}
		return object{"databaseId": c.ID, "lastEditedAt": c.UpdatedAt}
	})
	list := object{"nodes": nodes, "pageInfo": object{"hasNextPage": end < len(reviews), "endCursor": strconv.Itoa(end)}}
	return ok(object{"data": object{"repository": object{"pullRequest": object{"reviews": list}}}})
}
