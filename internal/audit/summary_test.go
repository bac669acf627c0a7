package audit_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

var noon = time.Date(2026, 12, 1, 12, 0, 0, 0, time.UTC)

// reviews are healthy runs of a dollar each, on a pull request each, after change has had its way with them.
func reviews(n int, change func(i int, r *runs.Run)) (all []runs.Run) {
	for i := range n {
		r := runs.Run{Event: "pull_request", Pull: i + 1, URL: fmt.Sprint("https://github.com/acme/shop/actions/runs/", i+1),
			ID: fmt.Sprint(i), RunID: int64(i + 1), At: noon.AddDate(0, 0, i), Repository: "acme/shop", Workflow: "review.yml", Job: "review",
			Mode: agent.Review, Outcome: agent.Success, Turns: 19, MaxTurns: 20, CostUSD: new(1.0),
		}
		change(i, &r)
		all = append(all, r)
	}
	return all
}

func TestFindings(t *testing.T) {
	on := func(n int, change func(*runs.Run)) func(int, *runs.Run) {
		return func(i int, r *runs.Run) {
			if i < n {
				change(r)
			}
		}
	}
	for name, c := range map[string]struct {
		change    func(int, *runs.Run)
		want, fix string
	}{
		"healthy":                {on(0, nil), "", ""},
		"cut off":                {on(2, func(r *runs.Run) { r.Outcome = agent.MaxTurns }), "cut_off 2 $2 saves $0", "--max-turns=60"},
		"out of budget":          {on(2, func(r *runs.Run) { r.Outcome = agent.MaxBudget }), "cut_off 2 $2 saves $0", "--max-budget-usd=1.50"},
		"extended and done":      {on(2, func(r *runs.Run) { r.Extended = true }), "", ""},
		"a few denials":          {on(9, func(r *runs.Run) { r.Denials = map[string]int{"Bash": 2} }), "", ""},
		"many denials":           {on(1, func(r *runs.Run) { r.Denials = map[string]int{"Bash": 9} }), "denied 1 $1 saves $0", "--allowedTools"},
		"silent":                 {on(4, func(r *runs.Run) { r.Log.Silent = runs.NoCommentFlag }), "posted_nothing 4 $4 saves $0", "--comment"},
		"silent, no review":      {on(4, func(r *runs.Run) { r.Log.Silent, r.Event = runs.NoPostingTool, "push" }), "", ""},
		"three rounds":           {on(3, func(r *runs.Run) { r.Pull = 1 }), "", ""},
		"a matrix of six":        {on(6, func(r *runs.Run) { r.Pull, r.RunID = 1, 1 }), "", ""},
		"five rounds":            {on(5, func(r *runs.Run) { r.Pull = 1 }), "repeated_review 2 $2 saves $0", "only_new: true"},
		"five, none finished":    {on(5, func(r *runs.Run) { r.Pull, r.Outcome = 1, agent.APIError }), "unreviewed 1 $1 saves $0", "gh run rerun"},
		"five, all cancelled":    {on(5, func(r *runs.Run) { r.Pull, r.Outcome = 1, agent.Incomplete }), "", ""},
		"all dead":               {on(10, func(r *runs.Run) { r.Outcome = agent.APIError }), "dead_job 10 $10 saves $0", "show_full_output"},
		"on a costly model":      {on(10, func(r *runs.Run) { r.Model = "claude-opus-5-5" }), "costly_model 10 $10 saves $0", "trial:"},
		"five, none posted":      {on(5, func(r *runs.Run) { r.Pull, r.Findings = 1, []runs.Finding{{Kind: runs.PostsDenied}} }), "no_review 5 $5 saves $0", "gh pr comment"},
		"five, since closed":     {on(5, func(r *runs.Run) { r.Pull, r.HeadBranch = 0, "fix" }), "repeated_review 2 $2 saves $0", "only_new: true"},
		"half on a schedule":     {on(5, func(r *runs.Run) { r.Event = "schedule" }), "", ""},
		"most on a schedule":     {on(7, func(r *runs.Run) { r.Event = "schedule" }), "schedule 7 $7 saves $0", "cron"},
		"a runaway":              {on(1, func(r *runs.Run) { r.CostUSD = new(30.0) }), "runaway 1 $30 saves $0", "--max-budget-usd=1.50"},
		"no cap":                 {on(10, func(r *runs.Run) { r.Log.Uncapped = true }), "no_cap 10 $0 saves $0", "scopefit adopt .github/workflows/review.yml"},
		"capped in the meantime": {on(9, func(r *runs.Run) { r.Log.Uncapped = true }), "", ""},
	} {
		got, fix := "", ""
		for _, f := range audit.Summarize(audit.Survey{Runs: reviews(10, c.change)}, time.Time{}).Findings {
			got, fix = got+fmt.Sprintf("%s %d $%v saves $%v", f.Kind, f.Runs, f.CostUSD, f.SavingUSD), f.Fix
			if len(f.Links) == 0 {
				t.Errorf("%s: no links", name)
			}
		}
		if got != c.want || !strings.Contains(fix, c.fix) {
			t.Errorf("%s: got %q with\n%s\nwant %q with %q", name, got, fix, c.want, c.fix)
		}
		if strings.Contains(fix, "rules:") {
			if cfg, err := config.Parse(config.Path, []byte(fix)); err != nil || len(cfg.Rules) != 1 {
				t.Errorf("%s: the fix is no config: %v\n%s", name, err, fix)
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const hostile = "<img src=x> | [a](b) @ada\x1b[2J\n::error::x"
	r := audit.Summarize(audit.Survey{Missing: []string{hostile}, Runs: reviews(10, func(_ int, r *runs.Run) {
		r.Job, r.Workflow, r.URL, r.Pull, r.Log.Uncapped = hostile, hostile+".yml", "javascript:"+hostile, 1, true
	})}, time.Time{})
	page, err := r.HTML()
	if err != nil {
		t.Fatal(err)
	}
	prose := regexp.MustCompile("(?s)```.*?```|`.*?`").ReplaceAllString(r.Markdown(), "")
	for out, live := range map[string]string{page: `<img|href="javascript`, prose: `[^\\]<img|\[a\]\(b\)| @ada|\x1b`, r.Terminal(true): `\x1b|(?m)^\s*::`} {
		if found := regexp.MustCompile(live).FindString(out); found != "" {
			t.Errorf("%q is live in\n%s", found, out)
		}
	}
}

func TestARunOfUnknownCostIsNotFree(t *testing.T) {
	all := reviews(10, func(int, *runs.Run) {})
	some := slices.Clone(all)
	some[3].CostUSD = nil
	whole, part := audit.Summarize(audit.Survey{Runs: all}, time.Time{}).Total, audit.Summarize(audit.Survey{Runs: some}, time.Time{}).Total
	if part.CostUSD != 9 || part.Unknown != 1 || part.Month.Expected != 30 || whole.Month.Expected != 30 {
		t.Errorf("got %+v, %+v", part, part.Month)
	}
}
