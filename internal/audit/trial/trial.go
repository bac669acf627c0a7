// Package trial sets a model that a rule tries beside the usual one, from the
// runs in a ledger. It only reports: nothing here changes which model runs.
package trial

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
)

// A Comparison is one trial, in one mode of one job.
type Comparison struct {
	Place
	Usual Side `json:"usual"`
	Tried Side `json:"tried"`

	Verdict Verdict `json:"verdict"`
	// Cheaper and Abler name the side that clearly costs less for a finished run,
	// and the one that clearly finishes more or is merged more. Either may be empty.
	Cheaper agent.Arm `json:"cheaper,omitempty"`
	Abler   agent.Arm `json:"abler,omitempty"`
	// MoreRuns is about how many it needs, of both sides together, if it is [TooEarly].
	MoreRuns int `json:"more_runs,omitempty"`
}

// A Place is where a trial runs.
type Place struct {
	Repository string     `json:"repository,omitempty"`
	Workflow   string     `json:"workflow,omitempty"`
	Job        string     `json:"job,omitempty"`
	Mode       agent.Mode `json:"mode"`
}

// A Side is what one model did. A figure is nil where no run gives it.
type Side struct {
	Model           string    `json:"model"`
	Runs            int       `json:"runs"`
	Finished        *Estimate `json:"finished"`          // a share of the runs
	CostPerFinished *Estimate `json:"cost_per_finished"` // in dollars, the cost of unfinished runs included
	Merged          *Estimate `json:"merged"`            // a share of the closed pull requests
}

// A Verdict is what the runs so far show.
type Verdict string

// The verdicts.
const (
	TooEarly    Verdict = "too_early"
	Alike       Verdict = "alike"
	TriedBetter Verdict = "tried_better"
	UsualBetter Verdict = "usual_better"
	TradeOff    Verdict = "trade_off"  // one is cheaper and the other abler
	SameModel   Verdict = "same_model" // the choice did not reach the agent
)

// The least differences that are worth a change of model.
const (
	costMargin  = 0.15 // of the logarithm, so about 15%
	shareMargin = 0.10
)

// Merged gives a repository's branches whose pull request is closed, and says of
// each whether it was merged. It gives nil if that is not known.
type Merged func(repository string) map[string]bool

// Compare reports on each trial in a ledger. If merged is not nil, it is asked
// once about each repository in which a trial's run left a branch.
func Compare(entries []runs.Run, merged Merged) (all []Comparison) {
	closed := map[string]map[string]bool{}
	places := map[Place][]runs.Run{}
	for run := range runs.EachLatest(entries) {
		// An outage says nothing of a model.
		if (run.Arm == agent.Usual || run.Arm == agent.Tried) && run.Outcome != agent.APIError {
			if _, asked := closed[run.Repository]; !asked && merged != nil && run.Branch != "" {
				closed[run.Repository] = merged(run.Repository)
			}
			place := Place{run.Repository, run.Workflow, run.Job, run.Mode}
			places[place] = append(places[place], run)
		}
	}
	for place, runs := range places {
		for _, runs := range byTriedModel(runs) {
			usual := side(runs, agent.Usual, closed[place.Repository])
			tried := side(runs, agent.Tried, closed[place.Repository])
			all = append(all, judge(Comparison{Place: place, Usual: usual, Tried: tried}))
		}
	}
	slices.SortFunc(all, func(a, b Comparison) int {
		return cmp.Or(cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.Workflow, b.Workflow), cmp.Compare(a.Job, b.Job),
			cmp.Compare(a.Mode, b.Mode), cmp.Compare(a.Tried.Model, b.Tried.Model))
	})
	return all
}

// byTriedModel parts the trials that followed one another in one place. A run
// that names no tried model belongs to the trial that was on at its time.
func byTriedModel(all []runs.Run) map[string][]runs.Run {
	slices.SortStableFunc(all, func(a, b runs.Run) int { return a.At.Compare(b.At) })
	names := func(run runs.Run) bool { return run.Arm == agent.Tried && run.Model != "" }
	model := ""
	if first := slices.IndexFunc(all, names); first >= 0 {
		model = all[first].Model
	}
	trials := map[string][]runs.Run{}
	for _, run := range all {
		if names(run) {
			model = run.Model
		}
		trials[model] = append(trials[model], run)
	}
	return trials
}

func side(runs []runs.Run, arm agent.Arm, merged map[string]bool) (s Side) {
	finished, cost, pulls := ratio{}, ratio{}, ratio{}
	models, seen := map[string]int{}, map[string]bool{}
	for i, run := range runs {
		if run.Arm != arm {
			continue
		}
		s.Runs++
		if run.Model != "" {
			models[run.Model]++
		}
		subject, done := cmp.Or(run.Issue, -1-i), count(run.Outcome == agent.Success)
		finished.add(subject, done, 1)
		if run.CostUSD != nil {
			cost.add(subject, *run.CostUSD, done)
		}
		if was, closed := merged[run.Branch]; closed && !seen[run.Branch] {
			seen[run.Branch] = true
			pulls.add(subject, count(was), 1)
		}
	}
	for _, model := range slices.Sorted(maps.Keys(models)) {
		if models[model] > models[s.Model] {
			s.Model = model
		}
	}
	s.Finished, s.CostPerFinished, s.Merged = finished.share(), cost.price(), pulls.share()
	return s
}

func count(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func judge(c Comparison) Comparison {
	cost := between(c.Usual.CostPerFinished, c.Tried.CostPerFinished)
	finished := between(c.Usual.Finished, c.Tried.Finished)
	merged := between(c.Usual.Merged, c.Tried.Merged)
	arms := map[int]agent.Arm{1: agent.Tried, -1: agent.Usual}
	// A run can finish with work that nobody wants, so merging has the last word.
	c.Cheaper, c.Abler = arms[-cost.sign()], arms[cmp.Or(merged.sign(), finished.sign())]

	switch better := cmp.Or(c.Cheaper, c.Abler); {
	case c.Usual.Model != "" && c.Usual.Model == c.Tried.Model:
		c.Verdict, c.Cheaper, c.Abler = SameModel, "", ""
	case c.Cheaper != "" && c.Abler != "" && c.Cheaper != c.Abler:
		c.Verdict = TradeOff
	case better == agent.Tried:
		c.Verdict = TriedBetter
	case better == agent.Usual:
		c.Verdict = UsualBetter
	case cost.within(costMargin) && finished.within(shareMargin):
		c.Verdict = Alike
	default:
		c.Verdict, c.MoreRuns = TooEarly, moreRuns(c, cost, finished)
	}
	return c
}

// moreRuns is how many would make clear the difference that is nearest to it.
// It is rounded up to tens, being no more exact than that difference.
func moreRuns(c Comparison, cost, finished gap) int {
	runs, fewer := float64(c.Usual.Runs+c.Tried.Runs), float64(min(c.Usual.Runs, c.Tried.Runs))
	needed := max(runs*leastSubjects/max(fewer, 1), 4*leastSubjects)
	if times := min(cost.growth(costMargin), finished.growth(shareMargin)); finished.trusted {
		needed = runs * times
	}
	return 10 * int(math.Ceil(max(needed-runs, 1)/10))
}
