package config

import (
	"errors"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/agent"
)

// Sizing holds the top-level keys that size a request.
type Sizing struct {
	Turns    Turns    `yaml:"turns" doc:"How the cap on a run's turns is chosen. A turn is one call to the model."`
	Oversize Oversize `yaml:"oversize" doc:"When an issue counts as too big for one run, and what happens then."`

	Complexity Complexity `yaml:"complexity" doc:"The points that make up a request's complexity score. Under the classic profile, that score is the cap."`
	Scope      Scope      `yaml:"scope" doc:"The estimate of how many tokens a request makes the agent write. Under the classic profile, it decides what is oversized."`
}

// Turns bounds and aims the cap on a run's model round trips.
type Turns struct {
	Min      int     `yaml:"min" min:"1" max:"10000" doc:"The lowest cap that scopefit chooses."`
	Max      int     `yaml:"max" min:"1" max:"10000" doc:"The most turns that a run gets, even with extra turns or with turns= in a comment. It applies to adopted workflows only if you set it."`
	Coverage float64 `yaml:"coverage" min:"0.5" max:"0.99" doc:"The share of runs that should finish within a cap that is learned from the ledger. Adopted workflows do not use it."`

	Start       StartingCaps `yaml:"start" doc:"Caps before the repository has recorded runs."`
	PerPoint    float64      `yaml:"per_point" min:"0" max:"0.1" doc:"Each complexity point above the base raises the cap by this share."`
	SizeWeight  float64      `yaml:"size_weight" min:"0" max:"2" doc:"The caps for an oversize score of 0 and of 1 differ by this share."`
	PerDoubling float64      `yaml:"per_doubling" min:"0" max:"0.5" doc:"The starting cap rises by this share each time the request's length doubles, from 100 words to 800."`
	Learning    Learning     `yaml:"learning" doc:"How caps are learned from the ledger."`

	// Stated lists the keys that a file sets and whose defaults do not hold under the Action's cap step.
	Stated []string
}

// MostTurns is the highest that any cap can be.
const MostTurns = 10_000

// finalKeys are the keys that [Turns.Stated] may list.
var finalKeys = []string{"turns.max", "turns.start.implement", "turns.start.review"}

// FinalMax is the highest cap of a run that no extension follows.
func (t Turns) FinalMax() int {
	if slices.Contains(t.Stated, "turns.max") {
		return t.Max
	}
	return MostTurns
}

// FinalStart gives the starting caps of runs that no extension follows.
func (t Turns) FinalStart() StartingCaps {
	start := t.Start
	if !slices.Contains(t.Stated, "turns.start.implement") {
		start.Implement = 150
	}
	if !slices.Contains(t.Stated, "turns.start.review") {
		start.Review = 60
	}
	return start
}

func (t Turns) validate() error {
	if t.Min > t.Max {
		return keyError{"min", fmt.Errorf("%d is above turns.max, %d; lower it or raise that", t.Min, t.Max)}
	}
	return nil
}

// StartingCaps holds the cap of each kind of request.
type StartingCaps struct {
	Implement int `yaml:"implement" min:"1" max:"10000" doc:"The starting cap for a change to the code. Unless you set it, adopted workflows start at 150."`
	Review    int `yaml:"review" min:"1" max:"10000" doc:"The starting cap for a review, which grows with the pull request's files. Unless you set it, adopted workflows start at 60."`
	Plan      int `yaml:"plan" min:"1" max:"10000" doc:"The starting cap for a plan or a design."`
	Ask       int `yaml:"ask" min:"1" max:"10000" doc:"The starting cap for a question."`
	Trivial   int `yaml:"trivial" min:"1" max:"10000" doc:"The starting cap for a plainly trivial edit, such as a typo."`

	Triage    int `yaml:"triage" min:"1" max:"10000" doc:"The starting cap in an adopted workflow for an issue event with no mention, if the agent cannot change code."`
	OpenEnded int `yaml:"open_ended" min:"1" max:"10000" doc:"The starting cap in an adopted workflow for a schedule, or any other event that does not say what the work is."`
}

// For returns the starting cap of a mode.
func (s StartingCaps) For(mode agent.Mode) int {
	switch mode {
	case agent.Ask:
		return s.Ask
	case agent.Review:
		return s.Review
	case agent.Plan:
		return s.Plan
	default:
		return s.Implement
	}
}

// Learning says how far recorded runs move a cap from where it starts.
type Learning struct {
	Window      int     `yaml:"window" min:"0" max:"10000" doc:"A cap is learned from this many of the latest runs of the same kind; 0 turns learning off."`
	HalfLife    int     `yaml:"half_life" min:"1" doc:"A run has half its weight after this many later runs."`
	PriorRuns   float64 `yaml:"prior_runs" min:"1" max:"1000" doc:"The starting cap weighs as much as this many recorded runs."`
	PriorSpread float64 `yaml:"prior_spread" min:"0.1" max:"2" doc:"How much runs are assumed to vary before any is recorded, as the standard deviation of the logarithm of their turns."`
	MaxGrowth   float64 `yaml:"max_growth" min:"1" max:"10" doc:"A learned cap is at most this many times the starting cap."`
}

