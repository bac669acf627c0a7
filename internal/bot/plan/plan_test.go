package plan_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/plan"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
)

var asked = request.Moment{At: time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC), Comment: 7}

func subIssue(number int) plan.SubIssue {
	return plan.SubIssue{Issue: plan.Issue{Issue: event.Issue{Number: number}}}
}

func part(state request.State, outcome agent.Outcome) []request.Request {
	r := request.Request{State: state, Asked: asked, Part: request.Part{Parent: 1}}
	if outcome != "" {
		r.Result = &request.Result{Outcome: outcome, CostUSD: new(1.0)}
	}
	return []request.Request{r}
}

func closedIssues(count int) (issues []plan.Issue) {
	for i := range count {
		issues = append(issues, plan.Issue{Issue: event.Issue{Number: 100 + i, Closed: true}})
	}
	return issues
}

func TestWhereASubIssueStands(t *testing.T) {
	for _, c := range []struct {
		change func(*plan.SubIssue)
		stage  request.Stage
		reason string
	}{
		{func(s *plan.SubIssue) { s.Requests = part(request.Finished, agent.MaxTurns) }, request.StepPaused, "reached its cap"},
		{func(s *plan.SubIssue) { s.Requests = part(request.Refused, "") }, request.StepPaused, "did not start"},
		{func(s *plan.SubIssue) { s.Requests = part(request.Unsure, "") }, request.StepPaused, "did not start"},
		{func(s *plan.SubIssue) { s.Requests = part(request.Untracked, "") }, request.StepInReview, "waits to be closed"},
		{func(s *plan.SubIssue) { s.Pull = event.Pull{Number: 9} }, request.StepInReview, "#9 to be merged"},
		{func(s *plan.SubIssue) {
			s.Requests = part(request.Finished, agent.Success)
			s.Pull = event.Pull{Number: 9, Closed: true}
		}, request.StepPaused, "closed without being merged"},
		{func(s *plan.SubIssue) {
			s.Requests = []request.Request{{State: request.Finished, Asked: asked, Limits: agent.Limits{Mode: agent.Plan}}}
		}, request.StepReady, ""},
		{func(s *plan.SubIssue) {
			s.Blockers = []plan.Issue{{Issue: event.Issue{Number: 5, Closed: true, Dropped: true}}}
		}, request.StepPaused, "#5 was closed as not planned"},
		{func(s *plan.SubIssue) { s.Blockers = closedIssues(plan.MaxBlockers) }, request.StepReady, ""},
		{func(s *plan.SubIssue) { s.Blockers = closedIssues(plan.MaxBlockers + 1) }, request.StepPaused, "more than 50 issues"},
		{func(s *plan.SubIssue) { s.Elsewhere = "acme/docs" }, request.StepPaused, "acme/docs#2 is in another repository"},
		{func(s *plan.SubIssue) { s.SubIssues = 2 }, request.StepPaused, "sub-issues of its own"},
	} {
		sub := subIssue(2)
		c.change(&sub)
		step := plan.Decide(plan.Facts{Asked: asked, Parallel: 1, SubIssues: []plan.SubIssue{sub}}).Steps[0]
		if step.Stage != c.stage || !strings.Contains(step.Reason.Cause, c.reason) {
			t.Errorf("got %s (%s), want %s (%s)", step.Stage, step.Reason.Cause, c.stage, c.reason)
		}
	}
}

func TestAnOutsidersClosingMakesNoRoom(t *testing.T) {
	closed := subIssue(2)
	closed.Closed = true
	closed.ClosedBy = "stranger"
	if d := plan.Decide(plan.Facts{Parallel: 1, SubIssues: []plan.SubIssue{closed, subIssue(3)}}); d.Next >= 0 {
		t.Error("the next one starts")
	}
	if plan.Decide(plan.Facts{Parallel: 1, SubIssues: []plan.SubIssue{closed}}).Finished() {
		t.Error("the plan is finished")
	}
}

func TestARunDoesNotStartOnARemainderWhileAnotherHoldsTheRest(t *testing.T) {
	ran := func(number int, cost float64) plan.SubIssue {
		sub := subIssue(number)
		sub.Closed = true
		sub.Requests = part(request.Finished, agent.Success)
		sub.Requests[0].Result.CostUSD = &cost
		return sub
	}
	live := subIssue(3)
	live.Requests = part(request.Started, "")
	live.Requests[0].BudgetUSD = 10
	for _, c := range []struct {
		earlier []plan.SubIssue
		want    float64 // 0 if it waits
	}{
		{[]plan.SubIssue{ran(2, 9.5), live}, 0},
		{[]plan.SubIssue{ran(2, 3), live}, 7},
		{[]plan.SubIssue{ran(2, 9.5), ran(3, 4)}, 6.5},
		{[]plan.SubIssue{ran(2, 9.5), ran(3, 10)}, 0.5}, // waiting would bring no more
	} {
		d := plan.Decide(plan.Facts{Asked: asked, Parallel: 2, BudgetUSD: 20, SubIssues: append(c.earlier, subIssue(4))})
		if waits := d.Next < 0 && d.Steps[2].Stage == request.StepWaiting; d.BudgetUSD != c.want || waits != (c.want == 0) {
			t.Errorf("it is %s with $%.2f, want $%.2f", d.Steps[2].Stage, d.BudgetUSD, c.want)
		}
	}
}

