package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/survey"
)

func specsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "specs CORPUS",
		Short:   "Fit the estimate of a spec's code, and cross-validate it by repository owner",
		Example: "  go run ./internal/tools/fit specs data/specs",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			features, err := readFeatures(args[0])
			if err != nil {
				return err
			}
			if owners := len(byOwner(features)); owners < 4 {
				return fmt.Errorf("%s has features of %d owners; cross-validation needs 4", args[0], owners)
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
	code               float64      // tokens of source and tests
	shipped            spec.Feature // with no task ticked
}

func (f *builtFeature) signals() spec.Signals { return f.shipped.Calibrated.Signals }

var tickedBox = regexp.MustCompile(`(?m)^(\s*(?:[-*+]|\d+[.)]) +)\[[xX]\]`)

// unticked is the documents as they were before the work. Many were committed with their code.
func (f *builtFeature) unticked() []spec.Document {
	docs := slices.Clone(f.docs)
	for i := range docs {
		docs[i].Text = tickedBox.ReplaceAllString(docs[i].Text, "$1[ ]")
	}
	return docs
}

func (f *builtFeature) split(docs []spec.Document, cfg config.Config) *spec.Splitter {
	project := survey.Project{Stack: "python", TDD: "standard"}
	if stack, ok := survey.ParseStack(f.language); ok {
		project.Stack = stack
	}
	return spec.NewSplitter(f.id, docs, project, cfg)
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
		f.shipped = f.split(f.unticked(), config.Default()).Feature()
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

// crossValidate scores each owner's features by a model that was chosen and fitted without them.
func crossValidate(folds []fold, recipes []specRecipe) (score specScore, byOwner []float64, chosen map[string]int) {
	chosen = map[string]int{}
	for _, fold := range folds {
		recipe := chooseRecipe(recipes, fold.rest)
		model := recipe.fit(fold.rest)
		for _, f := range fold.held {
			score.add(f, model.Judge(f.signals(), config.Default()).Verdict)
		}
		byOwner = append(byOwner, percentile(score.errors[len(score.errors)-len(fold.held):], 0.5))
		chosen[recipe.String()]++
	}
	return score, byOwner, chosen
}

func printSpecFit(w io.Writer, features []*builtFeature) {
	folds, recipes := byOwner(features), specRecipes()
	fmt.Fprintf(w, "%d features of %d owners; each owner is held out in turn.\n\n", len(features), len(folds))
	printHeader(w, "Model", "Median error", "Geometric mean", "Range covers", "ORANGE or RED", "Over 50K and not GREEN")

	nested, ownerErrors, chosen := crossValidate(folds, recipes)
	nested.print(w, fmt.Sprintf("Calibrated: the best of %d recipes, chosen inside each fold", len(recipes)))
	// One owner wrote many of the large features, so the rest are shown apart.
	most := slices.MaxFunc(folds, func(a, b fold) int { return countLarge(a.held) - countLarge(b.held) })
	others, _, _ := crossValidate(byOwner(most.rest), recipes)
	others.print(w, "The same, without the owner of most large features")
	length, _, _ := crossValidate(folds, []specRecipe{{codeWeight: 1}})
	length.print(w, "Length alone")

	var shipped, classic specScore
	for _, f := range features {
		shipped.add(f, f.shipped.Verdict)
		classic.add(f, f.shipped.Classic.Verdict)
	}
	shipped.print(w, "Shipped constants, not cross-validated")
	classic.print(w, "Classic, standard TDD")

	fmt.Fprintf(w, "\nThe owners' median errors run from %.1fx to %.1fx; half are under %.2fx. The folds chose:\n\n", slices.Min(ownerErrors), slices.Max(ownerErrors), percentile(ownerErrors, 0.5))
	for _, name := range slices.Sorted(maps.Keys(chosen)) {
		fmt.Fprintf(w, "- %s: %d\n", name, chosen[name])
	}

	model := chooseRecipe(recipes, features).fit(features)
	fmt.Fprintf(w, "\nFitted on all, for spec.Fitted:\n\n%+.5v\n", model)
}
