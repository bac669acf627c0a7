package doctor

import (
	"encoding/json"
	"fmt"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// A Severity says whether a finding makes doctor fail.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is one mistake and how to fix it. For an App, File is the address of its page.
type Finding struct {
	Check    string
	Severity Severity
	text.Problem
}

// MarshalJSON gives the form that --json documents.
func (f Finding) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Check    string   `json:"check"`
		Severity Severity `json:"severity"`
		setup.ProblemJSON
	}{f.Check, f.Severity, setup.ProblemJSON(f.Problem)})
}

// A Report is what [Examine] found.
type Report struct {
	Workflows  int       `json:"workflows"`
	AppChecked bool      `json:"app_checked"`
	Findings   []Finding `json:"findings"`
}

// Count returns the number of findings of a severity.
func (r Report) Count(severity Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Doc lists the findings in the form that editors link to a file, and sums them up.
func (r Report) Doc() doc.Doc {
	var lines []string
	for _, f := range r.Findings {
		lines = append(lines, fmt.Sprintf("%s: %s: %s [%s]", f.Place(), f.Severity, f.Cause, f.Check), "    fix: "+f.Remedy)
	}
	checked := []string{"the config", text.Count(r.Workflows, "workflow")}
	if r.AppChecked {
		checked = append(checked, "the App")
	}
	found := "no problems"
	if len(r.Findings) > 0 {
		found = text.Count(r.Count(Error), "error") + ", " + text.Count(r.Count(Warning), "warning")
	}
	return doc.Doc{doc.Lines(lines...), doc.Lines("Checked " + text.List(checked, "and") + ": " + found + ".")}
}
