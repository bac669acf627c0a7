package githubtest

import (
	"fmt"
	"slices"
)

const (
	maxSubIssues = 100
	maxBlockers  = 50
)

// SetSubIssues gives a parent these children, in this order, as a person does by adding, removing and dragging them.
func (r *Repo) SetSubIssues(parent int, children ...int) {
	defer r.server.lock()()
	issue := r.touch(parent)
	for _, former := range issue.SubIssues {
		r.must(former).Parent = 0
	}
	for _, child := range children {
		if !slices.Contains(issue.SubIssues, child) {
			r.record(r.must(child), "parent_issue_added", r.owner, nil)
		}
		r.must(child).Parent = parent
	}
	issue.SubIssues = slices.Clone(children)
}

// SetBlockers makes an issue blocked by these and no others.
func (r *Repo) SetBlockers(number int, blockers ...int) {
	defer r.server.lock()()
	r.touch(number).BlockedBy = slices.Clone(blockers)
}

func (s *Server) hasDependencies() bool { return !s.options.GHES && !s.options.NoDependencies }

func (r *Repo) renderRelations(i *Issue) object {
	address := fmt.Sprintf("%s/repos/%s/%s", r.server.URL, r.owner, r.name)
	fields := object{
		"repository_url":     address,
		"sub_issues_summary": object{"total": len(i.SubIssues), "completed": len(i.SubIssues) - r.countOpen(i.SubIssues)},
	}
	if i.Parent != 0 {
		fields["parent_issue_url"] = fmt.Sprintf("%s/issues/%d", address, i.Parent)
	}
	if r.server.hasDependencies() {
		fields["issue_dependencies_summary"] = object{"blocked_by": r.countOpen(i.BlockedBy), "total_blocked_by": len(i.BlockedBy)}
	}
	return fields
}

func (r *Repo) countOpen(numbers []int) int {
	return len(slices.DeleteFunc(slices.Clone(numbers), func(number int) bool { return r.must(number).Closed }))
}

func (r *Repo) byID(id int64) *Issue {
	if index := slices.IndexFunc(r.issues, func(i *Issue) bool { return i.ID == id }); index >= 0 {
		return r.issues[index]
	}
	return nil
}

func (s *Server) listRelatives(x *exchange, numbers []int) reply {
	numbers = slices.DeleteFunc(slices.Clone(numbers), func(number int) bool { return x.repo.must(number).deleted })
	return ok(page(s, x, numbers, func(number int) object { return x.repo.renderIssue(x.repo.must(number)) }))
}

func (s *Server) listSubIssues(x *exchange) reply {
	if s.options.GHES {
		return notFound()
	}
	return s.listRelatives(x, x.issue.SubIssues)
}

func (s *Server) addSubIssue(x *exchange) reply {
	var in struct {
		ID int64 `json:"sub_issue_id"`
	}
	x.decode(&in)
	child := x.repo.byID(in.ID)
	if s.options.GHES || child == nil {
		return notFound()
	}
	if child.Parent != 0 || child == x.issue || x.issue.Pull != nil || len(x.issue.SubIssues) == maxSubIssues {
		return invalid("An error occurred while adding the sub-issue to the parent issue.")
	}
	child.Parent = x.issue.Number
	x.issue.SubIssues = append(x.issue.SubIssues, child.Number)
	return created(x.repo.renderIssue(x.issue))
}

func (s *Server) getParent(x *exchange) reply {
	if s.options.GHES || x.issue.Parent == 0 {
		return notFound()
	}
	return ok(x.repo.renderIssue(x.repo.must(x.issue.Parent)))
}

func (s *Server) listBlockers(x *exchange) reply {
	if !s.hasDependencies() {
		return notFound()
	}
	return s.listRelatives(x, x.issue.BlockedBy)
}

func (s *Server) listBlocked(x *exchange) reply {
	if !s.hasDependencies() {
		return notFound()
	}
	var blocked []int
	for _, issue := range x.repo.issues {
		if slices.Contains(issue.BlockedBy, x.issue.Number) {
			blocked = append(blocked, issue.Number)
		}
	}
	return s.listRelatives(x, blocked)
}

// addBlocker refuses a second link and a cycle with 422, which is a guess: the description gives no status for either.
func (s *Server) addBlocker(x *exchange) reply {
	var in struct {
		ID int64 `json:"issue_id"`
	}
	x.decode(&in)
	blocker := x.repo.byID(in.ID)
	if !s.hasDependencies() || blocker == nil {
		return notFound()
	}
	links := x.issue.BlockedBy
	if slices.Contains(links, blocker.Number) || blocker == x.issue || slices.Contains(blocker.BlockedBy, x.issue.Number) || len(links) == maxBlockers {
		return invalid("An error occurred while adding the blocking issue to the issue.")
	}
	x.issue.BlockedBy = append(links, blocker.Number)
	return created(x.repo.renderIssue(x.issue))
}
