// Package backlog has what a pass over all open issues needs, beyond what one event does:
// a pace for its calls, files that spare the next pass work, and a report. bot.Backlog makes the pass.
package backlog

import (
	"fmt"
	"strconv"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// A Report says what a pass did, or in a dry run what it would do.
type Report struct {
	Label   string  `json:"label"`
	DryRun  bool    `json:"dry_run"`
	Open    int     `json:"open"`
	Sized   int     `json:"sized"`
	Added   int     `json:"added"`
	Removed int     `json:"removed"`
	Kept    int     `json:"kept"`   // as someone else set them, against our verdict
	Issues  []Issue `json:"issues"` // those three kinds
	Model   Model   `json:"model,omitzero"`
}

// An Issue is one whose label disagreed with its size.
type Issue struct {
	Number int    `json:"number"`
	Title  string `json:"title"`
	Action string `json:"action"` // add, remove or keep
	Reason string `json:"reason"`
}

// Model is what was asked of a model.
type Model struct {
	Questions   int     `json:"questions"`
	USD         float64 `json:"cost_usd"` // 0 if the model's price is unknown
	Failures    int     `json:"failures"`
	LastFailure string  `json:"last_failure,omitempty"`
}

// Note adds an issue to the report.
func (r *Report) Note(issue event.Issue, move request.LabelMove, reason string) {
	entry := Issue{Number: issue.Number, Title: issue.Title, Reason: reason}
	switch move {
	case request.AddLabel:
		entry.Action = "add"
		r.Added++
	case request.RemoveLabel:
		entry.Action = "remove"
		r.Removed++
	default:
		entry.Action = "keep"
		r.Kept++
	}
	r.Issues = append(r.Issues, entry)
}

// Changed counts the labels that were moved.
func (r Report) Changed() int { return r.Added + r.Removed }

// Terminal shows the report as plain text.
func (r Report) Terminal() string { return r.doc(len(r.Issues)).Terminal() }

// Markdown shows the report for a step summary, which is dropped whole if it is over 1 MiB.
func (r Report) Markdown() string { return r.doc(500).Markdown() }

func (r Report) doc(mostRows int) doc.Doc {
	page := doc.Doc{doc.RawMarkdown("### scopefit: label")}
	if len(r.Issues) > 0 {
		rows := [][]doc.Text{doc.Row("Issue", "Label", "Title", "Why")}
		for _, issue := range r.Issues[:min(mostRows, len(r.Issues))] {
			rows = append(rows, doc.Row(strconv.Itoa(issue.Number), issue.Action, text.Truncate(issue.Title, 40), issue.Reason))
		}
		page = append(page, doc.Table("rlll", rows...))
	}
	return append(page, doc.Paragraph(doc.Plain(r.totals()+r.modelNote())))
}

func (r Report) totals() string {
	format := "Sized %s of %s. Added the label %s to %s and removed it from %s."
	if r.DryRun {
		format = "Dry run: sized %s of %s. Would add the label %s to %s and remove it from %s."
	}
	totals := fmt.Sprintf(format,
		text.Commas(r.Sized), text.Count(r.Open, "open issue"), r.Label, text.Commas(r.Added), text.Commas(r.Removed))
	if r.Kept > 0 {
		totals += fmt.Sprintf(" Left %s as someone else decided.", text.Commas(r.Kept))
	}
	return totals
}

func (r Report) modelNote() (note string) {
	questions := text.Count(r.Model.Questions, "question")
	cost := "." // a question that fails costs nothing
	if r.Model.USD > 0 {
		cost = ", for about " + text.Dollars(max(r.Model.USD, 0.01)) + "."
	} else if r.Model.Failures < r.Model.Questions {
		cost = ", at a price that record.prices does not give."
	}
	switch {
	case r.Model.Questions == 0:
	case r.DryRun:
		note = " A real run would ask the model " + questions + cost + " The rules stood in for it here, so its labels may differ."
	default:
		note = " Asked the model " + questions + cost
	}
	if r.Model.Failures > 0 {
		note += fmt.Sprintf(" The model gave no opinion on %s (%s), so the rules decided, "+
			"but took off no label that scopefit had added.",
			text.Count(r.Model.Failures, "issue"), r.Model.LastFailure)
	}
	return note
}
