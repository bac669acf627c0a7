package config

import (
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// Prices holds the price of each model.
type Prices map[string]Price

// modelFamily matches a model's name less a cloud's prefix and a release's date and version.
var modelFamily = text.Pattern(`(claude-[a-z0-9-]+?)([-@]\d{8}|-latest)?(-v\d+(:\d+)?)?$`)

// Of returns the price of a model, or else of its family.
func (p Prices) Of(model string) (price Price, known bool) {
	if price, known = p[model]; known {
		return price, true
	}
	if match := modelFamily().FindStringSubmatch(strings.ToLower(model)); match != nil {
		price, known = p[match[1]]
	}
	return price, known
}

// Ratio is the price of one model's output as a share of another's. An alias, such as sonnet,
// stands for the other model if that is one of its kind, and else for the latest that has a price.
func (p Prices) Ratio(model, other string) (ratio float64, known bool) {
	price, known := p.Of(model)
	if kind := "claude-" + strings.ToLower(model) + "-"; !known && strings.Contains(strings.ToLower(other), kind) {
		return 1, true
	} else if !known {
		latest := ""
		for name := range p {
			if strings.HasPrefix(name, kind) {
				latest = max(latest, name)
			}
		}
		price, known = p[latest]
	}
	otherPrice, _ := p.Of(other)
	if !known || otherPrice.Output == 0 {
		return 0, false
	}
	return price.Output / otherPrice.Output, true
}
