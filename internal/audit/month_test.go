package audit_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/runs"
)

// A pattern gives, for a day counted back from the audit (-1 is its last), how many runs
// there are and what one costs, compared with the usual.
type pattern func(day int) (volume, price float64)

var patterns = map[string]func(*rand.Rand) pattern{
	"steady": func(*rand.Rand) pattern { return func(int) (float64, float64) { return 1, 1 } },
	"growing": func(random *rand.Rand) pattern { // by 10% to 60% a month
		growth := 1.1 + 0.5*random.Float64()
		if random.IntN(2) == 0 {
			return func(day int) (float64, float64) { return math.Pow(growth, float64(day+45)/30), 1 }
		}
		return func(day int) (float64, float64) { return 1 + (growth-1)*float64(day+90)/30, 1 }
	},
	"stepped": func(random *rand.Rand) pattern { // in price or in volume, up or down, 10 to 45 days ago
		at := -10 - random.IntN(36)
		factor := []float64{0.4, 2, 2.5, 3}[random.IntN(4)]
		inPrice := random.IntN(2) == 0
		return func(day int) (float64, float64) {
			switch {
			case day < at:
				return 1, 1
			case inPrice:
				return 1, factor
			}
			return factor, 1
		}
	},
}

// simulate makes up 90 days of runs, and what the next 30 cost. Weekends are quiet, and costs spread as real reviews' do.
func simulate(random *rand.Rand, p pattern) (past []runs.Run, next float64) {
	usual := []float64{1, 2, 5}[random.IntN(3)] // runs on a weekday
	for day := -90; day < 30; day++ {
		at := noon.AddDate(0, 0, day)
		volume, price := p(day)
		if at.Weekday() == time.Saturday || at.Weekday() == time.Sunday {
			volume /= 10
		}
		for t := random.ExpFloat64(); t < usual*volume; t += random.ExpFloat64() {
			dollars := 1.36 * price * math.Exp(0.7*random.NormFloat64())
			if day >= 0 {
				next += dollars
			} else {
				past = append(past, runs.Run{At: at, CostUSD: &dollars})
			}
		}
	}
	return past, next
}

func TestTheRangeOfAMonthHoldsMostMonths(t *testing.T) {
	const tries = 200
	for name, draw := range patterns {
		random := rand.New(rand.NewPCG(1, 1))
		held := 0
		for range tries {
			past, next := simulate(random, draw(random))
			m := audit.Forecast(past, noon.Add(-12*time.Hour))
			if m.Low <= next && next <= m.High {
				held++
			}
		}
		t.Logf("%s: %d of %d", name, held, tries)
		if held < tries*70/100 || held > tries*90/100 {
			t.Errorf("%s: the range held %d of %d months", name, held, tries)
		}
	}
}

func TestASingleRunIsNoHabit(t *testing.T) {
	forecast := func(all []runs.Run) float64 {
		return audit.Summarize(audit.Survey{Runs: all}, time.Time{}).Total.Month.Expected
	}
	for _, job := range []string{"review", "another"} {
		all := reviews(90, func(int, *runs.Run) {})
		once := all[88]
		once.Job = job
		once.CostUSD = new(24.0)
		if added := forecast(append(all, once)) - forecast(all); math.Abs(added-8) > 0.1 {
			t.Errorf("one run of $24 in 90 days, in the job %s, adds $%.2f to the month", job, added)
		}
	}
}

func TestTheForecastFollowsTheLatestOfSeveralSteps(t *testing.T) {
	all := reviews(90, func(i int, r *runs.Run) {
		if i >= 30 && i < 78 {
			r.CostUSD = new(3.0)
		}
	})
	if m := audit.Summarize(audit.Survey{Runs: all}, time.Time{}).Total.Month; math.Abs(m.Expected-30) > 2 {
		t.Errorf("back at $1 a day, the forecast is %+v", m)
	}
}
