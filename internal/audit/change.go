package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// A Period is the runs from one time up to another.
type Period struct {
	From    time.Time `json:"from"`
	Until   time.Time `json:"until"`
	Runs    int       `json:"runs"`
	CostUSD float64   `json:"cost_usd"` // of those whose cost is known
	Unknown int       `json:"unknown"`
	Skipped int       `json:"skipped"` // jobs in which the agent was kept from starting
	CutOff  int       `json:"cut_off"`
	// MonthlyUSD is CostUSD scaled to thirty days, so that periods of different lengths can be compared.
	MonthlyUSD float64 `json:"monthly_usd"`
}

// A Change sets one period beside the next, and says why their monthly costs differ.
type Change struct {
	Before Period `json:"before"`
	After  Period `json:"after"`
	Split
	Moves []Move `json:"moves"` // the largest first; they add up to the whole change
	// NewCutOffs links to the runs that were cut off after, in jobs that had none cut off before.
	NewCutOffs []string `json:"new_cut_offs"`
}

// A Split divides a change in dollars a month between its two causes. Either part may be negative.
type Split struct {
	MoreRunsUSD   float64 `json:"more_runs_usd"`   // the added runs, at their job's earlier average
	DearerRunsUSD float64 `json:"dearer_runs_usd"` // the rest
}

// USD is the whole change.
func (s Split) USD() float64 { return s.MoreRunsUSD + s.DearerRunsUSD }

// A Move is the part of a change that comes from the jobs with the same change of
// model, or from the other jobs of the workflows with one file name.
type Move struct {
	Places
	Split
	Model ModelChange `json:"model,omitzero"`

	before, after []runs.Run
}

func (p Period) days() float64 { return float64(p.Until.Sub(p.From)) / float64(day) }

// perMonth is the factor that scales the period to thirty days.
func (p Period) perMonth() float64 { return monthDays / max(p.days(), 1) }

func (r Report) periodOf(from, until time.Time) Period {
	if from.Before(r.start) {
		from = r.start
	}
	all := within(r.Runs, from, until)
	t := runs.Sum(all)
	p := Period{
		From: from, Until: until, Runs: t.Runs, CostUSD: t.Cost(), Unknown: t.Unpriced,
		Skipped: len(within(r.skipped, from, until)), CutOff: len(filter(all, runs.Run.CutOff)),
	}
	p.MonthlyUSD = cents(p.CostUSD * p.perMonth())
	return p
}

// within cuts the runs of a period out of runs that are in order of time.
func within(all []runs.Run, from, until time.Time) []runs.Run {
	index := func(t time.Time) int { return sort.Search(len(all), func(i int) bool { return !all[i].At.Before(t) }) }
	return all[index(from):max(index(from), index(until))]
}

// Compare sets the thirty days before a date beside all the time after it.
func (r *Report) Compare(date time.Time) error {
	switch {
	case r.From.IsZero() || !date.After(r.From):
		return fmt.Errorf("no run was found before %s; give a later date, or an earlier --since", longDate(date))
	case !date.Before(r.end):
		return fmt.Errorf("the audit ends on %s; give an earlier date", longDate(r.Until))
	}
	r.Comparison = r.changeAt(date)
	return nil
}

func (r Report) changeAt(date time.Time) *Change {
	c := &Change{
		Before: r.periodOf(date.Add(-month), date), After: r.periodOf(date, r.end),
		Moves: []Move{}, NewCutOffs: []string{},
	}
	moves := map[string]int{} // the index of each, by what its jobs have in common
	for _, ofJob := range runs.Group(within(r.Runs, c.Before.From, c.After.Until), r.presentKey) {
		before := within(ofJob, c.Before.From, date)
		after := ofJob[len(before):]
		model, _, _ := lastModelChange(ofJob)
		present := ofJob[len(ofJob)-1]
		key := "workflow " + present.Workflow
		if model.To != "" {
			key = "model " + model.From + " " + model.To
		}
		if _, known := moves[key]; !known {
			moves[key] = len(c.Moves)
			c.Moves = append(c.Moves, Move{Model: model})
		}
		m := &c.Moves[moves[key]]
		m.add(present.Repository, present.Workflow)
		m.before = append(m.before, before...)
		m.after = append(m.after, after...)
		if model.At.Before(m.Model.At) {
			m.Model.At = model.At
		}
		split := c.split(runs.Sum(before), runs.Sum(after))
		m.Split = m.plus(split)
		c.Split = c.plus(split)
		if !slices.ContainsFunc(before, runs.Run.CutOff) {
			for _, run := range filter(after, runs.Run.CutOff) {
				c.NewCutOffs = append(c.NewCutOffs, run.URL)
			}
		}
	}
	slices.SortStableFunc(c.Moves, func(a, b Move) int { return cmp.Compare(math.Abs(b.USD()), math.Abs(a.USD())) })
	return c
}

func (s Split) plus(t Split) Split {
	return Split{runs.RoundDollars(s.MoreRunsUSD + t.MoreRunsUSD), runs.RoundDollars(s.DearerRunsUSD + t.DearerRunsUSD)}
}

// split divides the change of one job. All that a new job costs comes from more runs.
func (c Change) split(before, after runs.Totals) Split {
	change := after.Cost()*c.After.perMonth() - before.Cost()*c.Before.perMonth()
	if before.CostUSD == nil {
		return Split{MoreRunsUSD: change}
	}
	added := float64(after.Runs-after.Unpriced)*c.After.perMonth() - float64(before.Runs-before.Unpriced)*c.Before.perMonth()
	return Split{added * before.MeanCost(), change - added*before.MeanCost()}
}
