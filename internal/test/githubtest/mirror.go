package githubtest

import (
	"cmp"
	"maps"
)

// Mirror moves a branch to a commit that was pushed to a real remote, so that both name it alike.
// An empty SHA deletes the branch.
func (r *Repo) Mirror(branch, sha string, files Files) {
	defer r.server.lock()()
	if sha == "" {
		delete(r.branches, branch)
		return
	}
	if _, known := r.commits[sha]; !known {
		r.commits[sha] = commit{files: maps.Clone(files), parent: cmp.Or(r.branches[branch], r.branches[DefaultBranch])}
	}
	r.branches[branch] = sha
	for _, issue := range r.issues {
		if issue.Pull != nil && !issue.Closed && issue.Pull.branch() == branch {
			issue.Pull.HeadSHA = sha
		}
	}
}

// MayPush reports whether a workflow's token has contents: write.
func (s *Server) MayPush(token string) bool {
	defer s.lock()()
	return s.tokens[token].permissions["contents"] == "write"
}
