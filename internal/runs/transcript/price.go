package transcript

import (
	"maps"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
)

// costOf prices tokens. Of the cache writes, hourWrites were kept for an hour, at twice the price of input.
func costOf(t runs.Tokens, hourWrites int64, price config.Price) float64 {
	hour := min(hourWrites, t.CacheWrite)
	return (float64(t.Input+2*hour)*price.Input + float64(t.Output)*price.Output +
		float64(t.CacheRead)*price.CacheRead + float64(t.CacheWrite-hour)*price.CacheWrite) / 1e6
}

// atStatedPrices replaces Claude Code's cost for each model whose price the user has stated.
// Claude Code knows neither a gateway's models nor a discount, and guesses.
func (s *spending) atStatedPrices(r result, model string, prices config.Prices) result {
	if len(r.ModelUsage) == 0 {
		if price, _ := prices.Of(modelName(model)); price.Stated() && r.Usage != (usage{}) {
			r.TotalCostUSD = nil // so that the price table fills it in
		}
		return r
	}
	_, guessed := billOf(r.ModelUsage)
	var stated int
	if r.ModelUsage, stated = s.repriced(r.ModelUsage, prices); stated == 0 {
		return r
	}
	r.SinceLast, _ = s.repriced(r.SinceLast, prices)
	_, total := billOf(r.ModelUsage)
	if stated < len(r.ModelUsage) && r.TotalCostUSD != nil {
		total += max(*r.TotalCostUSD-guessed, 0) // what no model accounts for
	}
	r.TotalCostUSD = &total
	return r
}

// repriced also returns how many of the models have a stated price.
func (s *spending) repriced(byModel map[string]modelUsage, prices config.Prices) (_ map[string]modelUsage, stated int) {
	byModel = maps.Clone(byModel)
	for model, u := range byModel {
		name := modelName(model)
		if price, _ := prices.Of(name); price.Stated() {
			var one bill
			one.add(name, u.tokens())
			u.CostUSD = costOf(one.tokens[name], s.hourWrites.tokens[name].CacheWrite, price)
			byModel[model] = u
			stated++
		}
	}
	return byModel, stated
}

func (u modelUsage) tokens() runs.Tokens {
	return runs.Tokens{Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite}
}
