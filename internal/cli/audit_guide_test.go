package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/orgtest"
)

// TestManualOnCuttingSpending follows the guide on the fake GitHub: two months of runs, an audit, a replay under the
// guide's config, and a month through the cap step. The guide's text blocks must be what each audit prints.
func TestManualOnCuttingSpending(t *testing.T) {
	blocks := map[string][]string{}
	for _, match := range example.FindAllStringSubmatch(manual(t)["docs/guides/cut-spending.md"], -1) {
		blocks[match[2]] = append(blocks[match[2]], match[3])
	}
	if len(blocks["text"]) != 3 || len(blocks["yaml"]) != 1 {
		t.Fatalf("the guide must show one config and three reports, but has %q", blocks)
	}
	file := filepath.Join(t.TempDir(), "try.yml")
	if err := os.WriteFile(file, []byte(blocks["yaml"][0]), 0o666); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse(config.Path, []byte(blocks["yaml"][0]))
	if err != nil {
		t.Fatal(err)
	}

	const month = 30 * 24 * time.Hour
	o := organisation{newAudited(t, githubtest.Options{Unchecked: true}), map[string]int{}}
	today := time.Now().UTC().Truncate(24 * time.Hour)
	adopted := today.Add(-month)
	for _, run := range shopRuns(adopted, 2*month) {
		o.play(run, nil)
	}
	dayBefore := adopted.AddDate(0, 0, -1).Format(time.DateOnly)
	o.prints(blocks["text"][0], "--until", dayBefore)
	o.prints(blocks["text"][1], "--until", dayBefore, "--what-if", file)

	clear(o.pulls)
	for _, run := range shopRuns(today, month) {
		if run.Model == orgtest.NewModel { // the guide's rule moves these back
			run.Model = orgtest.OldModel
			run.Cost /= orgtest.NewPrice
		}
		o.play(run, &cfg)
	}
	o.prints(blocks["text"][2], "--until", today.AddDate(0, 0, -1).Format(time.DateOnly), "--compare", adopted.Format(time.DateOnly))
}

// shopRuns gives the runs of six of the made-up repositories, in the period before end, as those of acme/shop.
func shopRuns(end time.Time, period time.Duration) (runs []orgtest.Run) {
	for _, run := range orgtest.Runs(end) {
		if run.Repository > "acme/service-06" || run.At.Before(end.Add(-period)) {
			continue
		}
		if run.Pull != 0 {
			run.Pull = 10*run.Pull + int(run.Repository[len(run.Repository)-1]-'0')
		}
		run.Repository = "acme/shop"
		runs = append(runs, run)
	}
	return runs
}

// prints checks an audit's report against a page. Dates depend on the day of the test, and move the spaces and line ends.
func (w *audited) prints(page string, args ...string) {
	w.Helper()
	var out strings.Builder
	cmd := (&app{stdout: &out, stderr: w.stderr, getenv: func(name string) string { return w.env[name] }}).rootCommand()
	cmd.SetArgs(append([]string{"audit", "--repo", "acme/shop"}, args...))
	if err := cmd.ExecuteContext(w.Context()); err != nil {
		w.Fatal(err)
	}
	date := regexp.MustCompile(`\b\d\d? (Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b( \d{4}\b)?`)
	undated := func(report string) string {
		return date.ReplaceAllString(strings.Join(strings.Fields(report), " "), "DATE")
	}
	for part := range strings.SplitSeq(page, "…") {
		if !strings.Contains(undated(out.String()), undated(part)) {
			w.Errorf("audit %s prints:\n%s\nbut the page shows:\n%s", args, out.String(), part)
			return
		}
	}
}
