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
	Extends       string `yaml:"extends" doc:"Another config, as OWNER/REPO or OWNER/REPO:PATH, whose keys and rules come first."`
	ProbotExtends string `yaml:"_extends" doc:"The same, as Probot spells it."`

	Profile     Profile  `yaml:"profile" enum:"calibrated,classic" doc:"Numbers fitted on recorded runs, or the fixed classic formulas."`
	Workflow    string   `yaml:"workflow" doc:"File name, in .github/workflows, of the workflow to dispatch."`
	DryRun      bool     `yaml:"dry_run" doc:"Decide and log, but write nothing to GitHub and start no run."`
	GitHubTools bool     `yaml:"github_tools" doc:"Whether runs started from GitHub events have GitHub tools."`
	Trigger     Trigger  `yaml:"trigger" doc:"What asks for a run."`
	Limits      Limits   `yaml:"limits" doc:"Limits on runs and spending."`
	Models      []string `yaml:"models" doc:"Models that a comment may ask for with model=."`
	Rules       []Rule   `yaml:"rules" doc:"Limits for kinds of work. Every rule that matches applies, and a later one wins, key by key."`

	Sizing `yaml:",inline"`
	Runs   `yaml:",inline"`

	Spec   Spec   `yaml:"spec" doc:"Where specs live and how they are judged."`
	Tokens Tokens `yaml:"tokens" doc:"How tokens are counted."`
	Pack   Pack   `yaml:"pack" doc:"How a thread is packed into the agent's prompt."`
	Slices Slices `yaml:"slices" doc:"How an issue is split into sub-issues."`
	Survey Survey `yaml:"scan" doc:"Which files of the repository count."`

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
