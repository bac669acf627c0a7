// Package config holds a repository's settings and reads them strictly.
//
// Each key is declared once, as a struct field. Its tags drive the reader, the
// JSON Schema and the manual's table: yaml (the key), doc (one sentence), enum
// (choices, separated by commas), min and max. A section with rules across its
// keys has a method validate() error.
package config

import (
	"errors"
	"strings"
)

// Path is where a repository keeps its config.
const Path = ".github/scopefit.yml"

// MaxBytes is the limit on a config file.
const MaxBytes = 256 << 10

// A Profile chooses where the numbers come from.
type Profile string

// The profiles.
const (
	Calibrated Profile = "calibrated"
	Classic    Profile = "classic"
)

// Config is the whole of a config file.
type Config struct {
	Extends       string `yaml:"extends" doc:"A config to build on, as OWNER/REPO or OWNER/REPO:PATH. This file's keys override it, and this file's rules come after its rules."`
	ProbotExtends string `yaml:"_extends" doc:"Another name for extends, as Probot spells it."`

	Profile     Profile  `yaml:"profile" enum:"calibrated,classic" doc:"Where estimates come from: calibrated uses numbers fitted on public data, and classic uses fixed formulas."`
	Workflow    string   `yaml:"workflow" doc:"The workflow that the server, or the Action's dispatch, starts for a request: a file name in .github/workflows."`
	DryRun      bool     `yaml:"dry_run" doc:"Log each decision, but write nothing to GitHub and start no run. An adopted workflow runs its agent unchanged."`
	GitHubTools bool     `yaml:"github_tools" doc:"Whether the agent has GitHub tools. This only adds points to the complexity score; it grants no tool."`
	Trigger     Trigger  `yaml:"trigger" doc:"What a person does to ask for a run."`
	Limits      Limits   `yaml:"limits" doc:"How many runs may start in the repository, and what they may spend. Days and months are in UTC."`
	Models      []string `yaml:"models" doc:"The models that a person may choose with model= in a comment."`
	Rules       []Rule   `yaml:"rules" doc:"A list of rules, which give some kinds of work their own model or limits. Every rule that matches applies. If two set the same key, the later one wins."`

	Sizing `yaml:",inline"`
	Runs   `yaml:",inline"`

	Spec   Spec   `yaml:"spec" doc:"Where specs are found, and when one counts as too big."`
	Tokens Tokens `yaml:"tokens" doc:"How tokens are counted."`
	Pack   Pack   `yaml:"pack" doc:"How an issue and its comments are shortened to fit the agent's prompt."`
	Slices Slices `yaml:"slices" doc:"How an issue is split into sub-issues, and how those are run."`
	Survey Survey `yaml:"scan" doc:"Which files count when scopefit measures the repository."`

	// Warnings name the keys that the files set and that are no longer used.
	Warnings Problems
}

// Default is the config of a repository that has no file.
func Default() Config {
	return Config{
		Profile:     Calibrated,
		Workflow:    "scopefit-claude.yml",
		GitHubTools: true,
		Trigger:     defaultTrigger(),
		Limits:      defaultLimits(),
		Sizing:      defaultSizing(),
		Runs:        defaultRuns(),
		Spec:        defaultSpec(),
		Tokens:      defaultTokens(),
		Pack:        defaultPack(),
		Slices:      defaultSlices(),
		Survey:      defaultSurvey(),
	}
}

// WorkflowPath is the path in the repository of the workflow to dispatch.
func (c Config) WorkflowPath() string { return ".github/workflows/" + c.Workflow }

func (c Config) validate() error {
	if c.Extends != "" && c.ProbotExtends != "" {
		return keyError{"_extends", errors.New("extends is set too; keep one")}
	}
	for _, model := range c.Models {
		if err := checkModel("models", model); err != nil {
			return err
		}
	}
	if !isYAML(c.Workflow) || strings.ContainsAny(c.Workflow, `/\`) {
		return keyError{"workflow", errors.New("give a file name with no folder, such as scopefit-claude.yml")}
	}
	return nil
}
