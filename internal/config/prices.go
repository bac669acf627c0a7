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