func TestACycleOfBlockersPauses(t *testing.T) {
	f := plan.Facts{Asked: asked, Parallel: 1}
	for i, blocker := range []int{4, 2, 3, 4, 7, 6, 0} { // of #2 to #8
		sub := subIssue(2 + i)
		if blocker != 0 {
			sub.Blockers = []plan.Issue{subIssue(blocker).Issue}
		}
		f.SubIssues = append(f.SubIssues, sub)
	}
	f.SubIssues[5].Closed = true // so #6 and #7 are no cycle
	f.SubIssues[4].Blockers[0].Closed = true
	d := plan.Decide(f)
	for _, step := range d.Steps[:3] {
		if step.Stage != request.StepPaused || step.Reason.Cause != "#2, #3 and #4 block one another, so none of them can start." {
			t.Errorf("%s is %s: %s", step.Issue, step.Stage, step.Reason.Cause)
		}
	}
	if behind := d.Steps[3]; behind.Reason.Cause != "It waits for #4." || d.Next != 4 {
		t.Errorf("#5 is %s (%s), and step %d starts", behind.Stage, behind.Reason.Cause, d.Next)
	}
}

// Runs end, fail and are merged in any order, and each spends up to all that it may.
func TestNoSubIssueStartsTwiceEarlyOrOverBudget(t *testing.T) {
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 0))
		f := plan.Facts{Asked: asked, Parallel: 1 + random.IntN(3), BudgetUSD: float64(1 + random.IntN(20))}
		after := map[int]int{}
		for number := 1; number <= 6; number++ {
			f.SubIssues = append(f.SubIssues, subIssue(number))
			after[number] = random.IntN(number)
		}
		for range 100 {
			random.Shuffle(6, func(i, j int) { f.SubIssues[i], f.SubIssues[j] = f.SubIssues[j], f.SubIssues[i] })
			for i, sub := range f.SubIssues {
				if j := slices.IndexFunc(f.SubIssues, func(s plan.SubIssue) bool { return s.Number == after[sub.Number] }); j >= 0 {
					f.SubIssues[i].Blockers = []plan.Issue{f.SubIssues[j].Issue}
				}
			}
			if fault := startNext(f); fault != "" {
				t.Fatalf("seed %d: %s", seed, fault)
			}
			switch sub := &f.SubIssues[0]; {
			case len(sub.Requests) == 0:
			case sub.Requests[0].State.Live():
				r := &sub.Requests[0]
				r.State = request.Finished
				outcome := []agent.Outcome{agent.Success, agent.Success, agent.MaxTurns}[random.IntN(3)]
				r.Result = &request.Result{Outcome: outcome, CostUSD: new(r.BudgetUSD * min(1, 1.5*random.Float64()))}
			default:
				sub.Closed = sub.Requests[0].Succeeded()
			}
		}
	}
}

// startNext obeys one decision, and says what is wrong with it.
func startNext(f plan.Facts) (fault string) {
	d := plan.Decide(f)
	committed, busy := d.BudgetUSD, 0
	for i, sub := range f.SubIssues {
		if !sub.Closed && i != d.Next && d.Steps[i].Reason.Cause == "" {
			return fmt.Sprintf("#%d waits without a reason", sub.Number)
		}
		for _, r := range sub.Requests {
			if r.State.Live() {
				committed += r.BudgetUSD
			} else {
				committed += *r.Result.CostUSD
			}
			if !sub.Closed && (r.State.Live() || r.Succeeded()) {
				busy++
			}
		}
	}
	if d.Next < 0 {
		return ""
	}
	next := &f.SubIssues[d.Next]
	switch {
	case len(next.Requests) > 0:
		return "a second start"
	case len(next.Blockers) > 0 && !next.Blockers[0].Closed:
		return "an early start"
	case busy >= f.Parallel:
		return "too many at once"
	case d.BudgetUSD <= 0 || committed > f.BudgetUSD+1e-6:
		return fmt.Sprintf("$%.2f of $%.2f is committed", committed, f.BudgetUSD)
	}
	next.Requests = part(request.Started, "")
	next.Requests[0].BudgetUSD = d.BudgetUSD
	return ""
}
