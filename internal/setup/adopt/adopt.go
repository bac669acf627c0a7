// Package adopt puts scopefit around the agent steps of workflows that people
// already have.
//
// Each agent step gets a cap step before it and a record step after it. The agent's
// claude_args moves to the cap step, which adds the limits and hands the arguments
// back as an output. The record step writes what the run used into the job's log.
// Most agent jobs cannot write to the repository, so a separate workflow, the
// collector, reads those logs later and fills the ledger.
//
// A maintainer must be able to review the change and to undo it. So adopt edits a
// file's bytes and never writes the YAML anew: comments, quoting and line ends stay.
// It only moves claude_args with its comments, and adds lines and conditions, so [Remove]
// needs nothing but the file. Each adoption is checked by undoing it.
package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// Options say how to adopt. What is not set stays as it is in steps that are adopted already.
type Options struct {
	// Action is the user's copy of scopefit, as OWNER/REPO@REF.
	Action string
	// DefaultAction is for new steps, if neither Action nor an adopted step names one.
	DefaultAction   string
	Resize, Observe *bool
	// Config is the repository's. Its limits decide which permissions the jobs need.
	Config config.Config
}

// A Plan is what to write, and what the user should know about it.
type Plan struct {
	Files      []File // those with an agent step, and the collector
	NotAdopted []text.Problem
	Next       []string
	// Err is set if something was refused and no step could be changed.
	Err error

	action string // that new steps use
}

// Write makes the changes in the repository whose top is dir. A new collector goes first. It
// comes only with a first adoption, so a second run would not make up for one that had failed.
func (p Plan) Write(dir string) error {
	var created, others []File
	for _, f := range p.Files {
		if f.Change == setup.Create {
			created = append(created, f)
		} else {
			others = append(others, f)
		}
	}
	return setup.Write(dir, append(created, others...))
}

