package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/scopefit/scopefit/internal/text"
)

// Spec says where specs live and how they are judged.
type Spec struct {
	Globs        []string `yaml:"globs" doc:"Globs that find specs, from the repository's root and in any letter case. Only Markdown files and Task Master's text files count."`
	Exclude      []string `yaml:"exclude" doc:"Paths that are not specs although a glob matches them."`
	Stack        string   `yaml:"stack" enum:"auto,python,go,typescript,javascript,rust,java,csharp,cpp" doc:"The project's language. Only the classic estimate uses it."`
	TDD          string   `yaml:"tdd" enum:"auto,none,minimal,standard,comprehensive" doc:"How thoroughly the project is tested. Only the classic estimate uses it."`
	FailOn       string   `yaml:"fail_on" enum:"off,yellow,orange,red" doc:"The check fails for a spec with this status or a worse one, on a pull request and on the command line."`
	PullRequests bool     `yaml:"pull_requests" doc:"Whether to check the specs of pull requests."`

	ReadLimit      ReadLimit      `yaml:"read_limit" doc:"The most that the agent reads of one file in one call."`
	Budget         ContextBudget  `yaml:"budget" doc:"The agent's context, in tokens."`
	Thresholds     Thresholds     `yaml:"thresholds" doc:"Where each status starts. They scale with the working budget."`
	Classic        SpecFormulas   `yaml:"classic" doc:"The classic estimate."`
	Complexity     ComplexityBand `yaml:"complexity" doc:"Upper ends of the bands of NL-CC, the count of branches in prose."`
	Coupling       CouplingBand   `yaml:"coupling" doc:"Bands of the share of entities that several sections name."`
	FunctionPoints FunctionPoints `yaml:"function_points" doc:"Weights of the unadjusted function points."`
	Plan           SplitPlan      `yaml:"plan" doc:"The arithmetic of a split plan."`
}

// CanFail reports whether any status fails the check.
func (s Spec) CanFail() bool { return s.FailOn != "off" && s.FailOn != "" }

// ReadLimit is the limit of Claude Code's Read tool.
type ReadLimit struct {
	Warn int `yaml:"warn" min:"1" doc:"A file with more tokens than this gets a warning, since it is near the most that the agent reads in one call."`
	Max  int `yaml:"max" min:"1" doc:"A file with more tokens than this must be split, since the agent cannot read it in one call."`
}

// ContextBudget divides up the context window.
type ContextBudget struct {
	Window     int `yaml:"window" min:"1" doc:"Tokens in the model's context window. Less overhead and compaction, this is the working budget."`
	Overhead   int `yaml:"overhead" min:"0" doc:"Tokens that the system prompt and the tools take."`
	Compaction int `yaml:"compaction" min:"0" doc:"Tokens that are kept free for compaction."`
}

// Working is what is left of the window for the work.
func (b ContextBudget) Working() int { return b.Window - b.Overhead - b.Compaction }

// Thresholds are the sizes of context at which the status changes.
type Thresholds struct {
	Yellow    int `yaml:"yellow" min:"1" doc:"A spec is YELLOW if it needs at least this many tokens of context."`
	Orange    int `yaml:"orange" min:"1" doc:"A spec is ORANGE if it needs at least this many."`
	Red       int `yaml:"red" min:"1" doc:"A spec is RED if it needs more than this many."`
	ForBudget int `yaml:"for_budget" min:"1" doc:"The working budget that the three thresholds assume. With another budget, they are scaled in proportion."`
}

// SpecFormulas holds the constants of the classic estimate.
type SpecFormulas struct {
	ProseChars float64            `yaml:"prose_chars" min:"0.1" doc:"Characters of prose per token, in the classic estimate."`
	CodeLine   float64            `yaml:"code_line" min:"0" max:"1000" doc:"Tokens per line of code."`
	TableChars float64            `yaml:"table_chars" min:"0.1" doc:"Characters of a table per token."`
	Markup     float64            `yaml:"markup" min:"0" max:"100" doc:"The spec's tokens are multiplied by this, to allow for markup."`
	Expansion  float64            `yaml:"expansion" min:"0" max:"1000" doc:"Tokens of code that each token of the spec leads to."`
	Languages  map[string]float64 `yaml:"languages" min:"0" max:"100" doc:"A multiplier for each value of spec.stack."`
	TDD        map[string]float64 `yaml:"tdd" min:"0" max:"100" doc:"A multiplier for each value of spec.tdd."`
	Variance   map[string]float64 `yaml:"variance" min:"0" max:"2" doc:"Width of the range for each kind of spec."`
}

