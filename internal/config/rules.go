package config

import (
	"errors"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
)

// A Rule sets limits for the work that its conditions match. A zero field sets nothing.
type Rule struct {
	At   Place
	When When `yaml:"when" doc:"Conditions, which must all hold. A list matches if any of its items does."`

	Model        string  `yaml:"model" doc:"The model to run, in place of the workflow's own."`
	Effort       string  `yaml:"effort" enum:"low,medium,high,xhigh,max" doc:"How hard the model thinks."`
	MaxTurns     int     `yaml:"max_turns" min:"1" max:"99999" doc:"A fixed cap on turns, in place of the one that scopefit would choose."`
	MaxBudgetUSD float64 `yaml:"max_budget_usd" min:"0.01" doc:"The most dollars that one run may spend."`
	Skip         *bool   `yaml:"skip" doc:"If true, the agent does not run. False undoes an earlier rule."`
	OnlyNew      *bool   `yaml:"only_new" doc:"If true, an adopted review reads only the files whose patch changed since the last review. False undoes an earlier rule."`
	Trial        Trial   `yaml:"trial" doc:"Gives a share of the work to another model, to compare the two."`

	RunsPerDay     int     `yaml:"runs_per_day" min:"1" doc:"The most runs of the workflow in a day."`
	RunsPerSender  int     `yaml:"runs_per_sender" min:"1" doc:"The most runs of the workflow that one account may start in a day."`
	DailyBudgetUSD float64 `yaml:"daily_budget_usd" min:"0.01" doc:"The most dollars that the workflow may spend in a day."`
}

