package spec

// Metrics describe how intricate a feature is. They shape the advice, and do
// not move the estimate.
type Metrics struct {
	// NLCC is cyclomatic complexity for prose: one more than the branches.
	NLCC     int      `json:"nl_cc"`
	NLCCBand string   `json:"nl_cc_band"`
	Branches Branches `json:"branches"`

	// Coupling is the share of the entities that more than one section names.
	Coupling       float64 `json:"coupling"`
	CouplingBand   string  `json:"coupling_band"`
	Entities       int     `json:"entities"`
	SharedEntities int     `json:"shared_entities"`

	FunctionPoints int `json:"function_points"`
	Inputs         int `json:"inputs"`
	Outputs        int `json:"outputs"`
	Inquiries      int `json:"inquiries"`
	DataEntities   int `json:"data_entities"`
}

// The bands of coupling.
const (
	splitsWell   = "splits well"
	needsHeader  = "needs a shared header"
	resistsSplit = "resists splitting"
)

func (o *outline) metrics() Metrics {
	cfg, b := o.cfg.Spec, o.branches
	m := Metrics{Branches: b, Entities: len(o.entities), SharedEntities: o.sharedEntities(), DataEntities: len(o.records)}

	switch m.NLCC = 1 + b.Conditionals + b.Alternatives + b.Loops + b.Exceptions; {
	case m.NLCC <= cfg.Complexity.Low:
		m.NLCCBand = "low"
	case m.NLCC <= cfg.Complexity.Moderate:
		m.NLCCBand = "moderate"
	case m.NLCC <= cfg.Complexity.High:
		m.NLCCBand = "high"
	default:
		m.NLCCBand = "extreme"
	}

	switch m.Coupling = rounded(float64(m.SharedEntities) / float64(max(m.Entities, 1))); {
	case m.Coupling < cfg.Coupling.Loose:
		m.CouplingBand = splitsWell
	case m.Coupling <= cfg.Coupling.Tight:
		m.CouplingBand = needsHeader
	default:
		m.CouplingBand = resistsSplit
	}

	count := map[transactionKind]int{}
	for t := range o.transactions {
		count[t.kind]++
	}
	m.Inputs, m.Outputs, m.Inquiries = count[input], count[output], count[inquiry]
	w := cfg.FunctionPoints
	m.FunctionPoints = m.Inputs*w.Input + m.Outputs*w.Output + m.Inquiries*w.Inquiry + m.DataEntities*w.Entity
	return m
}

func (o *outline) sharedEntities() int {
	const unseen, shared = 0, -1
	sections := make([]int, len(o.entities)) // the only section that names each
	section, count := 0, 0
	for i := range o.blocks {
		if o.opensSection(i) {
			section++
		}
		for _, m := range o.blocks[i].mentions {
			switch sections[m.entity] {
			case unseen:
				sections[m.entity] = section
			case section, shared:
			default:
				sections[m.entity] = shared
				count++
			}
		}
	}
	return count
}
