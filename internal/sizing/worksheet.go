package sizing

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Worksheet shows the arithmetic behind a size, under both profiles.
func (r Result) Worksheet() doc.Doc {
	w := r.Working
	outcome := func(profile config.Profile, turns int, oversize bool) []doc.Text {
		if oversize {
			return doc.Row(string(profile)+":", text.Count(turns, "turn")+", oversized")
		}
		return doc.Row(string(profile)+":", text.Count(turns, "turn")+", fits one run")
	}
	return doc.Doc{
		complexitySheet(w.Complexity),
		scopeSheet(w.Scope),
		scoreSheet(w.Score),
		turnsSheet(r),
		doc.Table("ll",
			doc.Row("", ""),
			outcome(config.Calibrated, w.Cap.Turns, w.Score.Over()),
			outcome(config.Classic, w.ClassicTurns, w.Scope.Over()),
		),
	}
}

// A worksheet is lines of figures, each with what it stands for.
type worksheet [][]doc.Text

func (s *worksheet) line(figure, format string, args ...any) {
	*s = append(*s, doc.Row(figure, fmt.Sprintf(format, args...)))
}

func (s *worksheet) titled(title string) doc.Block {
	return doc.Titled(title, doc.Table("rl", append(worksheet{doc.Row("", "")}, *s...)...))
}

func complexitySheet(c Complexity) doc.Block {
	var s worksheet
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
	return s.titled("Complexity score (the classic cap)")
}

func scopeSheet(scope Scope) doc.Block {
	terms := scope.Terms
	var s worksheet
	s.line(text.Commas(terms.Base), "base")
	s.line("+"+text.Commas(scope.Files*terms.PerFile), "%s × %s", text.Count(scope.Files, "file"), text.Commas(terms.PerFile))
	s.line("+"+text.Commas(scope.Steps*terms.PerStep), "%s: %s of %d × %s",
		text.Count(scope.Characters, "character"), text.Count(scope.Steps, "step"), terms.StepChars, text.Commas(terms.PerStep))
	if scope.ReadOnly {
		s.line(fmt.Sprintf("×%g", terms.ReadOnlyFactor), "read-only mode")
	}
	s.line("= "+text.Commas(scope.Tokens), "tokens; oversized above %s", text.Commas(terms.Budget))
	return s.titled("Output-token scope (the classic oversize rule)")
}

func scoreSheet(score Score) doc.Block {
	var s worksheet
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
	return s.titled("Oversize score (calibrated)")
}

func turnsSheet(r Result) doc.Block {
	c := r.Working.Cap
	var s worksheet
	s.line(text.Commas(c.Start), "starting cap for %s", r.Mode)
	if l := c.Learned; l.Runs > 0 {
		s.line(fmt.Sprintf("→ %.0f", l.Turns), "learned from %s, %d of them capped; fitted median %.0f",
			text.Count(l.Runs, "run"), l.Capped, l.Median)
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
	return s.titled("Turns (calibrated)")
}
