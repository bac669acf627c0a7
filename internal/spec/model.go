package spec

import (
	"math"

	"github.com/scopefit/scopefit/internal/config"
)

// A Model is the calibrated estimate of the code that a spec becomes:
//
//	Scale x size^SizePower x the factor for Enumerations x the factor for InlineCode
type Model struct {
	Scale, SizePower         float64
	CodeWeight               float64 // what a token of code adds to the size; prose and tables add 1
	Enumerations, InlineCode Effect
	Low, High                float64 // the ends of the range, as multiples of the estimate
	Planning                 float64 // the multiple that counts as context: the 75th percentile
}

// Fitted is the model that we ship. The command "fit specs" prints its constants.
var Fitted = Model{
	Scale: 2.01, SizePower: 1.034, CodeWeight: 0.1,
	Enumerations: Effect{Power: 2.22, Min: 39.6, Max: 65},
	InlineCode:   Effect{Power: -0.41, Min: 261, Max: 1153.3},
	Low:          0.29, High: 3.88, Planning: 1.8,
}

// An Effect says how far a rate moves the estimate. A rate beyond Min or Max counts as that bound.
type Effect struct{ Power, Min, Max float64 }

// Factor is 1 for a rate in the geometric middle of the bounds.
func (e Effect) Factor(rate float64) float64 {
	return math.Pow(max(e.Min, min(rate, e.Max))/math.Sqrt(e.Min*e.Max), e.Power)
}

// Size is the length of a spec in tokens, with its code weighed down.
func (m Model) Size(s Signals) float64 { return float64(s.Text) + m.CodeWeight*float64(s.Code) }

// Expected is the most likely size of the code, in tokens.
func (m Model) Expected(s Signals) float64 {
	return m.Scale * math.Pow(m.Size(s), m.SizePower) *
		m.Enumerations.Factor(s.Enumerations) * m.InlineCode.Factor(s.InlineCode)
}

// Judge gives the verdict on a spec with these signals.
func (m Model) Judge(s Signals, cfg config.Config) CalibratedWorking {
	expected := m.Expected(s)
	w := CalibratedWorking{Signals: s, Planned: round(expected * m.Planning)}
	w.SpecTokens = round(float64(s.Text+s.Code) * cfg.Tokens.Factor)
	w.Estimate = Estimate{round(expected * m.Low), round(expected), round(expected * m.High)}
	w.ContextTokens = w.SpecTokens + w.Planned
	w.Status = StatusOf(w.ContextTokens, Thresholds(cfg.Spec))
	return w
}
