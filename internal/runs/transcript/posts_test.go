package transcript_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func TestARunWhosePostsWereAllDenied(t *testing.T) {
	const inline = "mcp__github_inline_comment__create_inline_comment"
	comment := sh("gh pr comment 12 --body-file review.md", "")
	mcp := func(name string) call { return tool(name, object{}, "ok") }
	for name, c := range map[string]struct {
		calls []call
		mend  string // empty if the run delivered
	}{
		"posted":            {[]call{comment}, ""},
		"nothing to say":    {work(2), ""},
		"a read was denied": {[]call{sh("gh api repos/a/b/pulls/12/comments", "").denied()}, ""},
		"another way":       {[]call{mcp(inline).denied(), comment}, ""},
		"to a later step":   {[]call{comment.denied(), mcp("StructuredOutput")}, ""},
		"a comment":         {[]call{comment.denied()}, `"Bash(gh pr comment:*)"`},
		"a review":          {[]call{sh("cat r | gh pr review 12 -c -F -", "").denied()}, `"Bash(gh pr review:*)"`},
		"through the API":   {[]call{sh("gh api repos/a/b/pulls/12/reviews -f body=x", "").denied()}, `"Bash(gh pr comment:*)"`},
		"two ways":          {[]call{mcp(inline).denied(), comment.denied()}, inline + ",Bash(gh pr comment:*)"},
		"only reads worked": {[]call{comment.denied(), sh("gh pr view 12 --comments", "x"), mcp("mcp__github__get_issue_comments")}, "gh pr comment"},
		"left pending": {
			[]call{mcp("mcp__github__create_pending_pull_request_review"), mcp("mcp__github__submit_pending_pull_request_review").denied()},
			"submit_pending",
		},
		"a token that only reads": {
			[]call{fails("gh pr comment 12 -b x", "GraphQL: Resource not accessible by integration (addComment)")}, "pull-requests: write",
		},
	} {
		file := stream(c.calls, answer("Done."))
		v := judge(t, file, transcript.Attempt{})
		if why := v.Undelivered(); v.Run.Delivered() != (c.mend == "") || !strings.Contains(why.Remedy, c.mend) {
			t.Errorf("%s: got %+v, want a remedy with %q", name, why, c.mend)
		}
		if !judge(t, file, transcript.Attempt{AnswerPosted: true}).Run.Delivered() {
			t.Errorf("%s: it did not deliver, though its answer is posted for it", name)
		}
	}
}
