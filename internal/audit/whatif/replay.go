package whatif

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// A replay is that of one repository, whose runs share its limits.
type replay struct {
	result       *Result
	cfg, current config.Config

	started []runs.Run // as they would have gone, in the order in which they began
	byJob   map[jobKey][]runs.Run
}

type jobKey struct{ workflow, job string }

// play decides on one run, and adds what becomes of it to the result and to the past.
func (r *replay) play(run runs.Run) {
	work := r.workOf(run)
	cfg := r.cfg
	cfg.Rules = r.judgeable(work, run)
	decision := policy.Decide(work, agent.Limits{}, cfg)
	if !decision.FixedCap && decision.Limits.MaxTurns < run.Turns { // history can only raise a cap, and is slow to read
		work.Ledger = endedBy(work.Now, r.byJob[jobKey{run.Workflow, run.Job}])
		decision = policy.Decide(work, agent.Limits{}, cfg)
	}
	if !decision.Skip.IsZero() {
		r.result.Skipped = append(r.result.Skipped, stopOf(run, decision.Skip.Cause))
		return
	}
	if refusal := r.check(run, decision); !refusal.IsZero() {
		stop := stopOf(run, refusal.Cause)
		stop.Refused = true
		r.result.Skipped = append(r.result.Skipped, stop)
		return
	}

	replayed := r.within(decision.Limits, r.onModel(decision.Limits.Model, run))
	r.result.CostUSD += replayed.Cost()
	if run.Outcome == agent.Success && replayed.CutOff() {
		r.result.CutOff = append(r.result.CutOff, stopOf(run, cutOffReason(run, replayed)))
	}
	line := asLedgerLine(replayed, work.Now)
	r.started = append(r.started, line)
	r.byJob[jobKey{run.Workflow, run.Job}] = append(r.byJob[jobKey{run.Workflow, run.Job}], line)
}

// workOf is what the cap step would have known of the run, as far as its log shows that.
func (r *replay) workOf(run runs.Run) policy.Work {
	e := event.Event{Name: run.Event, Issue: event.Issue{Number: cmp.Or(run.Pull, run.Issue), IsPull: run.Pull != 0}}
	trigger := policy.Trigger{Mentioned: run.Log.Mention}
	if run.Log.ReadOnly {
		trigger.Step.CanPush = new(false)
	}
	w := policy.WorkOn(e, trigger, r.cfg)
	if run.Log.Recorded {
		w.Mode = run.Mode
	}
	w.Workflow = run.Workflow
	w.Job = run.Job
	w.Subject = cmp.Or(w.Subject, run.RunID)
	w.Now = startOf(run)
	w.FilesToRead = run.Predicted.Files
	w.EarlierRuns = r.reviewsBefore(run)

	// An adopted job's log shows the limits that scopefit gave it, which the new config replaces.
	stated := agent.Limits{MaxTurns: run.MaxTurns, BudgetUSD: run.BudgetUSD, Model: run.Model}
	if run.Log.Recorded {
		given := policy.Decide(w, agent.Limits{}, r.current)
		if given.FixedCap && given.Limits.MaxTurns == run.MaxTurns || run.Predicted.MaxTurns == run.MaxTurns {
			stated.MaxTurns = 0
		}
		if given.Limits.BudgetUSD == run.BudgetUSD {
			stated.BudgetUSD = 0
		}
	}
	w.Stated = stated
	return w
}

// reviewsBefore counts the earlier workflow runs in which the job reviewed the run's pull request.
func (r *replay) reviewsBefore(run runs.Run) (count int) {
	if run.Pull == 0 || !onPullEvent(run) {
		return 0
	}
	reviewed := map[string]bool{} // every leg of a matrix must have
	for _, earlier := range r.byJob[jobKey{run.Workflow, run.Job}] {
		if earlier.Pull != run.Pull || !onPullEvent(earlier) || run.RunID != 0 && earlier.RunID == run.RunID {
			continue
		}
		round := earlier.ID
		if earlier.RunID != 0 {
			round = fmt.Sprint(earlier.RunID)
		}
		soFar, known := reviewed[round]
		reRun := earlier.RunAttempt > 1 // only the last attempt counts
		ended := !earlier.At.After(startOf(run))
		reviewed[round] = (soFar || !known || reRun) && ended && earlier.Reviewed(run.Pull, time.Time{})
	}
	for _, yes := range reviewed {
		if yes {
			count++
		}
	}
	return count
}

func onPullEvent(run runs.Run) bool {
	return run.Event == event.PullRequest || run.Event == event.PullRequestTarget
}