// ComplexityBand names ranges of NL-CC. Above High it is extreme.
type ComplexityBand struct {
	Low      int `yaml:"low" min:"1" doc:"A spec's complexity (NL-CC) counts the branches in its prose. Up to this count it is low."`
	Moderate int `yaml:"moderate" min:"1" doc:"Up to this count it is moderate."`
	High     int `yaml:"high" min:"1" doc:"Up to this count it is high, and above that extreme."`
}

// CouplingBand names ranges of coupling.
type CouplingBand struct {
	Loose float64 `yaml:"loose" min:"0" max:"1" doc:"Coupling is the share of a spec's entities that several sections name. Below this, the spec splits well."`
	Tight float64 `yaml:"tight" min:"0" max:"1" doc:"Above this coupling, the spec is hard to split."`
}

// FunctionPoints weighs the four things that are counted.
type FunctionPoints struct {
	Input   int `yaml:"input" min:"0" doc:"Function points for an input."`
	Output  int `yaml:"output" min:"0" doc:"Function points for an output."`
	Inquiry int `yaml:"inquiry" min:"0" doc:"Function points for an inquiry."`
	Entity  int `yaml:"entity" min:"0" doc:"Function points for a data entity."`
}

// SplitPlan holds the costs of running chunks under one coordinating agent.
type SplitPlan struct {
	Summary   int     `yaml:"summary" min:"0" doc:"A split plan assumes one coordinating agent, which hands out the chunks. Each sends back a summary of this many tokens."`
	HandOff   int     `yaml:"hand_off" min:"0" doc:"Tokens that the coordinator uses to hand out one chunk."`
	Base      int     `yaml:"base" min:"0" doc:"Tokens of the coordinator's own instructions."`
	Safe      float64 `yaml:"safe" min:"0" max:"1" doc:"Share of the working budget below which the coordinator's load is safe."`
	Watch     float64 `yaml:"watch" min:"0" max:"1" doc:"Share of the working budget above which the coordinator's load is heavy."`
	Span      int     `yaml:"span" min:"1" doc:"How many chunks one sub-coordinator takes."`
	CallsLow  int     `yaml:"calls_low" min:"1" doc:"API calls for an easy chunk."`
	CallsHigh int     `yaml:"calls_high" min:"1" doc:"API calls for a hard chunk."`
}

