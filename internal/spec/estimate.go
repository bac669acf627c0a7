package spec

import (
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
)

// A tally counts what some lines hold. The tally of a run of blocks is the sum
// of theirs.
type tally [measures]int

const (
	proseTokens = iota // cl100k, unscaled
	codeTokens
	tableTokens
	proseChars
	codeLines
	tableChars
	enumerated  // commas, semicolons, list items and table rows
	inlineChars // in code spans
	ticks
	visionSigns
	designSigns
	measures
)

func (t tally) plus(u tally) tally {
	for i := range t {
		t[i] += u[i]
	}
	return t
}

func (t tally) minus(u tally) tally {
	for i := range t {
		t[i] -= u[i]
	}
	return t
}

// plainTokens leaves out the token that "[x]" has more than "[ ]", so that
// ticking a box never makes a spec bigger.
func (t tally) plainTokens() int { return t[proseTokens] + t[tableTokens] + t[codeTokens] - t[ticks] }

// Parts divides a file's tokens by what they are.
type Parts struct {
	Prose  int `json:"prose"`
	Code   int `json:"code"`
	Tables int `json:"tables"`
}

// CalibratedWorking is the calibrated estimate with its steps.
type CalibratedWorking struct {
	Verdict
	Signals Signals `json:"signals"`
	Planned int     `json:"planned"` // the code that counts as context
}

// ClassicWorking is the classic estimate with its steps.
type ClassicWorking struct {
	Verdict
	ProseChars int     `json:"prose_chars"`
	CodeLines  int     `json:"code_lines"`
	TableChars int     `json:"table_chars"`
	Base       int     `json:"base"` // before tests
	Kind       string  `json:"kind"` // vision, design or mixed
	Variance   float64 `json:"variance"`
}

// A judge turns tallies into verdicts.
type judge struct {
	cfg     config.Config
	project survey.Project
}

func (j *judge) verdict(t tally) Verdict {
	if j.cfg.Profile == config.Classic {
		return j.classic(t).Verdict
	}
	return Fitted.Judge(t.signals(), j.cfg).Verdict
}

func (j *judge) classic(t tally) ClassicWorking {
	f := j.cfg.Spec.Classic
	w := ClassicWorking{ProseChars: t[proseChars], CodeLines: t[codeLines], TableChars: t[tableChars], Kind: kindOf(t)}
	prose, code, tables := classicParts(t, f)
	w.SpecTokens, w.Variance = round(prose+code+tables), f.Variance[w.Kind]

	base := float64(w.SpecTokens) * f.Languages[j.project.Stack] * f.Expansion
	withTests := base * f.TDD[j.project.TDD]

	w.Base = round(base)
	w.Estimate = Estimate{round(withTests * (1 - w.Variance/2)), round(withTests), round(withTests * (1 + w.Variance))}
	w.ContextTokens = w.Estimate.High
	w.Status = StatusOf(w.ContextTokens, Thresholds(j.cfg.Spec))
	return w
}

func classicParts(t tally, f config.SpecFormulas) (prose, code, tables float64) {
	return float64(t[proseChars]) / f.ProseChars * f.Markup,
		float64(t[codeLines]) * f.CodeLine * f.Markup,
		float64(t[tableChars]) / f.TableChars * f.Markup
}

// kindOf calls a spec a vision or a design when the signs of one outnumber
// those of the other by more than two to one.
func kindOf(t tally) string {
	switch vision, design := t[visionSigns], t[designSigns]; {
	case vision > 2*design:
		return "vision"
	case design > 2*vision:
		return "design"
	}
	return "mixed"
}

func (j *judge) tokens(t tally) int {
	if j.cfg.Profile == config.Classic {
		return j.classic(t).SpecTokens
	}
	return round(float64(t[proseTokens]+t[tableTokens]+t[codeTokens]) * j.cfg.Tokens.Factor)
}

// parts rounds so that the three add up to the tokens.
func (j *judge) parts(t tally) Parts {
	factor := j.cfg.Tokens.Factor
	code, tables := float64(t[codeTokens])*factor, float64(t[tableTokens])*factor
	if j.cfg.Profile == config.Classic {
		_, code, tables = classicParts(t, j.cfg.Spec.Classic)
	}
	return Parts{Prose: j.tokens(t) - round(code+tables), Code: round(code), Tables: round(code+tables) - round(code)}
}

// readLimit counts a ticked box as an empty one, so that ticking cannot take a file over it.
func (j *judge) readLimit(t tally) ReadLimit {
	t[proseTokens] -= t[ticks]
	switch tokens, limit := j.tokens(t), j.cfg.Spec.ReadLimit; {
	case tokens > limit.Max:
		return OverLimit
	case tokens > limit.Warn:
		return NearLimit
	}
	return WithinLimit
}
