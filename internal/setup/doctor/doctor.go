// Package doctor finds the mistakes in a repository's set-up that make runs
// fail, run twice or run without a limit. GitHub reports few of them: it warns
// in a log about an unknown input, and starts two workflows for one comment.
package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A Severity says whether a finding fails the examination.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// A Finding is one mistake and how to fix it.
type Finding struct {
	Check    string   `json:"check"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"` // for an App, the address of its page
	Line     int      `json:"line"` // 0 when no line is at fault
	Message  string   `json:"message"`
	Remedy   string   `json:"remedy"`
}

// A Setup is what there is to examine.
type Setup struct {
	Repo fs.FS
	// Config is the repository's. With a ConfigError, it is ignored.
	Config      config.Config
	ConfigError error
	App         *App // nil without credentials
}

// A Report is the result of an examination.
type Report struct {
	Workflows  int       `json:"workflows"`
	AppChecked bool      `json:"app_checked"`
	Findings   []Finding `json:"findings"`
}

// Count returns the number of findings of a severity.
func (r Report) Count(severity Severity) int {
	n := 0
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// An exam holds what the checks share.
type exam struct {
	Setup
	workflows []workflow.Workflow
	actions   []workflow.Workflow // the composite ones
	broken    []workflow.Error
	findings  []Finding
}

// Examine runs every check. Findings are in order of file and line.
func Examine(setup Setup) Report {
	e := exam{Setup: setup, findings: []Finding{}}
	e.workflows, e.broken = workflow.ReadDir(setup.Repo)
	var unread []workflow.Error
	e.actions, unread = workflow.ReadActions(setup.Repo, e.workflows)
	for _, b := range unread { // which nothing may use
		e.warn("workflow", b.Path, b.Line, "this action was not examined: "+b.Err.Error(), "fix the file")
	}
	e.checkFiles()
	e.checkAdoption()
	for _, w := range e.files() {
		for job, step := range w.Steps() {
			if s := (site{w, job, step}); job.Runs(step, nil) != workflow.No {
				e.checkTurnLimit(s)
				e.checkAgent(s)
				e.checkGate(s)
				e.checkScopefitStep(w, job, step)
			}
		}
	}
	for _, w := range e.workflows {
		for _, job := range w.Jobs {
			e.checkPermissions(w, job)
			if job.Uses.Text != "" {
				e.checkGate(site{w: w, job: job})
			}
		}
		e.checkOutdated(w)
	}
	e.checkLimits()
	e.checkTarget()
	e.checkDuplicates()
	e.checkRules()
	e.checkApp()

	slices.SortStableFunc(e.findings, func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Message, b.Message))
	})
	// Jobs that share steps through a YAML anchor share their findings too.
	return Report{Workflows: len(e.workflows) + len(e.broken), AppChecked: setup.App != nil, Findings: slices.Compact(e.findings)}
}

// files returns all that has steps.
func (e *exam) files() []workflow.Workflow { return slices.Concat(e.workflows, e.actions) }

// report gives an error for what will go wrong, and a warning where that cannot be known.
func (e *exam) report(wrong workflow.Truth, check, file string, line int, message, remedy string) {
	switch wrong {
	case workflow.Yes:
		e.fail(check, file, line, message, remedy)
	case workflow.Maybe:
		e.warn(check, file, line, message, remedy)
	case workflow.No:
	}
}

func (e *exam) fail(check, file string, line int, message, remedy string) {
	e.findings = append(e.findings, Finding{check, Error, file, line, message, remedy})
}

func (e *exam) warn(check, file string, line int, message, remedy string) {
	e.findings = append(e.findings, Finding{check, Warning, file, line, message, remedy})
}

// checkFiles reports what could not be read, and what is not there.
func (e *exam) checkFiles() {
	if problems, ok := errors.AsType[config.Problems](e.ConfigError); ok {
		for _, p := range problems {
			remedy := cmp.Or(p.Remedy, "correct the value, or remove the key to get its default")
			e.fail("config", p.File, p.Line, p.Cause, remedy)
		}
	} else if e.ConfigError != nil {
		message, remedy := splitRemedy(e.ConfigError.Error(), "make it a readable text file")
		e.fail("config", config.Path, 0, message, remedy)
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
	for _, b := range e.broken {
		message, remedy := splitRemedy(b.Err.Error(), "fix the file; GitHub cannot run it either")
		e.fail("workflow", b.Path, b.Line, message, remedy)
	}
}

// splitRemedy cuts an error of the form "cause; remedy".
func splitRemedy(message, fallback string) (cause, remedy string) {
	cause, remedy, _ = strings.Cut(message, "; ")
	return cause, cmp.Or(remedy, fallback)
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
