package adopt_test

import (
	"strings"
	"testing"
)

const commented = `on: issues
jobs:
  work:
    steps:
      - uses: anthropics/claude-code-action@v1
        with:
          # What to do.
          prompt: "Mend it, as in
          # 12."
          # Edits, and no more.
          # Ask before you add a tool.
          claude_args: --allowedTools Edit # for now
          # Comes after.
`

func TestCommentsGoWithTheArguments(t *testing.T) {
	const path = ".github/workflows/work.yml"
	for _, lineBreak := range []string{"\n", "\r\n"} {
		adopted, _ := keepsPromises(t, repo{path: strings.ReplaceAll(commented, "\n", lineBreak)})
		capStep, rest, _ := strings.Cut(adopted[path], "- uses: anthropics/")
		for comment, moves := range map[string]bool{
			"What to do": false, "# 12": false, "Edits, and": true, "Ask before": true, "for now": true, "Comes after": false,
		} {
			if strings.Contains(capStep, comment) != moves || strings.Contains(rest, comment) == moves {
				t.Errorf("%q is at the wrong step:\n%s", comment, adopted[path])
			}
		}
	}
}

func TestAStepThatAllowsEditsIsNotMarkedAsUnableToEdit(t *testing.T) {
	const path = ".github/workflows/work.yml"
	if adopted, _ := keepsPromises(t, repo{path: commented}); strings.Contains(adopted[path], "can_edit") {
		t.Errorf("got\n%s", adopted[path])
	}
}
