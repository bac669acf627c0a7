package audit

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// This file has the sentences that every form of the report shares. They are plain text.

const noAgentRuns = "Found no run of Claude. scopefit knows the runs of claude-code-action, " +
	"in workflows that are still on the default branch, or in the logs that it is given."

// headline says what the agent costs now, beside what it cost before.
func (r Report) headline() string {
	switch t := r.Total; {
	case t.Runs == 0 && r.leftOut > 0:
		return "Found no run of Claude within the dates. Change --since or --until to see the " +
			text.Count(r.leftOut, "run") + " outside them."
	case t.Runs == 0:
		return noAgentRuns
	case t.Unknown == t.Runs:
		return strings.TrimSpace(text.Count(t.Runs, "run")+" of unknown cost "+r.period()) + "."
	case r.Recent == nil || r.Recent.Runs == t.Runs || r.Change == nil:
		return strings.TrimSpace(text.Count(t.Runs, "run")+" cost "+atLeast(t.CostUSD, t.Unknown)+" "+r.period()) + "."
	}
	before := r.Change.Before
	earlier := text.Dollars(before.CostUSD) + " in the 30 days before"
	if before.days() < monthDays {
		earlier = fmt.Sprintf("%s a month in the %.0f days before", roughly(before.MonthlyUSD), before.days())
	}
	return fmt.Sprintf("The 30 days to %s cost %s, %s %s.",
		longDate(r.Until), atLeast(r.Recent.CostUSD, r.Recent.Unknown), r.Change.direction(), earlier)
}

func atLeast(dollars float64, unknown int) string {
	if unknown > 0 {
		return "at least " + text.Dollars(dollars)
	}
	return text.Dollars(dollars)
}

// direction leads up to the earlier cost, as in "up 135% from".
func (c Change) direction() string {
	if c.Before.MonthlyUSD == 0 {
		return "against"
	}
	switch percent := math.Round(100 * (c.After.MonthlyUSD/c.Before.MonthlyUSD - 1)); {
	case percent > 0:
		return fmt.Sprintf("up %.0f%% from", percent)
	case percent < 0:
		return fmt.Sprintf("down %.0f%% from", -percent)
	}
	return "level with"
}

func (r Report) forecast() string {
	m := r.Total.Month
	if m == nil {
		return ""
	}
	return fmt.Sprintf("At the present rate, the next 30 days will cost about %s (%s).", roughly(m.Expected), monthRange(m))
}

// comparison is the headline of --compare.
func (c Change) comparison() string {
	line := fmt.Sprintf("Since %s the agent costs %s a month, %s %s before.",
		longDate(c.After.From), roughly(c.After.MonthlyUSD), c.direction(), roughly(c.Before.MonthlyUSD))
	if min(c.Before.days(), c.After.days()) < leastDays {
		line += " One side is shorter than a week, so this may be chance."
	}
	return line
}

// causes names both parts of a change, the larger first.
func (s Split) causes() string {
	more := signed(s.MoreRunsUSD) + " from " + either(s.MoreRunsUSD, "more", "fewer") + " runs"
	dearer := signed(s.DearerRunsUSD) + " from " + either(s.DearerRunsUSD, "dearer", "cheaper") + " runs"
	switch {
	case cents(s.DearerRunsUSD) == 0:
		return more
	case cents(s.MoreRunsUSD) == 0:
		return dearer
	case math.Abs(s.MoreRunsUSD) > math.Abs(s.DearerRunsUSD):
		return more + ", " + dearer
	}
	return dearer + ", " + more
}

func either(change float64, up, down string) string {
	if change < 0 {
		return down
	}
	return up
}

func signed(dollars float64) string { return either(dollars, "+", "-") + roughly(math.Abs(dollars)) }

// moves has a sentence or two for each of the few moves that matter.
func (r Report) moves(c Change) (sentences []string) {
	const most, leastShare = 3, 0.02
	for _, m := range c.Moves[:min(len(c.Moves), most)] {
		if math.Abs(m.USD()) <= leastShare*max(c.Before.MonthlyUSD, c.After.MonthlyUSD) {
			break
		}
		sentences = append(sentences, r.Where(m.Places)+" "+c.describe(m))
	}
	return sentences
}

// describe says what the workflows of a move did.
func (c Change) describe(m Move) string {
	before := runs.Sum(m.before)
	after := runs.Sum(m.after)
	var line string
	switch dollars := signed(m.USD()); {
	case before.Runs == 0:
		return fmt.Sprintf("is new (%s), with %s.", dollars, text.Count(after.Runs, "run"))
	case after.Runs == 0:
		return fmt.Sprintf("no longer runs (%s).", dollars)
	case m.Model.To != "":
		line = fmt.Sprintf("changed from %s to %s, first on %s (%s).", m.Model.From, m.Model.To, shortDate(m.Model.At), dollars)
	default:
		line = fmt.Sprintf("costs %s (%s).", either(m.USD(), "more", "less"), dollars)
	}
	line += fmt.Sprintf(" A run went from %s to %s, and runs a month from %.0f to %.0f.",
		text.Dollars(before.MeanCost()), text.Dollars(after.MeanCost()),
		float64(before.Runs)*c.Before.perMonth(), float64(after.Runs)*c.After.perMonth())
	if top := costliestFirst(m.after)[0]; top.Cost() >= runawayCost(slices.Concat(m.before, m.after)) &&
		m.USD() > 0 && top.Cost()*c.After.perMonth() > m.USD()/2 {
		line += " Most of the rise is a single run, of " + text.Dollars(top.Cost()) + "."
	}
	return line
}

// nothingToMend stands in for the actions. A reader whose bill has risen is told where to go next.
func (r Report) nothingToMend() string {
	const clearly = 1.2 // times as much
	const line = "The last 30 days show nothing to mend."
	if c := r.Change; c != nil && c.After.MonthlyUSD > clearly*c.Before.MonthlyUSD {
		return line + " To see what a cheaper model, a skip or a limit would save, " +
			"write it in a config and run again with --what-if FILE."
	}
	return line
}

// saving says what an action is worth.
func (r Report) saving(a Action) string {
	switch {
	case a.SavingUSD == 0:
		return "saves no money"
	case !r.hasWeek():
		return "would have saved about " + roughly(a.SavingUSD)
	}
	return "saves about " + roughly(a.SavingUSD) + " a month"
}

// reasons gives an action's evidence, and the assumption behind its saving.
func (a Action) reasons() string {
	if a.Assumption == "" {
		return a.Detail
	}
	return a.Detail + " The saving assumes that " + a.Assumption + "."
}

func (r Report) period() string {
	switch from, until := longDate(r.From), longDate(r.Until); {
	case r.From.IsZero():
		return ""
	case from == until:
		return "on " + from
	default:
		return "from " + from + " to " + until
	}
}

func longDate(t time.Time) string  { return t.Format("2 Jan 2006") }
func shortDate(t time.Time) string { return t.Format("2 Jan") }

// roughly leaves out the cents of an estimate, unless they are most of it.
func roughly(dollars float64) string {
	if dollars > 0 && dollars < 1 {
		return text.Dollars(dollars)
	}
	return "$" + text.Commas(int(dollars+0.5))
}

func monthRange(m *Month) string { return roughly(m.Low) + " to " + roughly(m.High) }
