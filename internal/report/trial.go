package report

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

const trialNote = "In brackets are 95% intervals. scopefit never changes the model by itself: edit the rule."

// TrialsText sets the models of each trial side by side, for a terminal.
func TrialsText(trials []trial.Comparison) string {
	var out strings.Builder
	for _, c := range trials {
		fmt.Fprintf(&out, "\n%s\n", text.Printable(TrialTitle(c)))
		columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
		for _, row := range TrialRows(c) {
			fmt.Fprintln(columns, strings.Join(escaped(row, text.Printable), "\t"))
		}
		_ = columns.Flush() // writing to a strings.Builder cannot fail
		fmt.Fprintf(&out, "%s\n%s\n", text.Printable(TrialVerdict(c)), trialNote)
	}
	return out.String()
}

// TrialsMarkdown is [TrialsText] for a step summary.
func TrialsMarkdown(trials []trial.Comparison) string {
	var out strings.Builder
	for _, c := range trials {
		fmt.Fprintf(&out, "\n#### %s\n\n", markdown.Escape(TrialTitle(c)))
		for i, row := range TrialRows(c) {
			fmt.Fprintf(&out, "| %s |\n", strings.Join(escaped(row, markdown.Escape), " | "))
			if i == 0 {
				fmt.Fprintf(&out, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
			}
		}
		fmt.Fprintf(&out, "\n%s %s\n", markdown.Escape(TrialVerdict(c)), trialNote)
	}
	return out.String()
}

func escaped(cells []string, escape func(string) string) []string {
	for i, cell := range cells {
		cells[i] = escape(cell)
	}
	return cells
}

// TrialTitle says where a trial runs, in plain text.
func TrialTitle(c trial.Comparison) string {
	where := strings.Join(strings.Fields(c.Repository+" "+c.Workflow+" "+c.Job), " / ")
	return strings.TrimSuffix(fmt.Sprintf("Trial of %s for %s in %s", modelOf(c, agent.Tried), c.Mode, text.Truncate(where, 200)), " in ")
}

// TrialRows is a trial's table in plain text, the headings first.
func TrialRows(c trial.Comparison) [][]string {
	rows := [][]string{{"Model", "Runs", "Finished", "Cost a finished run"}}
	merges := c.Usual.Merged != nil || c.Tried.Merged != nil
	if merges {
		rows[0] = append(rows[0], "Merged")
	}
	for i, s := range []trial.Side{c.Usual, c.Tried} {
		arm := []agent.Arm{agent.Usual, agent.Tried}[i]
		row := []string{modelOf(c, arm), text.Commas(s.Runs), interval(s.Finished, "%.0f%%", 100), interval(s.CostPerFinished, "$%.2f", 1)}
		if merges {
			row = append(row, interval(s.Merged, "%.0f%%", 100))
		}
		rows = append(rows, row)
	}
	return rows
}

func interval(e *trial.Estimate, format string, scale float64) string {
	if e == nil {
		return "–"
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", scale*e.Value, scale*e.Low, scale*e.High)
}

func modelOf(c trial.Comparison, arm agent.Arm) string {
	side := c.Usual
	if arm == agent.Tried {
		side = c.Tried
	}
	return text.Truncate(cmp.Or(side.Model, "the "+string(arm)+" model"), 60)
}

// TrialVerdict says in plain text what a trial shows so far.
func TrialVerdict(c trial.Comparison) string {
	const cheaper, abler = "costs less for each finished run", "gets more of the work done"
	switch better := modelOf(c, cmp.Or(c.Cheaper, c.Abler)); {
	case c.Verdict == trial.TooEarly:
		return fmt.Sprintf("It is too early to tell. It needs about %s more runs.", text.Commas(c.MoreRuns))
	case c.Verdict == trial.SameModel:
		return "Both sides ran the same model. If the rule names another, `scopefit doctor` finds what overrides it."
	case c.Verdict == trial.Alike:
		return "The two are alike: within about 15% in cost, and ten points in the share finished."
	case c.Verdict == trial.TradeOff:
		return fmt.Sprintf("It is a trade: %s %s, and %s %s.", modelOf(c, c.Cheaper), cheaper, modelOf(c, c.Abler), abler)
	case c.Cheaper == "":
		return fmt.Sprintf("So far %s is better: it %s, and no difference in cost is clear.", better, abler)
	case c.Abler == "":
		return fmt.Sprintf("So far %s is better: it %s, and no difference in work done is clear.", better, cheaper)
	default:
		return fmt.Sprintf("So far %s is better: it %s and %s.", better, cheaper, abler)
	}
}
