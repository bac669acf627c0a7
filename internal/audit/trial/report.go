package trial

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

const note = "In brackets are 95% intervals. scopefit never changes the model by itself: edit the rule."

// Doc sets the models of each trial side by side.
func Doc(trials []Comparison) (d doc.Doc) {
	for _, c := range trials {
		d = append(d, doc.Heading(4, doc.Plain(c.Title())), doc.Figures(c.Rows()),
			doc.Paragraph(doc.Prose(c.Conclusion())), doc.Paragraph(doc.Plain(note)))
	}
	return d
}

// Title says where a trial runs, in plain text.
func (c Comparison) Title() string {
	where := strings.Join(strings.Fields(c.Repository+" "+c.Workflow+" "+c.Job), " / ")
	return strings.TrimSuffix(fmt.Sprintf("Trial of %s for %s in %s", modelOf(c, agent.Tried), c.Mode, text.Truncate(where, 200)), " in ")
}

// Rows is a trial's table in plain text, the headings first.
func (c Comparison) Rows() [][]string {
	rows := [][]string{{"Model", "Runs", "Finished", "Cost a finished run"}}
	merges := c.Usual.Merged != nil || c.Tried.Merged != nil
	if merges {
		rows[0] = append(rows[0], "Merged")
	}
	for i, s := range []Side{c.Usual, c.Tried} {
		arm := []agent.Arm{agent.Usual, agent.Tried}[i]
		row := []string{modelOf(c, arm), text.Commas(s.Runs), interval(s.Finished, "%.0f%%", 100), interval(s.CostPerFinished, "$%.2f", 1)}
		if merges {
			row = append(row, interval(s.Merged, "%.0f%%", 100))
		}
		rows = append(rows, row)
	}
	return rows
}

func interval(e *Estimate, format string, scale float64) string {
	if e == nil {
		return "–"
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", scale*e.Value, scale*e.Low, scale*e.High)
}

func modelOf(c Comparison, arm agent.Arm) string {
	side := c.Usual
	if arm == agent.Tried {
		side = c.Tried
	}
	return text.Truncate(cmp.Or(side.Model, "the "+string(arm)+" model"), 60)
}

// Conclusion says in plain text what a trial shows so far.
func (c Comparison) Conclusion() string {
	const cheaper, abler = "costs less for each finished run", "gets more of the work done"
	switch better := modelOf(c, cmp.Or(c.Cheaper, c.Abler)); {
	case c.Verdict == TooEarly:
		return fmt.Sprintf("It is too early to tell. It needs about %s more runs.", text.Commas(c.MoreRuns))
	case c.Verdict == SameModel:
		return "Both sides ran the same model. If the rule names another, `scopefit doctor` finds what overrides it."
	case c.Verdict == Alike:
		return "The two are alike: within about 15% in cost, and ten points in the share finished."
	case c.Verdict == TradeOff:
		return fmt.Sprintf("It is a trade: %s %s, and %s %s.", modelOf(c, c.Cheaper), cheaper, modelOf(c, c.Abler), abler)
	case c.Cheaper == "":
		return fmt.Sprintf("So far %s is better: it %s, and no difference in cost is clear.", better, abler)
	case c.Abler == "":
		return fmt.Sprintf("So far %s is better: it %s, and no difference in work done is clear.", better, cheaper)
	default:
		return fmt.Sprintf("So far %s is better: it %s and %s.", better, cheaper, abler)
	}
}