// A Place is a line of a config file.
type Place struct {
	File      string
	Line      int
	Inherited bool // the file is one that the config extends
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// When holds a rule's conditions. One that is not given matches everything.
type When struct {
	Workflow    []string `yaml:"workflow" doc:"The agent runs in a workflow with this file name."`
	Job         []string `yaml:"job" doc:"The agent runs in a job with this id. Only adopted workflows match."`
	Event       []string `yaml:"event" doc:"This event started the run, such as pull_request or pull_request.synchronize."`
	Mode        []string `yaml:"mode" enum:"ask,review,plan,implement" doc:"The work is of this kind."`
	Label       []string `yaml:"label" doc:"The issue or pull request has this label."`
	Author      []string `yaml:"author" doc:"This login opened the issue or pull request."`
	Draft       *bool    `yaml:"draft" doc:"The pull request is a draft (true), or is not (false)."`
	Paths       []string `yaml:"paths" doc:"Every changed file matches one of these globs."`
	MaxLines    int      `yaml:"max_lines" min:"1" doc:"The pull request changes at most this many lines."`
	EarlierRuns int      `yaml:"earlier_runs" min:"1" doc:"The job has finished at least this many reviews of this pull request. With skip, later pushes go unread; see only_new."`
}

// A Trial gives a share of the issues and pull requests to another model.
type Trial struct {
	Model string  `yaml:"model" doc:"A second model, to compare with the usual one."`
	Share float64 `yaml:"share" min:"0.01" max:"0.99" doc:"The share of the work that goes to the second model."`
}

// Limits is the part of the rule that one run is given.
func (r Rule) Limits() agent.Limits {
	return agent.Limits{MaxTurns: r.MaxTurns, BudgetUSD: r.MaxBudgetUSD, Model: r.Model, Effort: r.Effort}
}

// Counts reports whether the rule limits what all of a day's runs may use.
func (r Rule) Counts() bool { return r.RunsPerDay > 0 || r.RunsPerSender > 0 || r.DailyBudgetUSD > 0 }

// ReviewsOnlyNew reports whether the rule turns only_new on.
func (r Rule) ReviewsOnlyNew() bool { return r.OnlyNew != nil && *r.OnlyNew }

// CountsDollars reports whether the limits or any rule bound what a day or a month may cost.
func (c Config) CountsDollars() bool {
	return c.Limits.CapsSpending() || slices.ContainsFunc(c.Rules, func(r Rule) bool { return r.DailyBudgetUSD > 0 })
}

// CountsRunsOf reports whether a limit or a rule may depend on the earlier runs of an adopted job.
// An empty name stands for one that is not known.
func (c Config) CountsRunsOf(workflow, job string) bool {
	among := func(names []string, name string) bool {
		same := func(other string) bool { return strings.EqualFold(other, name) }
		return len(names) == 0 || name == "" || slices.ContainsFunc(names, same)
	}
	return c.Limits.CapsSpending() || slices.ContainsFunc(c.Rules, func(r Rule) bool {
		looksBack := r.Counts() || r.When.EarlierRuns > 0 || r.ReviewsOnlyNew()
		return looksBack && among(r.When.Workflow, workflow) && among(r.When.Job, job)
	})
}

// ReadsFiles reports whether the conditions look at a pull request's changed files.
func (w When) ReadsFiles() bool { return len(w.Paths) > 0 || w.MaxLines > 0 }

func (r Rule) validate() error {
	switch {
	case r.Limits() == agent.Limits{} && r.Skip == nil && r.OnlyNew == nil && r.Trial == Trial{} && !r.Counts():
		return errors.New("this rule sets nothing; give it a key such as model, max_turns or skip, indented as far as `when`")
	case r.DailyBudgetUSD > 0 && r.MaxBudgetUSD > r.DailyBudgetUSD:
		return keyError{"max_budget_usd", errors.New("it is above daily_budget_usd, so no run could start; lower it")}
	case r.Model != "":
		return checkModel("model", r.Model)
	}
	return nil
}

func (t Trial) validate() error {
	if t.Model == "" || t.Share == 0 {
		return errors.New("give both model and share, such as {model: sonnet, share: 0.3}")
	}
	return checkModel("model", t.Model)
}

func (w When) validate() error {
	for _, name := range w.Workflow {
		if !isYAML(name) || strings.ContainsAny(name, `/\`) {
			return keyError{"workflow", notA(name, "a file name with no folder, such as review.yml")}
		}
	}
	for _, glob := range w.Paths {
		if !doublestar.ValidatePattern(glob) || strings.HasPrefix(glob, "!") {
			return keyError{"paths", notA(glob, `a glob of files, such as "docs/**"; none can be excluded with "!"`)}
		}
	}
	for _, event := range w.Event {
		if err := CheckEvent(event); err != nil {
			return keyError{"event", err}
		}
	}
	return validateGlobs("paths", w.Paths)
}

// misplaced gives the full name of a rule's key that is indented one level too little or too much, or "".
func misplaced(in reflect.Type, key string) string {
	has := func(t reflect.Type) bool {
		return slices.ContainsFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return key != "" && f.Tag.Get("yaml") == key })
	}
	switch rule, when := reflect.TypeFor[Rule](), reflect.TypeFor[When](); {
	case in == rule && has(when):
		return "rules.when." + key
	case in == when && has(rule):
		return "rules." + key
	}
	return ""
}

func checkModel(key, name string) error {
	if new(agent.Limits).Set("--model", name) != nil {
		return keyError{key, notA(name, "the name of a model, such as sonnet")}
	}
	if model, effort := agent.CutEffort(name); effort != "" {
		return keyError{key, fmt.Errorf("write %s here, and set effort apart in a rule", model)}
	}
	return nil
}

func notA(value, wanted string) error {
	return fmt.Errorf("%q is not %s", text.Truncate(value, 60), wanted)
}

func isYAML(name string) bool { return path.Ext(name) == ".yml" || path.Ext(name) == ".yaml" }

// CheckEvent knows every event that starts a workflow, since a misspelt one
// would make a rule that never applies.
func CheckEvent(event string) error {
	name, action, _ := strings.Cut(strings.ToLower(event), ".")
	names := strings.Fields(`issues issue_comment pull_request pull_request_target pull_request_review pull_request_review_comment
		schedule workflow_dispatch workflow_run repository_dispatch push merge_group release discussion discussion_comment
		check_run check_suite status deployment deployment_status create delete fork gollum label milestone page_build
		public registry_package watch branch_protection_rule image_version`)
	if !slices.Contains(names, name) {
		return fmt.Errorf("%q is no event that starts a workflow; did you mean %q?", text.Truncate(event, 60), text.Nearest(name, names))
	}
	if actions := actionsOf(name); action != "" && actions != nil && !slices.Contains(actions, action) {
		return fmt.Errorf("%q is no action of that event; did you mean %q?", text.Truncate(event, 60), name+"."+text.Nearest(action, actions))
	}
	return nil
}

// actionsOf lists the actions of the events about issues and pull requests, and is nil for the rest.
func actionsOf(event string) []string {
	const common = "opened edited closed reopened labeled unlabeled assigned unassigned locked unlocked milestoned demilestoned "
	switch event {
	case "issues":
		return strings.Fields(common + "deleted transferred pinned unpinned typed untyped field_added field_removed")
	case "pull_request", "pull_request_target":
		return strings.Fields(common + `synchronize ready_for_review converted_to_draft review_requested review_request_removed
			auto_merge_enabled auto_merge_disabled enqueued dequeued`)
	case "issue_comment", "pull_request_review_comment":
		return strings.Fields("created edited deleted")
	case "pull_request_review":
		return strings.Fields("submitted edited dismissed")
	}
	return nil
}