func defaultSpec() Spec {
	return Spec{
		Globs: []string{
			"**/docs/{plans,design,specs,proposals,architecture,superpowers}/**",
			"**/{specs,spec,plans,design,architecture,rfcs}/**",
			"**/openspec/changes/**",
			"**/.kiro/specs/**",
			"**/conductor/tracks/**",
			"**/.planning/{phases,quick}/**/{*plan,*summary}.md",
			"**/spec-*.md",
			"**/*-spec.md",
			"**/docs/{prd,prds,epics,stories}/**",
			"**/docs/{prd,epics,prd-*,*-prd}.md",
			"**/.taskmaster/docs/*prd*",
			"**/_bmad-output/**/{*prd*,epic*,architecture*,ux-design*,tech-spec*,*.story,story-*,[0-9]*-[0-9]*-*}.md",
		},
		Exclude: []string{
			"**/{archive,archived,completed,_archive,_archived,_completed}/**",
			"**/{specs,plans,rfcs}/readme.md", // about the folder
			"**/{node_modules,vendor}/**",
			// What tools install: blank templates, slash commands and agents' prompts.
			"**/{templates,_templates}/**/{spec,plan,tasks,design,requirements,proposal,research}*.md",
			"**/{templates,_templates}/**/{specs,spec,plans,design,architecture,rfcs}/**",
			"**/{specs,spec,plans,design,architecture,rfcs,proposals}/{template,_template,_templates}/**",
			"**/{template,_*template,00-template,000-template,0000-template,*.template,*.prompt,*.agent,*.chatmode,*.instructions,skill,claude}.md",
			"**/{spec,plan,tasks,design,requirements,proposal,prd,story,epic,epics,rfc,adr,feature}[-_]template.md",
			"**/.*/{commands,command,agents,agent,prompts,skills,rules,workflows,steering,templates,chatmodes,settings}/**",
			"**/{commands,agents,prompts,skills,skills/*}/{spec-*,*-spec}.md",
			"**/{.bmad*,_bmad,.specify/memory}/**",
			"**/_bmad-output/**/{epic-*-retro,*validation-report}*.md",
		},
		Stack:        "auto",
		TDD:          "auto",
		FailOn:       "off",
		PullRequests: true,
		ReadLimit:    ReadLimit{Warn: 20_000, Max: 25_000},
		Budget:       ContextBudget{Window: 200_000, Overhead: 27_000, Compaction: 45_000},
		Thresholds:   Thresholds{Yellow: 50_000, Orange: 75_000, Red: 100_000, ForBudget: 128_000},
		Classic: SpecFormulas{
			ProseChars: 4, CodeLine: 10, TableChars: 3, Markup: 1.15, Expansion: 15,
			Languages: map[string]float64{
				"python": 1, "go": 1.8, "typescript": 2.2, "javascript": 2.2, "rust": 2.4, "java": 2.5, "csharp": 2.6, "cpp": 4,
			},
			TDD:      map[string]float64{"none": 1, "minimal": 2, "standard": 3, "comprehensive": 4},
			Variance: map[string]float64{"vision": 0.5, "design": 0.25, "mixed": 0.35},
		},
		Complexity:     ComplexityBand{Low: 10, Moderate: 20, High: 50},
		Coupling:       CouplingBand{Loose: 0.3, Tight: 0.5},
		FunctionPoints: FunctionPoints{Input: 4, Output: 5, Inquiry: 4, Entity: 10},
		Plan:           SplitPlan{Summary: 2000, HandOff: 500, Base: 5000, Safe: 0.15, Watch: 0.25, Span: 4, CallsLow: 30, CallsHigh: 90},
	}
}

// maxGlobs bounds the work of matching the 3,000 files of a pull request.
const maxGlobs = 100

func (s Spec) validate() error {
	return cmp.Or(validateGlobs("globs", s.Globs), validateGlobs("exclude", s.Exclude))
}

func validateGlobs(key string, globs []string) error {
	if len(globs) > maxGlobs {
		return keyError{key, fmt.Errorf("give at most %d globs", maxGlobs)}
	}
	for _, glob := range globs {
		// Each pair of braces multiplies the alternatives that are tried.
		if !doublestar.ValidatePattern(glob) || len(glob) > 300 || strings.Count(glob, "{") > 3 || strings.Count(glob, "**") > 3 {
			return keyError{key, fmt.Errorf(`%q is not a glob, or has more than three {…} or **; write it like "docs/specs/**"`, text.Truncate(glob, 60))}
		}
	}
	return nil
}

func (l ReadLimit) validate() error {
	if l.Warn > l.Max {
		return keyError{"warn", errors.New("it is above max; lower it")}
	}
	return nil
}

func (b ContextBudget) validate() error {
	if b.Working() < 1000 {
		return keyError{"window", errors.New("overhead and compaction leave under 1,000 tokens of it; raise it or lower them")}
	}
	return nil
}

func (t Thresholds) validate() error {
	if t.Yellow > t.Orange || t.Orange > t.Red {
		return errors.New("yellow, orange and red must rise in that order")
	}
	return nil
}

func (f SpecFormulas) validate() error {
	known := defaultSpec().Classic
	return cmp.Or(knownNames("languages", f.Languages, known.Languages), knownNames("tdd", f.TDD, known.TDD), knownNames("variance", f.Variance, known.Variance))
}

func knownNames(key string, given, known map[string]float64) error {
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, ok := known[name]; !ok {
			return keyError{key, fmt.Errorf("%q is not %s", text.Truncate(name, 60), text.List(slices.Sorted(maps.Keys(known)), "or"))}
		}
	}
	return nil
}
