package spec

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
)

// A fact is one labelled line of plain text about a feature. The terminal
// and the pull request comment show the same rows.
type fact struct{ label, value string }

func summaryFacts(f *Feature, cfg config.Spec) []fact {
	b := cfg.Budget
	context := "the high estimate"
	if f.Profile != config.Classic {
		context = fmt.Sprintf("%s spec + %s code, at its 75th percentile", Short(f.SpecTokens), Short(f.Calibrated.Planned))
	}
	rows := []fact{{"Spec", text.Count(f.SpecTokens, "token") + " in " + text.Count(len(f.Files), "file")}}
	switch {
	case f.FromHeader:
		context = "its share of the feature that it was cut from, as its header says"
	case f.InChunks():
		context = "the heaviest chunk; in one piece it would be " + Short(f.Split.Whole.ContextTokens)
		if f.Tasks != nil {
			rows = append(rows, fact{"Tasks", tasksDone(f)})
		}
	case f.Whole != nil:
		rows = append(rows, fact{"Tasks", tasksDone(f) + "; the figures are for what is left"})
		context = fmt.Sprintf("%s of %s, which is %s", percent(f.Tasks.Left), Short(f.Whole.ContextTokens), context)
	case f.Tasks != nil && f.Tasks.Done > 0:
		rows = append(rows, fact{"Tasks", tasksDone(f) + "; the classic figures are for all of them"})
	}
	return append(rows, []fact{
		{"Stack", fmt.Sprintf("%s (%s)", f.Stack, f.StackFrom)},
		{"TDD", fmt.Sprintf("%s (%s)", f.TDD, f.TDDFrom)},
		{"Code", fmt.Sprintf("%s tokens, most likely %s", f.Estimate.Range(), Short(f.Estimate.Expected))},
		{"Context", Short(f.ContextTokens) + " = " + context},
		{"Budget", fmt.Sprintf("%s = %s window - %s overhead - %s compaction; %s used",
			Short(b.Working()), Short(b.Window), Short(b.Overhead), Short(b.Compaction), percent(f.BudgetShare))},
	}...)
}

func tasksDone(f *Feature) string {
	return fmt.Sprintf("%s of %s done", text.Commas(f.Tasks.Done), text.Count(f.Tasks.Total, "task"))
}

// cutFiles lists the files that chunks come from.
func cutFiles(chunks []Chunk) []string {
	var paths []string
	for _, c := range chunks {
		paths = append(paths, c.Path)
	}
	return slices.Compact(paths)
}

func calculationFacts(f *Feature, cfg config.Config) []fact {
	var parts Parts
	for _, file := range f.Files {
		parts = Parts{Prose: parts.Prose + file.Parts.Prose, Code: parts.Code + file.Parts.Code, Tables: parts.Tables + file.Parts.Tables}
	}
	method := fmt.Sprintf("cl100k x %g", cfg.Tokens.Factor)
	if f.Profile == config.Classic {
		method = "classic size"
	}
	rows := []fact{{"Tokens", fmt.Sprintf("%s prose + %s code + %s tables (%s)",
		text.Commas(parts.Prose), text.Commas(parts.Code), text.Commas(parts.Tables), method)}}
	if f.Profile == config.Classic {
		rows = append(rows, classicFacts(f, cfg.Spec.Classic)...)
	} else {
		rows = append(rows, calibratedFacts(f.Calibrated)...)
	}
	t := Thresholds(cfg.Spec)
	return append(rows, fact{"Thresholds", fmt.Sprintf("YELLOW from %s, ORANGE from %s, RED above %s or with a file over %s",
		Short(t.Yellow), Short(t.Orange), Short(t.Red), Short(cfg.Spec.ReadLimit.Max))})
}

// sideFacts are those that move no figure: the other profile's verdict, and the measures.
func sideFacts(f *Feature, cfg config.Spec) (rows []fact) {
	if f.Profile != config.Classic {
		rows = classicFacts(f, cfg.Classic)
	}
	m := f.Metrics
	return append(rows,
		fact{"NL-CC", fmt.Sprintf("%s (%s) = 1 + %d conditionals + %d alternatives + %d loops + %d exceptions",
			text.Commas(m.NLCC), m.NLCCBand, m.Branches.Conditionals, m.Branches.Alternatives, m.Branches.Loops, m.Branches.Exceptions)},
		fact{"Coupling", fmt.Sprintf("%.2f (%s): %d of %d entities are named in several sections", m.Coupling, m.CouplingBand, m.SharedEntities, m.Entities)},
		fact{"Function points", fmt.Sprintf("%s: inputs %d, outputs %d, inquiries %d, data entities %d",
			text.Commas(m.FunctionPoints), m.Inputs, m.Outputs, m.Inquiries, m.DataEntities)},
	)
}

