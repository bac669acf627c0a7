package audit_test

import (
	"fmt"
	"html"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/audit/whatif"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/orgtest"
)

func pageOf(t *testing.T, r audit.Report) string {
	t.Helper()
	page, err := r.HTML()
	if err != nil {
		t.Fatal(err)
	}
	return page
}

// wordsOf is the text of a page's main part, on one line.
func wordsOf(page string) string {
	_, main, _ := strings.Cut(page, "<main>")
	return oneLine(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(main, " ")))
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// sumOf adds up the numbers that a pattern's group finds.
func sumOf(pattern, page string) (sum float64) {
	for _, found := range regexp.MustCompile(pattern).FindAllStringSubmatch(page, -1) {
		number, _ := strconv.ParseFloat(strings.ReplaceAll(found[1], ",", ""), 64)
		sum += number
	}
	return sum
}

func TestThePageOpensAsTheTerminalDoes(t *testing.T) {
	plain := auditOf(t, orgtest.Logs(orgtest.Runs(noon)))
	compared := plain
	if err := compared.Compare(noon.AddDate(0, 0, -20)); err != nil {
		t.Fatal(err)
	}
	replayed := plain
	replayed.WhatIf = &whatif.Result{Runs: 10, CostUSD: 6, SavedUSD: 4}
	for _, r := range []audit.Report{plain, compared, replayed, summarize(nil)} {
		terminal := r.Terminal(false)
		answer, _, _ := strings.Cut(terminal, "\n\n")
		action := regexp.MustCompile(`(?m)^1\. .*`).FindString(terminal)
		if words := wordsOf(pageOf(t, r)); !strings.HasPrefix(words, oneLine(answer)) || !strings.Contains(words, action) {
			t.Errorf("want %q, then %q; got %.1000s", answer, action, words)
		}
	}
}

func TestThePlotsAgreeWithTheTable(t *testing.T) {
	for name, r := range map[string]audit.Report{
		"real logs":    auditOf(t, os.DirFS("../../testdata/logs")),
		"organisation": auditOf(t, orgtest.Logs(orgtest.Runs(noon))),
		"mixed": summarize(reviews(40, func(i int, r *runs.Run) {
			r.Workflow = fmt.Sprint(i%9, ".yml")
			r.MaxTurns = 20 * (i % 2)
			if i%5 == 0 {
				r.Outcome = agent.MaxTurns
			}
			if i%9 == 0 {
				r.CostUSD = nil
			}
		})),
	} {
		page := pageOf(t, r)
		total := r.Total
		for _, c := range []struct {
			what                string
			got, want, rounding float64
		}{
			{"runs in the legend", sumOf(`<li class="\w+">(\d+) `, page), float64(total.Runs), 0},
			{"runs drawn or counted", sumOf(`(?:drawn:|;) ([\d,]+) runs? (?:with|before)`, page) +
				float64(strings.Count(page, "<circle")), float64(total.Runs), 0},
			{"capped runs", sumOf(`>(\d+) capped`, page), float64(total.CapHits), 0},
			{"dated capped runs", float64(len(regexp.MustCompile(`<li><a[^>]*>\d+ \w+ \d{4}, `).FindAllString(page, -1))),
				float64(total.CapHits), 0},
			{"dollars by day", sumOf(`<li>\w+ \d+: \$([\d,.]+)`, page), total.CostUSD, 0.2},
			{"dollars by workflow", sumOf(`</span><b>\$([\d,.]+)`, page), total.CostUSD, 0.03},
			{"shares", sumOf(`class="within" y="3" width="([\d.]+)%`, page), 100, 0.3},
		} {
			if math.Abs(c.got-c.want) > c.rounding {
				t.Errorf("%s: %s come to %v, want %v", name, c.what, c.got, c.want)
			}
		}
	}
}

func TestThePageDoesNotShowUnknownAsFree(t *testing.T) {
	words := wordsOf(pageOf(t, summarize(reviews(3, func(_ int, r *runs.Run) { r.CostUSD = nil }))))
	if strings.Contains(words, "$0.00 for") || strings.Contains(words, "runs $0.00") ||
		!strings.Contains(words, "unknown for 1 run") || !strings.Contains(words, "3 runs unknown") {
		t.Error(words)
	}
}