// An OversizeAction is what becomes of an oversized request.
type OversizeAction string

// The actions.
const (
	Dispatch OversizeAction = "dispatch"
	Hold     OversizeAction = "hold"
	Split    OversizeAction = "split"
)

// Oversize says what counts as too big for one run.
type Oversize struct {
	Label        string         `yaml:"label" doc:"The label that oversized issues get, or off for none."`
	Threshold    float64        `yaml:"threshold" min:"0" max:"1" doc:"A request is oversized from this score on, under the calibrated profile. Lower it to label more issues."`
	MaxFiles     int            `yaml:"max_files" min:"1" doc:"A change to a whole directory or project is oversized if it covers more source files than this."`
	ExemptLabels []string       `yaml:"exempt_labels" doc:"Issues with one of these labels are never oversized."`
	Action       OversizeAction `yaml:"action" enum:"dispatch,hold,split" doc:"What a request on an oversized issue does: dispatch runs it anyway, hold waits for /scopefit run, and split makes sub-issues."`
}

// Complexity holds what each sign of a longer run adds to the score.
type Complexity struct {
	Base           int `yaml:"base" min:"1" max:"10000" doc:"Score of a request that matches nothing."`
	Max            int `yaml:"max" min:"1" max:"10000" doc:"The highest score. Under the classic profile it is also the most turns that a run gets, extra turns included."`
	GitHubTools    int `yaml:"github_tools" min:"0" max:"1000" doc:"Points when the run has GitHub tools."`
	GitHubComplex  int `yaml:"github_complex" min:"0" max:"1000" doc:"Points for creating, opening or merging a pull request or issue."`
	MajorWork      int `yaml:"major_work" min:"0" max:"1000" doc:"Points for implementing a feature or migrating to something."`
	Refactoring    int `yaml:"refactoring" min:"0" max:"1000" doc:"Points for refactoring something."`
	Debugging      int `yaml:"debugging" min:"0" max:"1000" doc:"Points for fixing or debugging a bug, error or issue."`
	MultiStep      int `yaml:"multi_step" min:"0" max:"1000" doc:"Points for 'first … then …'."`
	DeepAnalysis   int `yaml:"deep_analysis" min:"0" max:"1000" doc:"Points for analysing the entire codebase."`
	Thread         int `yaml:"thread" min:"0" max:"1000" doc:"Points for a thread of more than thread_over messages."`
	ThreadOver     int `yaml:"thread_over" min:"0" doc:"A thread with up to this many messages adds no points."`
	LongThread     int `yaml:"long_thread" min:"0" max:"1000" doc:"Points, instead, for a thread of more than long_thread_over messages."`
	LongThreadOver int `yaml:"long_thread_over" min:"0" doc:"A thread with more messages than this is long."`
}

func (c Complexity) validate() error {
	if c.Base > c.Max {
		return keyError{"base", errors.New("it is above complexity.max; lower it or raise that")}
	}
	return nil
}

// Scope holds the terms of the estimate of output tokens.
type Scope struct {
	Base           int     `yaml:"base" min:"0" max:"10000000" doc:"Tokens that every request starts with."`
	PerFile        int     `yaml:"per_file" min:"0" max:"10000000" doc:"Tokens for each file named."`
	PerStep        int     `yaml:"per_step" min:"0" max:"10000000" doc:"Tokens for each step_chars characters of the body."`
	StepChars      int     `yaml:"step_chars" min:"1" max:"10000000" doc:"How many characters of the body add per_step tokens."`
	ReadOnlyFactor float64 `yaml:"read_only_factor" min:"0" max:"1" doc:"The total is multiplied by this for a question, a review or a plan."`
	Budget         int     `yaml:"budget" min:"1" doc:"Under the classic profile, a request with more tokens than this is oversized."`
}

func defaultSizing() Sizing {
	return Sizing{
		Turns: Turns{
			Min: 15, Max: 200, Coverage: 0.9,
			Start:    StartingCaps{Implement: 90, Review: 40, Plan: 45, Ask: 45, Trivial: 30, Triage: 80, OpenEnded: 150},
			PerPoint: 0.005, SizeWeight: 0.25, PerDoubling: 0.04,
			Learning: Learning{Window: 200, HalfLife: 50, PriorRuns: 2, PriorSpread: 0.4, MaxGrowth: 2},
		},
		Oversize: Oversize{Label: "oversized", Threshold: 0.5, MaxFiles: 25, Action: Dispatch},
		Complexity: Complexity{
			Base: 15, Max: 50,
			GitHubTools: 10, GitHubComplex: 10, MajorWork: 10, Refactoring: 10,
			Debugging: 5, MultiStep: 5, DeepAnalysis: 5,
			Thread: 5, ThreadOver: 5, LongThread: 10, LongThreadOver: 15,
		},
		Scope: Scope{Base: 3000, PerFile: 10_000, PerStep: 2000, StepChars: 200, ReadOnlyFactor: 0.5, Budget: 40_000},
	}
}
