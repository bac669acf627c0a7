package main

import (
	"fmt"
	"math"

	"github.com/scopefit/scopefit/internal/spec"
)

// A specRecipe says which signals a model may use.
type specRecipe struct {
	codeWeight               float64
	enumerations, inlineCode bool
}

func (r specRecipe) String() string {
	return fmt.Sprintf("code weight %g, enumerations %t, inline code %t", r.codeWeight, r.enumerations, r.inlineCode)
}

func specRecipes() (recipes []specRecipe) {
	for _, weight := range []float64{0.1, 0.3, 1} {
		for _, inline := range []bool{false, true} {
			recipes = append(recipes, specRecipe{weight, false, inline}, specRecipe{weight, true, inline})
		}
	}
	return recipes
}

// chooseRecipe picks the recipe that errs least on owners that were left out.
func chooseRecipe(recipes []specRecipe, features []*builtFeature) specRecipe {
	best, least := recipes[0], math.Inf(1)
	for _, r := range recipes {
		sum := 0.0
		for _, ratio := range r.heldOutRatios(features) {
			sum += math.Abs(math.Log(ratio))
		}
		if sum < least {
			best, least = r, sum
		}
	}
	return best
}

// heldOutRatios gives each feature's code as a multiple of what the other owners' model expects.
func (r specRecipe) heldOutRatios(features []*builtFeature) (ratios []float64) {
	for _, fold := range byOwner(features) {
		m := r.fitPowers(fold.rest)
		for _, f := range fold.held {
			ratios = append(ratios, f.code/m.Expected(f.signals()))
		}
	}
	return ratios
}

// fit takes the range from the errors on owners that were left out, since the
// errors on those that were fitted are too kind. It takes in 82% of them, as the
// ends are themselves estimates and cover a little less on new owners.
func (r specRecipe) fit(features []*builtFeature) spec.Model {
	m, ratios := r.fitPowers(features), r.heldOutRatios(features)
	m.Low, m.Planning, m.High = percentile(ratios, 0.09), percentile(ratios, 0.75), percentile(ratios, 0.91)
	return m
}

// maxSwing is how many times one signal of style may move the estimate, from end to end.
const maxSwing = 3

// fitPowers fits the logarithm of the code by least squares, with each rate held
// between its 10th and 90th percentiles. It then narrows the bounds to maxSwing.
func (r specRecipe) fitPowers(features []*builtFeature) spec.Model {
	m := spec.Model{Scale: 1, CodeWeight: r.codeWeight}
	terms := []struct {
		used   bool
		signal *spec.Effect
		rate   func(spec.Signals) float64
	}{
		{r.enumerations, &m.Enumerations, func(s spec.Signals) float64 { return s.Enumerations }},
		{r.inlineCode, &m.InlineCode, func(s spec.Signals) float64 { return s.InlineCode }},
	}
	x, y := make([][]float64, len(features)), make([]float64, len(features))
	for i, f := range features {
		x[i] = []float64{1, math.Log(m.Size(f.signals())), 0, 0}
		y[i] = math.Log(f.code)
	}
	for k, term := range terms {
		if *term.signal = (spec.Effect{Power: 1, Min: 1, Max: 1}); !term.used {
			continue
		}
		rates := make([]float64, len(features))
		for i, f := range features {
			rates[i] = max(1, term.rate(f.signals()))
		}
		term.signal.Min, term.signal.Max = percentile(rates, 0.1), percentile(rates, 0.9)
		for i, rate := range rates {
			x[i][2+k] = math.Log(term.signal.Factor(rate))
		}
	}

	w := leastSquares(x, y)
	m.SizePower = w[1]
	for k, term := range terms {
		s := term.signal
		s.Power = w[2+k]
		middle, reach := math.Sqrt(s.Min*s.Max), math.Pow(maxSwing, 0.5/math.Abs(s.Power))
		s.Min, s.Max = max(s.Min, middle/reach), min(s.Max, middle*reach)
	}

	residuals := 0.0
	for i, f := range features {
		residuals += y[i] - math.Log(m.Expected(f.signals()))
	}
	m.Scale = math.Exp(residuals / float64(len(features)))
	return m
}