// FilesWith lists the files in which some step has one of the changes.
func (p Plan) FilesWith(changes ...Change) (paths []string) {
	for _, f := range p.Files {
		if slices.ContainsFunc(f.Steps, func(s Step) bool { return slices.Contains(changes, s.Change) }) {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// A File is a workflow or a composite action.
type File struct {
	setup.File
	Steps []Step
}

// A Change is what becomes of one agent step.
type Change string

// The changes.
const (
	Adopted   Change = "adopted"
	Updated   Change = "updated"
	Removed   Change = "removed"
	Unchanged Change = "unchanged"
)

// A Step is one agent step, with its limits before and after.
type Step struct {
	Job    string   `json:"job"`  // empty in a composite action
	Line   int      `json:"line"` // in the file as it was
	Change Change   `json:"change"`
	Before string   `json:"limits_before"`
	After  string   `json:"limits_after"`
	Notes  []string `json:"notes"`

	// Stale is set if the agent's fallback differed from what its cap step is given.
	Stale bool `json:"-"`
	// Differs names what the cap step has to repeat of the agent step, and does not: "if", "model" or "env.NAME".
	Differs []string `json:"-"`
	// Unstoppable is set if a skip would not have stopped the agent, or a refusal not have failed its job.
	Unstoppable bool `json:"-"`

	claudeApp bool // it acts as the Claude App
}

// Adopt plans to adopt the files and those that they call; with no paths, all
// of the repository's. It is an error if a named file cannot be read, or if
// the Action would be added by a tag where the repository pins commits.
func Adopt(repo *workflow.Repo, paths []string, o Options) (Plan, error) {
	plan, err := planAdoption(repo, paths, o)
	if err == nil && plan.changesActions() {
		err = repo.CheckPin(plan.action)
	}
	if err != nil {
		return Plan{}, err
	}
	return plan, nil
}

func planAdoption(repo *workflow.Repo, paths []string, o Options) (Plan, error) {
	files, problems, err := gather(repo, paths)
	if err != nil {
		return Plan{}, err
	}
	o.DefaultAction = cmp.Or(actionInUse(files), o.DefaultAction)
	files, generated := withoutGenerated(files)
	plan := change(files, append(problems, generated...),
		func(b batch) (batch, error) { return b.adopt(o) },
		func(was, now site, changed bool) Step { return describeAdoption(was, now, changed, o.Config) })
	if plan.FilesWith(Adopted, Updated, Unchanged) != nil {
		plan.Err = nil
	}
	for _, f := range files {
		anyCall := len(plan.Files) == 0 || slices.Contains(paths, f.Path)
		plan.NotAdopted = append(plan.NotAdopted, outOfReach(repo, f.Workflow, anyCall)...)
	}
	plan.action = cmp.Or(o.Action, o.DefaultAction)
	plan.Next = append(plan.lockAdvice(repo), nextSteps(plan)...)
	return plan, nil
}

// withoutGenerated leaves out the files whose generator would undo an edit, and names those with an agent.
func withoutGenerated(files []*file) (written []*file, problems []text.Problem) {
	for _, f := range files {
		if !f.Generated() {
			written = append(written, f)
			continue
		}
		for _, step := range f.Steps() {
			if step.StartsAgent() {
				problems = append(problems, text.Problem{File: f.Path, Line: step.Line,
					Cause:  "this file is generated, so an edit would be lost",
					Remedy: "set the agent's limits in the source that it is generated from"})
				break
			}
		}
	}
	return written, problems
}

// Survey says what adopting the whole repository would do, with no options.
func Survey(repo *workflow.Repo) Plan {
	plan, _ := planAdoption(repo, nil, Options{DefaultAction: workflow.UnnamedAction}) // only a named file can fail
	return plan
}

// Remove plans to undo [Adopt].
func Remove(repo *workflow.Repo, paths []string) (Plan, error) {
	files, problems, err := gather(repo, paths)
	if err != nil {
		return Plan{}, err
	}
	plan := change(files, problems, batch.remove, describeRemoval)
	plan.Next = plan.lockAdvice(repo)
	if plan.FilesWith(Removed) != nil {
		plan.Err = nil
	}
	return plan, nil
}

// change carries out an operation on each file, and describes what became of each agent step.
func change(files []*file, problems []text.Problem,
	operation func(batch) (batch, error), describe func(was, now site, changed bool) Step,
) (plan Plan) {
	for _, old := range files {
		current := old.operate(operation)
		var steps []Step
		for i, was := range old.sites {
			line := was.agent().Uses.Line
			if err := current.refused[i]; err != nil {
				problems = append(problems, text.ProblemFrom(old.Path, line, err))
				continue
			}
			step := describe(was, current.sites[i], current.changed[i])
			step.Job = was.jobID()
			step.Line = line
			step.Before = was.limits()
			step.After = current.sites[i].limits()
			step.Notes = append([]string{}, step.Notes...)
			steps = append(steps, step)
		}
		if len(steps) > 0 {
			plan.Files = append(plan.Files, File{setup.Edit(old.Path, old.text, current.text), steps})
		}
	}
	for _, p := range slices.Compact(problems) { // an alias has its anchor's line
		p.Remedy = cmp.Or(p.Remedy, "fix the file, and run adopt again")
		plan.NotAdopted = append(plan.NotAdopted, p)
		refusal := fmt.Sprintf("no step could be changed: %s: %s; %s", p.File, p.Cause, p.Remedy)
		plan.Err = cmp.Or(plan.Err, errors.New(text.Printable(refusal)))
	}
	return plan
}

func actionInUse(files []*file) string {
	for _, f := range files {
		for _, step := range f.Steps() {
			if step.Scopefit() == "cap" {
				return step.Uses.Text
			}
		}
	}
	return ""
}

// gather reads the files and those that they call, and prepares them for editing.
func gather(repo *workflow.Repo, named []string) (files []*file, problems []text.Problem, err error) {
	workflows, problems := repo.Files(named...)
	for _, w := range workflows {
		if f, err := editable(w); err != nil {
			problems = append(problems, text.ProblemFrom(w.Path, 0, err))
		} else {
			files = append(files, f)
		}
	}
	for _, p := range problems {
		if slices.Contains(named, p.File) {
			return nil, nil, workflow.Error(p)
		}
	}
	return files, problems, nil
}
