package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
)

func specsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "specs CORPUS",
		Short:   "Fit the estimate of a spec's code, and cross-validate it by repository owner",
		Example: "  go run ./cmd/fit specs data/specs",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			features, err := readFeatures(args[0])
			if err != nil {
				return err
			}
			if owners := len(byOwner(features)); owners < 3 {
				return fmt.Errorf("%s has features of %d owners; cross-validation needs 3", args[0], owners)
			}
			printSpecFit(cmd.OutOrStdout(), features)
			return nil
		},
	}
}

// A builtFeature is a real feature's documents and the code that it became.
type builtFeature struct {
	id, repo, language string
	docs               []spec.Document
	code               float64 // tokens of source and tests
	shipped            spec.Feature
}

func (f *builtFeature) check(cfg config.Config) spec.Feature {
	project := survey.Project{Stack: "python", TDD: "standard"}
	if stack, ok := survey.ParseStack(f.language); ok {
		project.Stack = stack
	}
	return spec.Check(f.id, f.docs, project, cfg)
}

func readFeatures(path string) ([]*builtFeature, error) {
	const charsPerCodeToken = 3.5
	rows, err := readCorpus[struct {
		spec.Document
		Feature, Repo, Language string
		Impl                    struct {
			SourceChars float64 `json:"source_chars"`
			TestChars   float64 `json:"test_chars"`
		}
	}](path)
	var features []*builtFeature
	byID := map[string]*builtFeature{}
	for _, row := range rows {
		if err := row.Validate(); err != nil {
			return nil, err
		}
		f := byID[row.Feature]
		if f == nil {
			f = &builtFeature{id: row.Feature, repo: row.Repo, language: row.Language}
			f.code = (row.Impl.SourceChars + row.Impl.TestChars) / charsPerCodeToken
			features, byID[f.id] = append(features, f), f
		}
		f.docs = append(f.docs, row.Document)
	}
	for _, f := range features {
		f.shipped = f.check(config.Default())
	}
	return features, err
}

// A fold is one owner's features, and everybody else's.
type fold struct{ held, rest []*builtFeature }

func byOwner(features []*builtFeature) []fold {
	var owners []string
	for _, f := range features {
		owners = append(owners, owner(f.repo))
	}
	slices.Sort(owners)
	owners = slices.Compact(owners)
	folds := make([]fold, len(owners))
	for i, name := range owners {
		for _, f := range features {
			if owner(f.repo) == name {
				folds[i].held = append(folds[i].held, f)
			} else {
				folds[i].rest = append(folds[i].rest, f)
			}
		}
	}
	return folds
}

// A specRecipe says which signals a model may use.
type specRecipe struct {
	name       string
	codeWeight float64
	commas     bool
}

// fitPowers fits the logarithm of the code by least squares. The rate of commas
// is held between its 5th and 95th percentiles, so that an unusual style of
// writing cannot carry the estimate far.
func (r specRecipe) fitPowers(features []*builtFeature) config.SpecModel {
	m := config.SpecModel{CodeWeight: r.codeWeight, MinCommas: 1, MaxCommas: 1}
	if r.commas {
		var rates []float64
		for _, f := range features {
			rates = append(rates, f.shipped.Calibrated.Signals.Commas)
		}
		m.MinCommas, m.MaxCommas = max(1, percentile(rates, 0.05)), percentile(rates, 0.95)
	}
	var x [][]float64
	var y []float64
	for _, f := range features {
		size, commas := f.shipped.Calibrated.Signals.Terms(m)
		x, y = append(x, []float64{1, math.Log(size), math.Log(commas)}), append(y, math.Log(f.code))
	}
	w := leastSquares(x, y)
	m.Scale, m.SizePower, m.CommaPower = math.Exp(w[0]), w[1], w[2]
	return m
}

// fit takes the range from the errors on owners that were left out, since the
// errors on those that were fitted are too kind. It takes in 82% of them, as the
// ends are themselves estimates and cover a little less on new owners.
func (r specRecipe) fit(features []*builtFeature) config.SpecModel {
	var ratios []float64
	for _, fold := range byOwner(features) {
		m := r.fitPowers(fold.rest)
		for _, f := range fold.held {
			ratios = append(ratios, f.code/f.shipped.Calibrated.Signals.Expected(m))
		}
	}
	m := r.fitPowers(features)
	m.Low, m.Planning, m.High = percentile(ratios, 0.09), percentile(ratios, 0.75), percentile(ratios, 0.91)
	return m
}

