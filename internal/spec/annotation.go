package spec

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// An Annotation marks a line of a spec in a check run or a workflow's log. Its
// title and message are plain text.
type Annotation struct {
	Path           string
	Line           int
	Level          string // notice, warning or failure
	Title, Message string
}

// maxAnnotations is what GitHub takes in one request, and shows for one job.
const maxAnnotations = 50

// Annotations marks each feature that is not GREEN and each file with a
// problem, and then the places to cut.
func (p PullReport) Annotations() []Annotation {
	var verdicts, cuts []Annotation
	for i := range p.Features {
		f := &p.Features[i]
		work := f.Work()
		if len(work) == 0 {
			continue
		}
		a := Annotation{Path: work[0].Path, Line: 1, Level: "notice", Message: text.Truncate(strings.Join(f.Recommendations, "\n"), 2000)}
		a.Title = fmt.Sprintf("%s: %s of context, %s of the budget", f.Label(), Short(f.ContextTokens), percent(f.BudgetShare))
		split := f.NeedsSplit() && !f.Acknowledged
		if f.Fails(p.Config.Spec.FailOn) {
			a.Level = "failure"
		} else if split {
			a.Level = "warning"
		}
		if f.Status != Green || len(f.Recommendations) > 1 {
			verdicts = append(verdicts, a)
		}
		for _, missing := range f.Missing() {
			cuts = append(cuts, Annotation{missing.Path, missing.Start, "warning", "In no chunk", "This was added or changed after the split."})
		}
		for n := 1; split && f.Split == nil && n < min(len(work), maxAnnotations); n++ {
			c := work[n]
			cuts = append(cuts, Annotation{c.Path, c.Start, "notice", fmt.Sprintf("Cut here: chunk %d of %d", n+1, len(work)),
				fmt.Sprintf("%s: lines %s, %s.", c.Title, c.Lines, text.Count(c.Tokens, "token"))})
		}
	}
	for _, problem := range p.Problems {
		verdicts = append(verdicts, Annotation{problem.File, 1, "warning", "Not checked in full", problem.Message()})
	}
	all := append(verdicts, cuts...)
	return all[:min(len(all), maxAnnotations)]
}