func calibratedFacts(w CalibratedWorking) []fact {
	m := Fitted
	size := m.Size(w.Signals)
	listed, inline := m.Enumerations.Factor(w.Signals.Enumerations), m.InlineCode.Factor(w.Signals.InlineCode)
	formula := fmt.Sprintf("%g x %.0f^%g x %.2f x %.2f", m.Scale, size, m.SizePower, listed, inline)
	return []fact{
		{"Signals", fmt.Sprintf("size %.0f = %d text + %g x %d code, in plain cl100k tokens", size, w.Signals.Text, m.CodeWeight, w.Signals.Code)},
		{"", fmt.Sprintf("per 1,000 tokens of text: %.0f enumerations (x %.2f), %.0f characters of inline code (x %.2f)", w.Signals.Enumerations, listed, w.Signals.InlineCode, inline)},
		{"Calibrated", formula + " = " + Short(w.Estimate.Expected)},
		{"", fmt.Sprintf("x %g to x %g for the range, x %g for the context", m.Low, m.High, m.Planning)},
	}
}

func classicFacts(f *Feature, c config.SpecFormulas) []fact {
	w := f.Classic
	return []fact{
		{"Classic size", fmt.Sprintf("(%s prose chars / %g + %s code lines x %g + %s table chars / %g) x %g = %s",
			text.Commas(w.ProseChars), c.ProseChars, text.Commas(w.CodeLines), c.CodeLine, text.Commas(w.TableChars), c.TableChars, c.Markup, text.Commas(w.SpecTokens))},
		{"Classic", fmt.Sprintf("%s x %g %s x %g expansion x %g %s TDD = %s",
			text.Commas(w.SpecTokens), c.Languages[f.Stack], f.Stack, c.Expansion, c.TDD[f.TDD], f.TDD, text.Commas(w.Estimate.Expected))},
		{"", fmt.Sprintf("variance %g (%s) gives %s to %s, which classic calls %s", w.Variance, w.Kind, text.Commas(w.Estimate.Low), text.Commas(w.Estimate.High), w.Status)},
	}
}

// stackNote says how to change what was detected, and what that would move.
func stackNote(profile config.Profile) string {
	note := "To change the stack or TDD level, use --stack and --tdd, spec.stack and spec.tdd in the config, or stack: and tdd: lines in CLAUDE.md."
	if profile != config.Classic {
		note += " They move only the classic figure."
	}
	return note
}

// maxListedStages bounds the stages, and the names in each, that a summary lists.
const maxListedStages = 12

// planFacts sums up how to run the chunks, which it calls by number.
func planFacts(p *Plan) []fact {
	numbers := chunkNumbers(p.Work())
	var stages []string
	for _, stage := range p.Stages {
		stages = append(stages, strings.Join(firstFew(numbers.of(stage), maxListedStages), " + "))
	}
	order := strings.Join(firstFew(stages, maxListedStages), ", then ")
	if strings.Contains(order, "+") {
		order += " (+ may run in parallel)"
	}
	header := "none needed"
	if h := p.SharedHeader; len(h.Names) > 0 {
		header = fmt.Sprintf("%s a chunk: %s", text.Count(h.Tokens, "token"), strings.Join(firstFew(h.Names, 5), ", "))
	}
	return []fact{
		{"Order", order},
		{"Shared header", header},
		{"API calls", fmt.Sprintf("about %s-%s", text.Commas(p.APICalls.Low), text.Commas(p.APICalls.High))},
		{"Coordinator", describeLoad(p.Coordinator)},
	}
}

func describeLoad(c Coordinator) string {
	load := c.Load
	if c.SubCoordinators > 0 {
		load += fmt.Sprintf("; use %d sub-coordinators, or fewer chunks", c.SubCoordinators)
	} else if load == "watch" {
		load = "wants watching"
	}
	return fmt.Sprintf("%s, %s of the budget: %s", text.Count(c.Tokens, "token"), percent(c.Share), load)
}

// chunkNumbering maps the name of a chunk to its number, from 1.
type chunkNumbering map[string]int

func chunkNumbers(chunks []Chunk) chunkNumbering {
	numbers := chunkNumbering{}
	for i, c := range chunks {
		numbers[c.Name] = i + 1
	}
	return numbers
}

func (n chunkNumbering) of(names []string) []string {
	numbers := make([]string, len(names))
	for i, name := range names {
		numbers[i] = fmt.Sprint(n[name])
	}
	return numbers
}

// after lists the numbers of the chunks that c needs.
func (n chunkNumbering) after(c Chunk) string {
	return strings.Join(firstFew(n.of(c.DependsOn), maxListedStages), ", ")
}

func chunkLines(c Chunk) string {
	var ranges []string
	for _, r := range c.Ranges {
		ranges = append(ranges, r.String())
	}
	return strings.Join(ranges, ", ")
}

func chunkStatus(c Chunk) string {
	if c.Uncuttable {
		return string(c.Status) + ", cannot be cut"
	}
	return string(c.Status)
}

// firstFew keeps the first items, and says how many more there are.
func firstFew(items []string, n int) []string {
	if len(items) <= n {
		return items
	}
	return append(items[:n:n], text.Commas(len(items)-n)+" more")
}

func percent(share float64) string { return text.Commas(int(math.Round(100*share))) + "%" }