// largeFeature is the tokens of code above which a feature should not be GREEN.
const largeFeature = 50_000

func countLarge(features []*builtFeature) (n int) {
	for _, f := range features {
		if f.code > largeFeature {
			n++
		}
	}
	return n
}

// A specScore says how well verdicts foretold the code.
type specScore struct {
	errors                  []float64 // how many times too high or too low
	covered, alarmed, found tally
}

func (s *specScore) add(f *builtFeature, v spec.Verdict) {
	expected := float64(v.Estimate.Expected)
	s.errors = append(s.errors, max(expected/f.code, f.code/expected))
	s.covered.add(float64(v.Estimate.Low) <= f.code && f.code <= float64(v.Estimate.High))
	s.alarmed.add(v.Status.AtLeast(spec.Orange))
	if f.code > largeFeature {
		s.found.add(v.Status != spec.Green)
	}
}

func (s *specScore) print(w io.Writer, name string) {
	logs := 0.0
	for _, e := range s.errors {
		logs += math.Log(e)
	}
	mean := math.Exp(logs / float64(len(s.errors)))
	printRow(w, name, fmt.Sprintf("%.2fx", percentile(s.errors, 0.5)), fmt.Sprintf("%.2fx", mean), s.covered.String(), s.alarmed.String(), s.found.String())
}

func printSpecFit(w io.Writer, features []*builtFeature) {
	folds := byOwner(features)
	fmt.Fprintf(w, "%d features of %d owners; each owner is held out in turn.\n\n", len(features), len(folds))
	printHeader(w, "Model", "Median error", "Geometric mean", "Range covers", "ORANGE or RED", "Over 50K and not GREEN")

	weight := config.Default().Spec.Calibrated.CodeWeight
	recipes := []specRecipe{
		{name: "Length alone", codeWeight: 1},
		{name: "Length, with code weighing less", codeWeight: weight},
		{name: "The same, and commas (calibrated)", codeWeight: weight, commas: true},
	}
	var ownerErrors [][]float64 // by recipe, then by owner
	// One owner wrote many of the large features, so the rest are shown apart.
	most := slices.MaxFunc(folds, func(a, b fold) int { return countLarge(a.held) - countLarge(b.held) }).held[0]
	var others specScore
	for _, recipe := range recipes {
		var score specScore
		var medians []float64
		for _, fold := range folds {
			cfg := config.Default()
			cfg.Spec.Calibrated = recipe.fit(fold.rest)
			for _, f := range fold.held {
				verdict := f.check(cfg).Verdict
				if score.add(f, verdict); recipe.commas && fold.held[0] != most {
					others.add(f, verdict)
				}
			}
			medians = append(medians, percentile(score.errors[len(score.errors)-len(fold.held):], 0.5))
		}
		score.print(w, recipe.name)
		ownerErrors = append(ownerErrors, medians)
	}
	others.print(w, "Calibrated, without the owner of most large features")
	var shipped, classic specScore
	for _, f := range features {
		shipped.add(f, f.shipped.Verdict)
		classic.add(f, f.shipped.Classic.Verdict)
	}
	shipped.print(w, "Shipped constants, not cross-validated")
	classic.print(w, "Classic, standard TDD")

	var better tally
	calibrated := ownerErrors[len(recipes)-1]
	for i, byLength := range ownerErrors[0] {
		better.add(calibrated[i] < byLength)
	}
	fmt.Fprintf(w, "\nCalibrated beats length alone for %s of owners. Their median errors run from %.1fx to %.1fx.\n", better, slices.Min(calibrated), slices.Max(calibrated))

	m := recipes[len(recipes)-1].fit(features)
	fmt.Fprintln(w, strings.Join([]string{
		"\nFitted on all:\n\nspec:\n  calibrated:",
		fmt.Sprintf("scale: %.3g", m.Scale), fmt.Sprintf("size_power: %.3f", m.SizePower), fmt.Sprintf("code_weight: %g", m.CodeWeight),
		fmt.Sprintf("comma_power: %.3f", m.CommaPower), fmt.Sprintf("min_commas: %.1f", m.MinCommas), fmt.Sprintf("max_commas: %.1f", m.MaxCommas),
		fmt.Sprintf("low: %.2f", m.Low), fmt.Sprintf("high: %.2f", m.High), fmt.Sprintf("planning: %.2f", m.Planning),
	}, "\n    "))
}
