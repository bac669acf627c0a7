package adopt_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/setup/adopt"
)

func TestLimitsFollowAnAgentThatHasMovedToV1(t *testing.T) {
	const path = ".github/workflows/review.yml"
	beta := repo{path: `on: pull_request
jobs:
  review:
    steps:
      - uses: anthropics/claude-code-action@beta
        with:
          direct_prompt: Review.
      - run: cat review.md
`}
	toV1 := strings.NewReplacer("@beta", "@v1", "direct_prompt", "prompt").Replace
	resize := adopt.Options{Action: "acme/scopefit@v2", Resize: new(true)}
	adopted, _ := beta.adopt(resize)
	moved := repo{path: toV1(adopted[path])}

	updated, plan := moved.adopt(adopt.Options{})
	fresh, _ := beta.each(toV1).adopt(resize)
	same(t, "updated", fresh, updated)
	if plan.FilesWith(adopt.Updated) == nil {
		t.Errorf("the report is\n%s", report(plan))
	}
	removed, _ := updated.remove()
	same(t, "removed", beta.each(toV1), removed)

	const own = "command: cap\n          config: other.yml"
	edited, _ := moved.each(strings.NewReplacer("command: cap", own).Replace).adopt(adopt.Options{})
	if !strings.Contains(edited[path], "config: other.yml") {
		t.Errorf("the user's input is lost:\n%s", edited[path])
	}
}
