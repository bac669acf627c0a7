// Package doctor finds the mistakes in a repository's set-up that make runs
// fail, run twice or run without a limit.
//
// GitHub reports few of them: it only warns in a log about an unknown input, and
// it starts two workflows for one comment. So [Examine] reads the config and the
// workflows together, and asks of each agent step what would happen on each event
// that starts it. Each file of this package holds the checks for one subject.
//
// A check often cannot be sure, because of an expression, a fork or a pinned commit.
// What is sure to go wrong is an error, and what may go wrong is a warning.
package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A Setup is what there is to examine.
type Setup struct {
	Repo fs.FS
	Name string // OWNER/NAME, if known
	// Config is the repository's. With a ConfigError, it is ignored.
	Config      config.Config
	ConfigError error
	App         *App // nil without credentials
	// Shared is nil unless the owner has a config that the repository's own hides.
	Shared *SharedConfig
}

// An exam holds what the checks share.
type exam struct {
	Setup
	repo      *workflow.Repo
	files     []workflow.Workflow // the workflows, and the composite actions
	workflows []workflow.Workflow
	broken    []text.Problem  // the workflows that cannot be read
	generated map[string]bool // by path
	findings  []Finding
}

// Examine runs every check. Findings are in order of file and line.
func Examine(setup Setup) Report {
	e := exam{Setup: setup, findings: []Finding{}}
	e.read()
	e.checkFiles()
	e.checkAdoption()
	e.checkCollector()
	for _, s := range e.repo.Agents() {
		if s.Job.Runs(s.Step, nil) != workflow.No {
			e.checkTurnLimit(s)
			e.checkAgent(s)
		}
	}
	for _, w := range e.files {
		for job, step := range w.Steps() {
			if job.Runs(step, nil) != workflow.No {
				e.checkGate(site{Workflow: w, Job: job, Step: step})
				e.checkScopefitStep(w, job, step)
			}
		}
	}
	for _, w := range e.workflows {
		for _, job := range w.Jobs {
			e.checkPermissions(w, job)
			if job.Uses.Text != "" {
				e.checkGate(site{Workflow: w, Job: job})
			}
		}
	}
	e.checkLimits()
	e.checkShared()
	e.checkRunLists()
	e.checkTarget()
	e.checkDuplicates()
	e.checkRules()
	e.checkApp()

	slices.SortStableFunc(e.findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Cause, b.Cause))
	})
	// Jobs that share steps through a YAML anchor share their findings too.
	return Report{Workflows: len(e.workflows) + len(e.broken), AppChecked: setup.App != nil, Findings: slices.Compact(e.findings)}
}

func (e *exam) read() {
	e.repo = workflow.Load(e.Repo, e.Name)
	var unread []text.Problem
	e.files, unread = e.repo.Files()
	e.generated = map[string]bool{}
	for _, w := range e.files {
		e.generated[w.Path] = w.Generated()
		if path.Dir(w.Path) == workflow.Dir {
			e.workflows = append(e.workflows, w)
		}
	}
	for _, p := range unread {
		if strings.HasPrefix(p.File, workflow.Dir) {
			e.broken = append(e.broken, p)
		} else { // perhaps nothing uses it
			e.warn("workflow", p.File, p.Line, "this action was not examined: "+p.Cause, cmp.Or(p.Remedy, "fix the file"))
		}
	}
}

// report gives an error for what will go wrong, and a warning where that cannot be known.
func (e *exam) report(wrong workflow.Truth, check, file string, line int, cause, remedy string) {
	severity := Warning
	if wrong == workflow.Yes {
		severity = Error
	}
	if wrong != workflow.No {
		if e.generated[file] {
			remedy = "this file is generated, so leave it and change its source to this effect: " + remedy
		}
		problem := text.Problem{File: file, Line: line, Cause: cause, Remedy: remedy}
		e.findings = append(e.findings, Finding{check, severity, problem})
	}
}

// adoptOr offers adopt before a remedy by hand, except for a generated file, which adopt leaves alone.
func (e *exam) adoptOr(file, byHand string) string {
	if e.generated[file] {
		return byHand
	}
	return "run 'scopefit adopt', which sizes each run, or " + byHand
}

func (e *exam) fail(check, file string, line int, cause, remedy string) {
	e.report(workflow.Yes, check, file, line, cause, remedy)
}

func (e *exam) warn(check, file string, line int, cause, remedy string) {
	e.report(workflow.Maybe, check, file, line, cause, remedy)
}

// checkFiles reports what could not be read, and what is not there.
func (e *exam) checkFiles() {
	if problems, ok := errors.AsType[config.Problems](e.ConfigError); ok {
		for _, p := range problems {
			remedy := cmp.Or(p.Remedy, "correct the value, or remove the key to get its default")
			e.fail("config", p.File, p.Line, p.Cause, remedy)
		}
	} else if e.ConfigError != nil {
		p := text.ProblemFrom(config.Path, 0, e.ConfigError)
		e.fail("config", p.File, 0, p.Cause, cmp.Or(p.Remedy, "make it a readable text file"))
	}
	if e.ConfigError != nil {
		e.Config = config.Default()
	}
	for _, p := range e.Config.Warnings {
		e.warn("config", p.File, p.Line, p.Cause, p.Remedy)
	}
	for _, name := range []string{".github/scopefit.yaml", ".scopefit.yml", "scopefit.yml"} {
		if _, err := fs.Stat(e.Repo, name); err == nil {
			e.warn("config", name, 0, "scopefit does not read this file", "move its settings to "+config.Path)
		}
	}
	for _, p := range e.broken {
		e.fail("workflow", p.File, p.Line, p.Cause, cmp.Or(p.Remedy, "fix the file; GitHub cannot run it either"))
	}
}

func usesScopefit(w workflow.Workflow) bool {
	for _, step := range w.Steps() {
		if step.Scopefit() != "" {
			return true
		}
	}
	return false
}

func (e *exam) checkScopefitStep(w workflow.Workflow, job workflow.Job, step workflow.Step) {
	if step.Uses.Text == workflow.UnnamedAction && step.Uses.Line == firstUse(w, step.Uses.Text) {
		e.warn("action", w.Path, step.Uses.Line, workflow.UnnamedAction+" is a placeholder",
			"replace it, throughout the file, with OWNER/REPO@REF of your copy of scopefit")
	}
	admits := slices.Contains([]string{"auto", "size", "dispatch"}, step.Scopefit())
	phrase := e.Config.Trigger.Phrase
	if admits && e.ConfigError == nil && strings.Contains(job.If.Text, "comment.body") && !job.If.TestsFor(phrase) {
		e.fail("trigger", w.Path, job.If.Line, fmt.Sprintf("this condition does not test for %q, the config's trigger phrase, so such comments are ignored", phrase),
			"use the same phrase here and in trigger.phrase")
	}
}

func firstUse(w workflow.Workflow, action string) int {
	for _, step := range w.Steps() {
		if step.Uses.Text == action {
			return step.Uses.Line
		}
	}
	return 0
}
