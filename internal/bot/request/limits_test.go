package request

import (
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/test/property"
)

func TestNoSequenceOfRequestsPassesALimit(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		limits := config.Limits{
			RunsPerIssue: rapid.IntRange(1, 4).Draw(t, "per issue"), RunsPerRepo: rapid.IntRange(1, 8).Draw(t, "per repo"),
			MaxBudgetUSD: 5, DailyBudgetUSD: 20, MonthlyBudgetUSD: 45,
		}
		now := time.Date(2026, 12, 29, 20, 0, 0, 0, time.UTC)
		var charges []Charge
		totals := map[string]float64{}
		add := func(key string, amount, limit float64) {
			if totals[key] += amount; totals[key] > limit {
				t.Fatalf("%s reached %v, over %v", key, totals[key], limit)
			}
		}
		for i := range 60 {
			now = now.Add(time.Duration(rapid.IntRange(0, 300).Draw(t, "minutes")) * time.Minute)
			r := Request{
				ID: fmt.Sprint(i), Ref: event.Ref{Number: rapid.IntRange(1, 3).Draw(t, "issue")},
				State: Waiting, AdmittedAt: now, Limits: agent.Limits{BudgetUSD: float64(rapid.IntRange(1, 5).Draw(t, "budget"))},
			}
			if r = Limit(r, limits, charges, nil); r.State != Waiting {
				if i == 0 || r.Reason.Remedy == "" {
					t.Fatalf("request %d is %s: %+v", i, r.State, r.Reason)
				}
				continue
			}
			charges = append(charges, Charge{ID: r.ID, Issue: r.Ref.Number, At: now, BudgetUSD: r.BudgetUSD})
			day := now.Format(time.DateOnly)
			add(fmt.Sprint("runs ", day, " #", r.Ref.Number), 1, float64(limits.RunsPerIssue))
			add("runs "+day, 1, float64(limits.RunsPerRepo))
			add("dollars "+day, r.BudgetUSD, limits.DailyBudgetUSD)
			add("dollars "+now.Month().String(), r.BudgetUSD, limits.MonthlyBudgetUSD)
		}
	})
}

func TestAnIDIsFoundInARunsName(t *testing.T) {
	ref := event.Ref{Repo: event.Repo{ID: 5}, Number: 12}
	for _, given := range []bool{false, true} {
		want := NewID(ref, "comment-7", given)
		if id, issue := FindID("scopefit #12 " + want + " (nightly)"); id != want || issue != 12 || CapGiven(id) != given {
			t.Errorf("found %q on issue %d, want %q on 12", id, issue, want)
		}
	}
}
