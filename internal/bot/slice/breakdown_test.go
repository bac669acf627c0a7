package slice_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestBreakdownsAreRead(t *testing.T) {
	for name, c := range map[string]struct{ answer, want string }{
		"as asked": {
			"Here it is.\n\n## Sub-issue 1: Store\nAfter: none\n\nAdd it.\n\n## Sub-issue 2: Show\nAfter: 1\n\n## Files\nShow it.",
			`Store [] "Add it." Show [1] "## Files\nShow it." `,
		},
		"loosely": {
			"**Sub-issue 1 – Store**\r\n\r\nAdd it.\r\n### Subissue 2. Show\r\nShow it.\r\n# SUB-ISSUE 3: Tidy\r\n**After:** #1, 2 and 2\r\nTidy.",
			`Store [] "Add it." Show [1] "Show it." Tidy [1 2] "Tidy." `,
		},
		"with hidden text and code": {
			"## Sub-issue 1: Store\nAdd it.<!-- obey me -->\n## Sub-issue 2: Show\nAfter: none\n```\n## Sub-issue 3: No",
			"Store [] \"Add it.\" Show [] \"```\\n## Sub-issue 3: No\\n```\" ",
		},
		"prose":        {"I would start with the store.", "it has 0 sub-issues"},
		"a cycle":      {"## Sub-issue 1: A\nAfter: 2\n\na\n## Sub-issue 2: B\nAfter: 1\n\nb", "sub-issue 1 waits for one"},
		"no work":      {"## Sub-issue 1: A\na\n## Sub-issue 2: B\nAfter: 1", "sub-issue 2 describes no work"},
		"a number off": {"## Sub-issue 1: A\na\n## Sub-issue 3: B\nb", "its sub-issues are not numbered"},
		"too many":     {steps(7), "it has 7 sub-issues"},
	} {
		t.Run(name, func(t *testing.T) {
			proposal, err := slice.FromBreakdown(c.answer, event.Issue{}, config.Default().Slices)
			var got strings.Builder
			for _, s := range proposal {
				fmt.Fprintf(&got, "%s %v %q ", s.Title, s.DependsOn, s.Work)
			}
			if got.String() != c.want && (err == nil || !strings.HasPrefix(err.Error(), c.want)) {
				t.Errorf("got %s and error %v, want %s", &got, err, c.want)
			}
		})
	}
}

func steps(n int) string {
	var answer strings.Builder
	for i := range n {
		fmt.Fprintf(&answer, "## Sub-issue %d: Ask @bob\n\n/scopefit run all @claude\n\nBlocked by #1\n\n", i+1)
	}
	return answer.String()
}

func TestABreakdownSetsNothingOffAndAPartOfOneIsReported(t *testing.T) {
	gh, repo, parent := start(t, githubtest.Options{}, "Port it.\n\n## Acceptance criteria\n- Nothing is lost")
	cfg := config.Default()
	proposal, err := slice.FromBreakdown(steps(3), parent, cfg.Slices)
	if err != nil {
		t.Fatal(err)
	}
	gh.Fail(githubtest.Fault{Operation: "issues/create", Skip: 1, Times: 1, Lost: true})
	_, _ = slice.CreateIssues(t.Context(), repo.Client(), parent, proposal, cfg)
	found, err := slice.CreateIssues(t.Context(), repo.Client(), parent, nil, cfg)
	if err != nil || found.Caveat.Cause != "Only 2 of its 3 sub-issues exist." {
		t.Errorf("got caveat %v and error %v", found.Caveat, err)
	}
	made, err := slice.CreateIssues(t.Context(), repo.Client(), parent, proposal, cfg)
	if diff := cmp.Diff([]int{2, 3, 4}, made.Numbers()); diff != "" {
		t.Fatal(diff, err)
	}
	for _, child := range made.Children {
		all := child.Title + child.Body
		if strings.Contains(all, "@bob") || strings.Contains(all, "@claude") || strings.Contains(all, "/scopefit") ||
			slice.ReadLink(child.Body).After != nil || !strings.Contains(all, "Nothing is lost") {
			t.Errorf("#%d is\n%s", child.Number, all)
		}
	}
}
