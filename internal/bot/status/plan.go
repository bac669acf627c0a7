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
			return append(doc.Doc{planHeadline(r), stepTable(r)}, describePauses(Pauses(r))...)
		}
	}
	return nil
}

func planHeadline(r request.Request) doc.Block {
	var total request.Step
	done, planned := 0, 0
	for _, step := range r.Plan.Steps {
		total.CostUSD += step.CostUSD
		total.Partial = total.Partial || step.Partial
		if step.Stage == request.StepDone {
			done++
		}
		if step.Stage != request.StepDropped {
			planned++
		}
	}
	figures := fmt.Sprintf(" %d of %s done. Total cost: %s", done, text.Count(planned, "sub-issue"), stepCost(total, "$0.00"))
	if budget := r.Given.BudgetUSD; budget > 0 {
		figures += ", of a budget of " + text.Dollars(budget)
	}
	state := stateWords(r)
	return doc.Paragraph(bold(strings.ToUpper(state[:1])+state[1:]+"."), doc.Plain(figures+"."))
}

func stepTable(r request.Request) doc.Block {
	rows := [][]doc.Text{doc.Row("Sub-issue", "State", "Pull request", "Cost")}
	for _, step := range r.Plan.Steps {
		state := doc.Link(doc.Plain(string(step.Stage)), step.Run.URL)
		reason := doc.ProseWithIssues(text.Truncate(step.Reason.Cause, maxItemChars/2))
		switch {
		case step.Stage.Closed():
		case r.State != request.RunningAll: // nothing follows it any more
			state = doc.Link(doc.Plain("not done"), step.Run.URL)
		case step.Stage == request.StepWaiting: // a pause is given in full below
			state = reason
		case step.Stage == request.StepInReview:
			state = doc.Join(state, doc.Plain(". "), reason)
		}
		pull := "–"
		if step.Pull != 0 {
			pull = fmt.Sprintf("#%d", step.Pull)
		}
		issue := doc.Join(doc.ProseWithIssues(step.Issue), doc.Plain(" "+step.Title))
		rows = append(rows, []doc.Text{issue, state, doc.ProseWithIssues(pull), doc.Plain(stepCost(step, "–"))})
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
