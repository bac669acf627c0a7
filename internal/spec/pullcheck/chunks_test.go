package pullcheck_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/text"
)

// splitFiles gives the files that split writes for a spec.
func splitFiles(content string) files {
	const dir = "docs/specs/billing"
	s := spec.NewSplitter(path, []spec.Document{{Path: path, Text: content}}, survey.Project{Stack: "go", TDD: "minimal"}, config.Default())
	written := files{dir + "/" + spec.PlanFile: spec.PlanMarkdown(s.Feature())}
	for _, doc := range s.Documents() {
		written[dir+"/"+doc.Path] = doc.Text
	}
	return written
}

func TestFollowingTheCommentClearsTheCheck(t *testing.T) {
	for name, content := range map[string]string{"too big": red, "too long to read": red + section("Refunds", "", 500)} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			w.cfg.Spec.FailOn = "orange"
			w.check(w.open(files{path: content}))
			open, _, _ := strings.Cut(w.comment("scopefit split docs/specs/billing.md --out docs/specs/billing\n").Body, "<details>")
			if n := len(strings.Fields(open)); n > 150 {
				t.Errorf("%d words before the first fold", n)
			}

			w.check(w.push(splitFiles(content)))
			if body := w.comment("Scope check: GREEN", "GREEN in ").Body; strings.Contains(body, spec.PlanFile) {
				t.Errorf("the plan is shown:\n%s", body)
			}

			content += "## Coupons\n\nTake coupons.\n"
			w.check(w.push(files{path: content}))
			w.comment("This work is in no chunk", "[Coupons]", "--out docs/specs/billing --force")

			w.check(w.push(splitFiles(content)))
			if want := []string{"failure", "success", "failure", "success"}; !slices.Equal(w.conclusions(), want) {
				t.Errorf("conclusions %v, want %v", w.conclusions(), want)
			}
		})
	}
}

func TestChangesToAFeatureThatWasSplitEarlier(t *testing.T) {
	base := splitFiles(red)
	base[path] = red
	const chunk = "docs/specs/billing/spec-usage-dashboard.md"
	for name, c := range map[string]struct {
		head files
		want string // nothing if empty
	}{
		"new work":          {files{path: red + "Take coupons.\n"}, "in no chunk"},
		"a chunk removed":   {files{chunk: githubtest.Deleted}, "in no chunk"},
		"a note in a chunk": {files{chunk: base[chunk] + "Mind the cache.\n"}, ""},
		"a blank line":      {files{path: red + "\n"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, base)
			if w.check(w.open(c.head)); c.want == "" {
				w.wantNoWrites()
			} else {
				w.comment(c.want, "was GREEN")
			}
		})
	}
}

func TestAChunkOverTheSizeLimitIsNamed(t *testing.T) {
	const chunk = "docs/specs/billing/spec-usage-dashboard.md"
	base := splitFiles(red)
	base[path] = red
	base[chunk] += strings.Repeat("x", spec.MaxBytes)
	w := newWorld(t, base)
	w.check(w.open(files{path: red + section("Refunds", "", 500)}))
	w.comment("spec-usage-dashboard.md", text.Bytes(spec.MaxBytes))
}
