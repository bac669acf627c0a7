package report

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
)

// SizeWorking is the arithmetic behind a size, under both profiles, and any
// proposed slices, for a terminal.
func SizeWorking(r sizing.Result, slices []slice.Slice) string {
	var sheet worksheet
	w := r.Working
	sheet.complexity(w.Complexity)
	sheet.scope(w.Scope)
	sheet.score(w.Score)
	sheet.turns(r)

	var out strings.Builder
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprint(columns, sheet.String())
	_ = columns.Flush() // writing to a strings.Builder cannot fail
	fmt.Fprintf(&out, "\n%-11s %s, %s\n", config.Calibrated+":", text.Count(w.Cap.Turns, "turn"), fitWords(w.Score.Over()))
	fmt.Fprintf(&out, "%-11s %s, %s\n", config.Classic+":", text.Count(w.ClassicTurns, "turn"), fitWords(w.Scope.Over()))
	if len(slices) > 0 {
		fmt.Fprintf(&out, "\nProposed slices\n%s", slice.Text(slices))
	}
	return out.String()
}

// A worksheet is sections of figures, each with what it stands for.
type worksheet struct{ strings.Builder }

func (s *worksheet) section(title string) { fmt.Fprintf(s, "\n%s\n", title) }

func (s *worksheet) line(figure, format string, args ...any) {
	fmt.Fprintf(s, "%s\t  %s\n", figure, fmt.Sprintf(format, args...))
}

func (s *worksheet) complexity(c sizing.Complexity) {
	s.section("Complexity score (the classic cap)")
	s.line(text.Commas(c.Base), "base")
	sum := c.Base
	for _, m := range c.Matches {
		s.line(fmt.Sprintf("+%d", m.Points), "%s (%s)", m.Meaning, m.Name)
		sum += m.Points
	}
	if sum > c.Score {
		s.line(fmt.Sprintf("= %d", c.Score), "the most it may be")
	} else {
		s.line(fmt.Sprintf("= %d", c.Score), "points")
	}
}

func (s *worksheet) scope(scope sizing.Scope) {
	terms := scope.Terms
	s.section("Output-token scope (the classic oversize rule)")
	s.line(text.Commas(terms.Base), "base")
	s.line("+"+text.Commas(scope.Files*terms.PerFile), "%s × %s", text.Count(scope.Files, "file"), text.Commas(terms.PerFile))
	s.line("+"+text.Commas(scope.Steps*terms.PerStep), "%s: %s of %d × %s",
		text.Count(scope.Characters, "character"), text.Count(scope.Steps, "step"), terms.StepChars, text.Commas(terms.PerStep))
	if scope.ReadOnly {
		s.line(fmt.Sprintf("×%g", terms.ReadOnlyFactor), "read-only mode")
	}
	s.line("= "+text.Commas(scope.Tokens), "tokens; oversized above %s", text.Commas(terms.Budget))
}

func (s *worksheet) score(score sizing.Score) {
	s.section("Oversize score (calibrated)")
	s.line(fmt.Sprintf("%+.2f", score.Bias), "any request")
	logOdds := score.Bias
	for _, term := range score.Terms {
		s.line(fmt.Sprintf("%+.2f", term.Points()), "%s", term.Meaning)
		logOdds += term.Points()
	}
	s.line(fmt.Sprintf("= %+.2f", logOdds), "log-odds, a score of %.3f", score.Fitted)
	if score.Rule != "" {
		s.line(fmt.Sprintf("→ %.3f", score.Value), "because %s", score.Rule)
	}
	s.line("", "oversized from %.2f", score.Threshold)
}

func (s *worksheet) turns(r sizing.Result) {
	c := r.Working.Cap
	s.section("Turns (calibrated)")
	s.line(text.Commas(c.Start), "starting cap for %s", r.Mode)
	if l := c.Learned; l.Runs > 0 {
		s.line(fmt.Sprintf("→ %.0f", l.Turns), "learned from %s, %d of them capped; fitted median %.0f", text.Count(l.Runs, "run"), l.Capped, l.Median)
	}
	factor := func(by float64, meaning string) {
		if by != 1 {
			s.line(fmt.Sprintf("×%.3f", by), "%s", meaning)
		}
	}
	factor(c.ByKind, "a trivial edit")
	factor(c.ByComplexity, "complexity")
	factor(c.BySize, "oversize score")
	factor(c.ByDetail, "a detailed request")
	s.line("= "+text.Commas(c.Turns), "turns, kept within %d to %d", c.Least, c.Most)
}
