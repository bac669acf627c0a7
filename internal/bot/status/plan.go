package status

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

const planFooter = "<sub>With write access, comment `/scopefit stop` to stop it all, " +
	"or `/scopefit run all` to go on after a pause or a change.</sub>"

// A Pause is one reason why part of a plan goes no further without a person.
type Pause struct {
	ID     string // the same for as long as the reason stands
	Reason text.Problem
}

// Marker is in the comment that told of the pause.
func (p Pause) Marker() string { return "<!-- scopefit:pause " + p.ID + " -->" }

// Pauses lists those of a plan that is under way. Sub-issues that have the same reason share one.
func Pauses(r request.Request) (pauses []Pause) {
	if r.State != request.RunningAll {
		return nil
	}
	for _, step := range r.Plan.Steps {
		if step.Stage == request.StepPaused && !slices.ContainsFunc(pauses, func(p Pause) bool { return p.Reason == step.Reason }) {
			sum := sha256.Sum256([]byte(r.Key + step.Reason.Cause))
			pauses = append(pauses, Pause{ID: fmt.Sprintf("%.6x", sum), Reason: step.Reason})
		}
	}
	return pauses
}

// PauseNotice renders the comment that tells of new pauses.
func PauseNotice(pauses []Pause, phrase string) string {
	var markers []string
	for _, pause := range pauses {
		markers = append(markers, pause.Marker())
	}
	return render(strings.Join(markers, "\n"), describePauses(pauses), phrase)
}

func describePauses(pauses []Pause) (page doc.Doc) {
	for _, pause := range pauses[:min(len(pauses), maxRows)] {
		cause := text.Truncate(pause.Reason.Cause, 2*maxItemChars)
		page = append(page, doc.Paragraph(bold("Paused."), doc.ProseWithIssues(" "+cause+" "+pause.Reason.Remedy)))
	}
	return page
}

// latestPlan shows the issue's latest plan that was begun, if it has had one.
func latestPlan(requests []request.Request) doc.Doc {
	for _, r := range slices.Backward(requests) {
		if r.Plan != nil && len(r.Plan.Steps) > 0 {
			state, figures := PlanHeadline(r)
			headline := doc.Paragraph(bold(state), doc.Plain(" "+figures))
			return append(doc.Doc{headline, stepTable(r)}, describePauses(Pauses(r))...)
		}
	}
	return nil
}

// PlanHeadline says in two parts where a plan stands, as in "Finished." and "3 of 3 sub-issues done. Total cost: $9.00."
func PlanHeadline(r request.Request) (state, figures string) {
	done, planned := 0, 0
	for _, step := range r.Plan.Steps {
		if step.Stage == request.StepDone {
			done++
		}
		if step.Stage != request.StepDropped {
			planned++
		}
	}
	return stateSentence(r), fmt.Sprintf("%d of %s done. %s", done, text.Count(planned, "sub-issue"), totalCost(r))
}

// totalCost says what a plan has cost so far.
func totalCost(r request.Request) string {
	var total request.Step
	awaited := false
	for _, step := range r.Plan.Steps {
		if awaitsCost(r, step) {
			awaited = true
			continue
		}
		total.CostUSD += step.CostUSD
		total.Partial = total.Partial || step.Partial
	}
	budget := r.Given.BudgetUSD
	if awaited && total.CostUSD == 0 && !total.Partial {
		const later = "The cost is shown when a run ends."
		if budget > 0 {
			return "The budget is " + text.Dollars(budget) + ". " + later
		}
		return later
	}
	total.Partial = total.Partial || awaited
	words := "Total cost: " + stepCost(total, "$0.00")
	if budget > 0 {
		words += ", of a budget of " + text.Dollars(budget)
	}
	return words + "."
}

// awaitsCost reports whether a step has no cost because its run is still under way.
func awaitsCost(r request.Request, step request.Step) bool {
	return r.State == request.RunningAll && step.Stage == request.StepRunning && step.CostUSD == 0
}

// A StepRow is a sub-issue's line of its parent's status comment, in plain text.
type StepRow struct {
	State, Cost string
	Reason      text.Problem // what it waits for, while the plan is under way
}

// StepRowOf describes where one step of r's plan stands.
func StepRowOf(r request.Request, step request.Step) StepRow {
	row := StepRow{State: string(step.Stage), Cost: stepCost(step, "–")}
	if awaitsCost(r, step) {
		row.Cost = "–"
	}
	switch {
	case step.Stage.Closed():
	case r.State != request.RunningAll: // nothing follows it any more
		row.State = "not done"
	default:
		row.Reason = step.Reason
	}
	return row
}

func stepTable(r request.Request) doc.Block {
	rows := [][]doc.Text{doc.Row("Sub-issue", "State", "Pull request", "Cost")}
	for _, step := range r.Plan.Steps {
		row := StepRowOf(r, step)
		state := doc.Link(doc.Plain(row.State), step.Run.URL)
		reason := doc.ProseWithIssues(text.Truncate(row.Reason.Cause, maxItemChars/2))
		switch request.Stage(row.State) {
		case request.StepWaiting: // a pause is given in full below
			state = reason
		case request.StepInReview:
			state = doc.Join(state, doc.Plain(". "), reason)
		}
		pull := "–"
		if step.Pull != 0 {
			pull = fmt.Sprintf("#%d", step.Pull)
		}
		issue := doc.Join(doc.ProseWithIssues(step.Issue), doc.Plain(" "+step.Title))
		rows = append(rows, []doc.Text{issue, state, doc.ProseWithIssues(pull), doc.Plain(row.Cost)})
	}
	return doc.Table("lllr", rows...)
}

func stepCost(step request.Step, nothing string) string {
	switch {
	case step.Partial && step.CostUSD > 0:
		return "at least " + text.Dollars(step.CostUSD)
	case step.Partial:
		return "unknown"
	case step.CostUSD > 0:
		return text.Dollars(step.CostUSD)
	}
	return nothing
}

func planWords(r request.Request) string {
	switch {
	case r.State == request.RanAll:
		return "finished"
	case r.State == request.Failed:
		return "ended"
	case r.State != request.RunningAll:
		return "not started"
	}
	return "running the sub-issues"
}
