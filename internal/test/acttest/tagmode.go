package acttest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// enterBranch does as tag mode: it takes an open pull request's head, else
// makes a branch, under a name of its own if the one it is given exists.
func (r *Runner) enterBranch(c Call) error {
	issue := r.repo.Issue(r.event(c).Issue.Number)
	from, branch := cmp.Or(c.Inputs["base_branch"], githubtest.DefaultBranch), c.Inputs["branch_name_template"]
	switch {
	case issue.Pull != nil && issue.Pull.Fork:
		return errors.New("tag mode would check a fork out")
	case issue.Pull != nil && !issue.Closed:
		from, branch = issue.Pull.Head, ""
	case branch == "" || r.repo.Files(branch) != nil:
		branch = fmt.Sprintf("claude/issue-%d-%s", issue.Number, c.Env["GITHUB_RUN_ID"])
	}
	fetch(r.t, c.Dir(), from, 20)
	if out, err := gitCommand(c.Dir(), "checkout", from, "--").CombinedOutput(); err != nil {
		return fmt.Errorf("checking %s out: %s", from, out)
	}
	if branch != "" {
		git(r.t, c.Dir(), "checkout", "-b", branch)
	}
	return nil
}

// A trackingComment is the one comment that tag mode keeps.
type trackingComment struct {
	id     int64
	runURL string
}

const promise = "I'll analyze this and get back to you."

// track opens the comment: as a reply if the request is on a line of the diff.
func (r *Runner) track(c Call) trackingComment {
	e := r.event(c)
	url := fmt.Sprintf("%s/%s/actions/runs/%s", r.URL, e.Repo.FullName(), c.Env["GITHUB_RUN_ID"])
	body := "Claude Code is working… <img src=\"spinner\" />\n\n" + promise + "\n\n[View job run](" + url + ")"
	// The job's permissions bind only the job's own token.
	if strings.HasPrefix(c.Inputs["github_token"], "ghs_") && !r.grants(c, "issues:write") {
		r.t.Error("tag mode may not comment")
	}
	var hook githubtest.Hook
	if e.Comment != nil && e.Comment.Kind == event.InlineComment {
		reply := githubtest.Inline{Path: e.Comment.Path, Line: e.Comment.Line, Body: body, ReplyTo: e.Comment.ID}
		hook = r.repo.Review(e.Issue.Number, github.ActionsLogin, "", reply)[1]
	} else {
		hook = r.repo.Comment(e.Issue.Number, github.ActionsLogin, body)
	}
	return trackingComment{hook.Event().Comment.ID, url}
}

// conclude heads the comment. Its text is what the agent gave the comment tool, never its final message.
func (r *Runner) conclude(c trackingComment, a Attempt) {
	heading, body := "**Claude finished @alice's task in 1m 5s**", promise
	if a.fails() {
		heading = "**Claude encountered an error after 1m 5s**"
	}
	if !a.Silent && a.Say != "" {
		body = "Claude says: " + a.Say
	}
	r.repo.EditComment(c.id, github.ActionsLogin, strings.Join([]string{heading + " —— [View job](" + c.runURL + ")\n", "---", body}, "\n"))
}