// check counts as the cap step does when the collector keeps up: a run
// that has ended at its cost, and one that is under way at its budget.
func (r *replay) check(run runs.Run, decision policy.Decision) text.Problem {
	now := startOf(run)
	limits := slices.DeleteFunc(decision.JobLimits(), func(limit policy.Limit) bool { return !r.countable(limit, run) })
	if len(limits) == 0 {
		return text.Problem{}
	}
	since := policy.CountFrom(limits, now)
	first, _ := slices.BinarySearchFunc(r.started, since.AddDate(0, 0, -1), func(line runs.Run, t time.Time) int {
		return line.Log.JobStarted.Compare(t)
	})
	activity := policy.Activity{
		Self: policy.Place{
			Run: policy.ListedRun{Workflow: run.Workflow, Actor: run.Requester},
			Job: runs.AgentJob{ID: cmp.Or(run.Job, "job")},
		},
		Ledger: endedBy(now, r.started[first:]),
	}
	past := activity.Past(r.cfg, since)
	for _, line := range r.started[first:] {
		if line.At.After(now) {
			past = append(past, runs.Run{
				Reserved: true, Live: true, RequestID: line.ID, At: line.Log.JobStarted,
				Workflow: line.Workflow, Job: line.Job, Requester: line.Sender, BudgetUSD: line.BudgetUSD,
			})
		}
	}
	return policy.Check(limits, past, activity.Next(now, decision.Limits.BudgetUSD))
}

func endedBy(now time.Time, lines []runs.Run) []runs.Run {
	return slices.DeleteFunc(slices.Clone(lines), func(line runs.Run) bool { return line.At.After(now) })
}

// asLedgerLine is what later runs would know of this one.
func asLedgerLine(run runs.Run, start time.Time) runs.Run {
	run.Log.JobStarted = start
	run.At = start.Add(time.Duration(run.DurationMS) * time.Millisecond)
	run.Sender = runs.SenderKey(run.Requester)
	if run.Fork { // its log is not believed
		run.CostUSD = nil
		run.Turns = 0
	}
	return run
}

// onModel prices the run on another model.
func (r *replay) onModel(model string, run runs.Run) runs.Run {
	if model == run.Model || run.CostUSD == nil {
		return run
	}
	ratio, known := r.cfg.Record.Prices.Ratio(model, run.Model)
	switch {
	case !known:
		r.result.cannotJudge("model: "+model, fmt.Sprintf("no price is known for it or for %s; state both under `record.prices`",
			cmp.Or(run.Model, "a run whose log names no model")))
	case ratio != 1:
		r.result.assume(fmt.Sprintf("`%s` uses as many tokens as `%s`, at %.2g times the list price", model, run.Model, ratio))
		run.CostUSD = new(run.Cost() * ratio)
	}
	return run
}

// within ends the run at the first of its limits that it reaches.
func (r *replay) within(limits agent.Limits, run runs.Run) runs.Run {
	byTurns, byBudget := 1.0, 1.0 // the share of the run that each allows
	if turns := turnsOf(run); 0 < limits.MaxTurns && limits.MaxTurns < turns {
		byTurns = float64(limits.MaxTurns) / float64(turns)
	}
	lowered := limits.BudgetUSD > 0 && (run.BudgetUSD == 0 || limits.BudgetUSD < run.BudgetUSD)
	if lowered && limits.BudgetUSD < run.Cost() { // a run passes even its own budget, by the cost of its last turn
		byBudget = limits.BudgetUSD / run.Cost()
	}
	higherCap := run.Outcome == agent.MaxTurns && limits.MaxTurns > run.MaxTurns
	if higherCap || run.Outcome == agent.MaxBudget && !lowered && limits.BudgetUSD != run.BudgetUSD {
		r.result.assume("a run that was cut off costs no more under a higher limit")
	}
	run.MaxTurns = limits.MaxTurns
	run.BudgetUSD = limits.BudgetUSD
	share := min(byTurns, byBudget)
	if share == 1 {
		return run
	}
	run.Outcome = agent.MaxBudget
	if byTurns < byBudget {
		run.Outcome = agent.MaxTurns
		r.result.assume("every turn of a run costs the same")
	}
	run.Turns = int(float64(run.Turns) * share)
	run.DurationMS = int64(float64(run.DurationMS) * share)
	if run.CostUSD != nil {
		run.CostUSD = new(runs.RoundDollars(run.Cost() * share))
	}
	return run
}

// turnsOf is at most the run's own cap. A log counts parallel calls as turns, so its figure can be higher.
func turnsOf(run runs.Run) int { return min(run.Turns, cmp.Or(run.MaxTurns, run.Turns)) }

func cutOffReason(run, replayed runs.Run) string {
	if replayed.Outcome == agent.MaxBudget {
		return fmt.Sprintf("It cost %s, and its budget would be %s.", text.Dollars(run.Cost()), text.Dollars(replayed.BudgetUSD))
	}
	took := text.Count(turnsOf(run), "turn")
	if run.TurnsAtMost {
		took = "up to " + took
	}
	return fmt.Sprintf("It took %s, and its cap would be %d.", took, replayed.MaxTurns)
}
