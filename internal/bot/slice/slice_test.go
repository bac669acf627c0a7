package slice_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/test/property"
)

func propose(body string) []slice.Slice {
	return slice.Propose(sizing.Request{Title: "Epic: Big job", Body: body}, config.Default())
}

// outline is a proposal as the cases spell it: summary, open items, dependencies.
func outline(proposal []slice.Slice) string {
	var out strings.Builder
	for _, s := range proposal {
		fmt.Fprintf(&out, "%s | %d | %v\n", s.Summary, s.Items, s.DependsOn)
	}
	return out.String()
}

// TestCases reads pairs of an issue and its proposal, with either kind of line end.
func TestCases(t *testing.T) {
	data, err := os.ReadFile(filepath.Join("testdata", "cases.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for files := txtar.Parse(data).Files; len(files) > 0; files = files[2:] {
		body, want := string(files[0].Data), string(files[1].Data)
		t.Run(files[0].Name, func(t *testing.T) {
			if diff := cmp.Diff(want, outline(propose(body))); diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
			if diff := cmp.Diff(propose(body), propose(strings.ReplaceAll(body, "\n", "\r\n"))); diff != "" {
				t.Errorf("CRLF changes the proposal:\n%s", diff)
			}
		})
	}
}

func checkBoxes(n int) string {
	var body strings.Builder
	for i := range n {
		fmt.Fprintf(&body, "- [ ] Port module %d\n", i)
	}
	return body.String()
}

func TestManyCheckBoxesMakeAFewSlices(t *testing.T) {
	for boxes, want := range map[int]int{1: 0, 2: 2, 12: 2, 15: 3, 30: 6, 3000: 6} {
		if got := len(propose(checkBoxes(boxes))); got != want {
			t.Errorf("%d check boxes make %d slices, want %d", boxes, got, want)
		}
	}
}

func TestTitlesStandAlone(t *testing.T) {
	for body, want := range map[string]string{
		"## Backend\n- [ ] a\n- [ ] b\n## Frontend\n- [ ] c":                       "Backend – Big job",
		"- [ ] Let people sign in with a passkey or a code\n- [ ] Expire sessions": "Let people sign in with a passkey or a code",
		"- [ ] add a queue, see #4\n- [ ] read it":                                 "Add a queue – Big job",
		checkBoxes(30): "Port module 0; Port module 1; Port module 2; Port module 3; Port module 4",
	} {
		if got := propose(body)[0].Title; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTextIsDividedBetweenWorkConditionsAndContext(t *testing.T) {
	proposal := propose(`<!-- a template's hint -->
We are moving to the new queue.

### Notes

_No response_

## Backend
- [x] Pick a driver
- [ ] Add the tables
  with an index

## Frontend
- [ ] Show the queue

## Acceptance criteria
- [ ] Nothing is lost

## Logs
` + "```\nnever closed")
	context := "We are moving to the new queue.\n\n## Logs\n\n```\nnever closed\n```"
	got := []string{proposal[0].Work, proposal[0].Conditions, proposal[0].Context, proposal[1].Work, proposal[1].Conditions, proposal[1].Context}
	want := []string{
		"## Backend\n- [x] Pick a driver\n- [ ] Add the tables\n  with an index", "## Acceptance criteria\n- [ ] Nothing is lost", context,
		"## Frontend\n- [ ] Show the queue", "## Acceptance criteria\n- [ ] Nothing is lost", context,
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

func TestConstraintsAreConditions(t *testing.T) {
	const want = "## Constraints\n- No new services\n\n## Done when\n- It works offline"
	if got := propose(checkBoxes(2) + "\n" + want)[1].Conditions; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// checkShape holds for any proposal.
func checkShape(t interface{ Fatalf(string, ...any) }, proposal []slice.Slice) {
	if n := len(proposal); n == 1 || n > config.Default().Slices.Max {
		t.Fatalf("%d slices", n)
	}
	for i, s := range proposal {
		if strings.TrimSpace(s.Work) == "" || strings.TrimSpace(s.Title) == "" || strings.Contains(s.Title, "\n") || s.MaxTurns < 1 {
			t.Fatalf("slice %d is empty or ill named: %+v", i+1, s)
		}
		for _, earlier := range s.DependsOn {
			if earlier < 1 || earlier > i {
				t.Fatalf("slice %d depends on %d", i+1, earlier)
			}
		}
	}
}

func TestEveryTaskIsInOneSliceOrAmongTheConditions(t *testing.T) {
	lines := []string{
		"## Phase %d", "## Backend %d", "### %d. Screen", "## Acceptance criteria %d", "## Out of scope %d", "**Tasks %d**", "Label %d:", "Some prose %d.",
		"- [ ] task%d.", "- [ ] task%d.", "- [x] task%d.", "1. [ ] task%d.", "- Add thing %d", "- [ ] Step 1: task%d.", "- [ ] src/a/task%d.go",
		"- Group %[1]d\n  - [ ] task%[1]d.", "- [ ] task%[1]d.\n  - [ ] task%[1]d1.\n  - [ ] task%[1]d2.\n  - [x] task%[1]d3.\n  - [ ] task%[1]d4.",
		"```\ncode %d\n```",
	}
	task := regexp.MustCompile(`\[[ x]\] [^\n]*task\d+\.`)
	count := func(s string) map[string]int {
		counts := map[string]int{}
		for _, found := range task.FindAllString(s, -1) {
			counts[found]++
		}
		return counts
	}
	property.Check(t, func(t *rapid.T) {
		var body, got strings.Builder
		for i, line := range rapid.SliceOfN(rapid.SampledFrom(lines), 3, 40).Draw(t, "lines") {
			if !strings.Contains(line, "[ ]") && !strings.Contains(line, "[x]") || strings.HasPrefix(line, "1.") {
				body.WriteString("\n")
			}
			fmt.Fprintf(&body, line+"\n", 10+i)
		}
		proposal := propose(body.String())
		checkShape(t, proposal)
		for _, s := range proposal {
			fmt.Fprintln(&got, s.Work)
		}
		if proposal != nil {
			fmt.Fprintln(&got, proposal[0].Conditions+"\n"+proposal[0].Context)
		}
		if diff := cmp.Diff(count(body.String()), count(got.String())); diff != "" && proposal != nil {
			t.Fatalf("%s\n(-issue +slices)\n%s", &body, diff)
		}
	})
}

func FuzzPropose(f *testing.F) {
	f.Add(checkBoxes(4))
	f.Add("## Phase 1\ntext\n## Phase 2\n- a\n  - [ ] b\n\n**Tasks**\nTo do:\n1. Add `x`\n2. a/b.go\n<details>\n")
	f.Fuzz(func(t *testing.T, body string) { checkShape(t, propose(body)) })
}

func BenchmarkPropose(b *testing.B) {
	const longest = 256 << 10
	for name, body := range map[string]string{
		"30 boxes":        checkBoxes(30),
		"256 KB boxes":    checkBoxes(longest / 20)[:longest],
		"256 KB headings": strings.Repeat("## Part of it\n- [ ] a\n", longest/22),
		"256 KB nested":   strings.Repeat("- a\n  - b\n    - c\n      - [ ] d\n", longest/33),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				propose(body)
			}
		})
	}
}
