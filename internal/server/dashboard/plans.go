package dashboard

import (
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/event"
)

// A plan is the progress of one "/scopefit run all", in the words of its parent's status comment.
type plan struct {
	request.Request
	Headline, Figures string
	Steps             []step
}

// A step is one of a plan's sub-issues. Its title is left out, since the page shows no text of issues.
type step struct {
	status.StepRow
	Issue, IssueURL string
	Pull            event.Ref
	RunURL          string
}

// Tone is the class that colours the step's state.
func (s step) Tone() string {
	switch request.Stage(s.State) {
	case request.StepDone:
		return "good"
	case request.StepReady, request.StepRunning, request.StepInReview:
		return "live"
	case request.StepPaused:
		return "warn"
	}
	return "quiet"
}

// begunPlan reports whether r is a plan that has looked at its sub-issues, and that no later one has replaced.
func begunPlan(r request.Request) bool {
	return r.Plan != nil && len(r.Plan.Steps) > 0 && r.State != request.Released
}

// plansOf gives the latest plan of each parent, those that are under way first. The requests come newest first.
func plansOf(requests []request.Request) newest[plan] {
	var underWay, ended []request.Request
	seen := map[string]bool{}
	for _, r := range requests {
		if !begunPlan(r) || seen[r.Ref.String()] {
			continue
		}
		seen[r.Ref.String()] = true
		if r.State.Pending() {
			underWay = append(underWay, r)
		} else {
			ended = append(ended, r)
		}
	}
	all := slices.Concat(underWay, ended)
	plans := newest[plan]{More: len(all) > maxPlans}
	for _, r := range first(all, maxPlans) {
		plans.Rows = append(plans.Rows, planOf(r))
	}
	return plans
}

func planOf(r request.Request) plan {
	p := plan{Request: r}
	p.Headline, p.Figures = status.PlanHeadline(r)
	for _, stored := range r.Plan.Steps {
		s := step{
			StepRow: status.StepRowOf(r, stored), Issue: stored.Issue, RunURL: stored.Run.URL,
			Pull: event.Ref{Repo: r.Ref.Repo, Number: stored.Pull},
		}
		if number, here := strings.CutPrefix(stored.Issue, "#"); here {
			s.IssueURL = event.Ref{Repo: r.Ref.Repo, Number: positive(number)}.URL()
		}
		p.Steps = append(p.Steps, s)
	}
	return p
}
