package sizing

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A Model is a logistic regression over [Signals]. Its bias is set so that the
// default threshold, a score of one half, flags few small issues.
type Model struct {
	Bias    float64            `json:"bias"`
	Weights map[string]float64 `json:"weights"`
}

// weightsFile is written by "go run ./internal/tools/fit oversize".
//
//go:embed weights.json
var weightsFile []byte

var shippedModel = sync.OnceValue(func() Model {
	var m Model
	if err := json.Unmarshal(weightsFile, &m); err != nil {
		panic("sizing: the embedded weights are damaged: " + err.Error())
	}
	return m
})

// A Score says how likely a request is to be too big for one run.
type Score struct {
	Bias      float64
	Terms     []Term   // the signals present, heaviest first
	Fitted    float64  // from the bias and the terms alone
	Evidence  []string // of a large job, each as the end of "it has"
	Rule      string   // why a plain rule moved the score, if one did
	Value     float64  // from 0 to 1
	Threshold float64
}

// A Term is one signal's part in a score.
type Term struct {
	Signal
	Value, Weight float64
}

// Points is what the term adds to the log-odds.
func (t Term) Points() float64 { return t.Value * t.Weight }

// Over reports whether the calibrated profile calls the request oversized.
func (s Score) Over() bool { return s.Value >= s.Threshold }

const (
	// ruleFloor is the least score of a request that a rule calls oversized.
	// It leaves room above for a threshold that overrides the rules.
	ruleFloor = 0.8
	// ruleDiscount scales the score of a request that a rule calls small.
	ruleDiscount = 0.25
	// wordingCeiling is the highest score of a request with no evidence.
	wordingCeiling = 0.45
	// tinyProject is how many files even a rewrite fits into one run.
	tinyProject = 5
	// severalChildren is how many open sub-issues make an issue more than one job.
	severalChildren = 2
	// longSlice is how many tasks a slice may hold before its signals count. Any list looks big to them.
	longSlice = 10
)

// score is that of the biggest brief.
func (m Model) score(s subject, covered coverage, cfg config.Oversize) Score {
	var top Score
	for i, b := range s.work {
		o := newOutline(b)
		score := m.weigh(o)
		raise := func(rule string) { score.Rule, score.Value = rule, max(score.Fitted, ruleFloor) }
		lower := func(rule string) { score.Rule, score.Value = rule, score.Fitted*ruleDiscount }

		switch epic := epicRule(o, covered.swept > 0 && covered.swept <= tinyProject); {
		case s.mode.ReadOnly():
			lower("it changes no code")
		case covered.swept > cfg.MaxFiles:
			raise(fmt.Sprintf("it covers %s, and the limit is %d", text.Count(covered.swept, "source file"), cfg.MaxFiles))
		case b.children >= severalChildren:
			raise("it has " + text.Count(b.children, "open sub-issue"))
		case epic != "":
			raise(epic)
		case b.slice && o.tasks < longSlice:
			lower("it is one slice of a larger issue")
		case covered.swept > 0 && b.short() && o.tasks == 0:
			lower("it covers only " + text.Count(covered.swept, "source file"))
		case trivial(b):
			lower("it is a trivial edit")
		case len(score.Evidence) == 0 && score.Fitted > wordingCeiling:
			score.Rule, score.Value = "only its wording suggests a large job", wordingCeiling
		}
		if i == 0 || score.Value > top.Value {
			top = score
		}
	}
	top.Value, top.Threshold = roundScore(top.Value), cfg.Threshold
	return top
}

func (m Model) weigh(o outline) Score {
	score, logOdds := Score{Bias: m.Bias, Evidence: o.evidence()}, m.Bias
	for _, signal := range Signals() {
		if term := (Term{signal, signal.measure(o), m.Weights[signal.Name]}); term.Value != 0 {
			score.Terms = append(score.Terms, term)
			logOdds += term.Points()
		}
	}
	slices.SortStableFunc(score.Terms, func(a, b Term) int { return cmp.Compare(math.Abs(b.Points()), math.Abs(a.Points())) })
	score.Fitted = 1 / (1 + math.Exp(-logOdds))
	score.Value = score.Fitted
	return score
}

func roundScore(score float64) float64 { return math.Round(score*1e4) / 1e4 }

func (s Score) verdict() string {
	verdict := "Fits one run"
	if s.Over() {
		verdict = "Oversized"
	}
	// Rounding down keeps a score that is under the threshold from printing as equal to it.
	return fmt.Sprintf("%s (score %.2f, threshold %.2f)", verdict, math.Floor(s.Value*100+1e-9)/100, s.Threshold)
}

func (s Score) reason() string {
	verdict := s.verdict()
	if raised := s.Value >= ruleFloor; s.Rule != "" && raised == s.Over() {
		return verdict + ": " + s.Rule + "."
	}
	const most, leastPoints = 3, 0.2
	var signs []string
	if s.Over() {
		signs = s.Evidence[:min(len(s.Evidence), most)]
	}
	for _, term := range s.Terms {
		if term.Against && !s.Over() && math.Abs(term.Points()) >= leastPoints && len(signs) < most {
			signs = append(signs, term.Meaning)
		}
	}
	switch {
	case len(signs) > 0:
		return verdict + ": it has " + text.List(signs, "and") + "."
	case s.Over():
		return verdict + "."
	}
	return verdict + ": it shows too few signs of a large job."
}
