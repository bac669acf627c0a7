// Package adopt puts scopefit around the agent steps of workflows that people
// already have: a cap step before each, and a record step after it.
//
// It edits a file's bytes and never writes the YAML anew, so comments, quoting
// and line ends stay. It keeps no record of what it did. The agent's
// claude_args moves to the cap step exactly as written, and all else is only
// added, so [Remove] needs nothing but the file. Each adoption is checked by
// undoing it.
package adopt

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/scopefit/scopefit/internal/workflow"
)

// Options say how to adopt. What is not set stays as it is in steps that are adopted already.
type Options struct {
	// Action is the user's copy of scopefit, as OWNER/REPO@REF.
	Action string
	// DefaultAction is for new steps, if neither Action nor an adopted step names one.
	DefaultAction string
	// Repo is the repository's OWNER/NAME, if known. A workflow may call its own files by that.
	Repo            string
	Resize, Observe *bool
}

// A Plan is what to write, and what the user should know about it.
type Plan struct {
	Files      []File    `json:"files"` // those with an agent step
	NotAdopted []Problem `json:"not_adopted"`
	Next       []string  `json:"next"`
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
	Path    string `json:"path"` // in the repository, with slashes
	Changed bool   `json:"changed"`
	Steps   []Step `json:"steps"`
	Old     string `json:"-"`
	New     string `json:"-"`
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

	claudeApp bool // it acts as the Claude App
}

// A Problem is something that could not be adopted or restored, and what to do about it.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line"` // 0 when no line is at fault
	Message string `json:"message"`
	Remedy  string `json:"remedy"`

	// Refused is set if the file is at fault, and not if the agent runs where no edit reaches.
	Refused bool `json:"-"`
}

// Adopt plans to adopt the files and those that they call; with no paths, all
// of the repository's. It is an error if a named file cannot be read.
func Adopt(repo fs.FS, paths []string, o Options) (Plan, error) {
	files, problems, err := gather(repo, paths, o.Repo)
	if err != nil {
		return Plan{}, err
	}
	o.DefaultAction = cmp.Or(actionInUse(files), o.DefaultAction)
	plan := change(files, problems, func(s site) (*file, Step, error) { return s.adopt(o) })
	for _, f := range files {
		plan.NotAdopted = append(plan.NotAdopted, outOfReach(f.Workflow, o.Repo, len(plan.Files) == 0 || slices.Contains(paths, f.Path))...)
	}
	plan.Next = nextSteps(plan, o)
	return plan, nil
}

// Survey says what adopting the whole repository would do, with no options.
func Survey(repo fs.FS) Plan {
	plan, _ := Adopt(repo, nil, Options{DefaultAction: workflow.UnnamedAction}) // only a named file can fail
	return plan
}

// Remove plans to undo [Adopt].
func Remove(repo fs.FS, paths []string, o Options) (Plan, error) {
	files, problems, err := gather(repo, paths, o.Repo)
	if err != nil {
		return Plan{}, err
	}
	return change(files, problems, site.remove), nil
}

// change takes the agent steps one at a time, so that one that is refused does not hold up the rest.
func change(files []*file, problems []Problem, do func(site) (*file, Step, error)) Plan {
	plan := Plan{Files: []File{}, NotAdopted: append([]Problem{}, problems...), Next: []string{}}
	for _, old := range files {
		now, result := old, File{Path: old.Path, Old: old.text}
		for i, was := range old.sites() {
			next, step, err := do(now.sites()[i])
			if err != nil {
				plan.NotAdopted = append(plan.NotAdopted, problem(old.Path, was.agent().Uses.Line, err))
				continue
			}
			step.Job, step.Line, step.Notes = was.jobID(), was.agent().Uses.Line, append([]string{}, step.Notes...)
			now, result.Steps = next, append(result.Steps, step)
		}
		result.New, result.Changed = now.text, now.text != old.text
		if len(result.Steps) > 0 {
			plan.Files = append(plan.Files, result)
		}
	}
	plan.NotAdopted = slices.Compact(plan.NotAdopted) // an alias has its anchor's line
	return plan
}

// problem cuts an error of the form "cause; remedy".
func problem(path string, line int, err error) Problem {
	cause, remedy, _ := strings.Cut(err.Error(), "; ")
	return Problem{path, line, cause, cmp.Or(remedy, "fix the file, and run adopt again"), true}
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

// actionsDir is where composite actions are usually kept. Those elsewhere are found by their callers.
const actionsDir = ".github/actions"

// gather reads the files, and then each file of the repository that they call.
func gather(repo fs.FS, named []string, repoName string) (files []*file, problems []Problem, err error) {
	queue := slices.Clone(named)
	if len(named) == 0 {
		queue = usualFiles(repo)
	}
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		f, err := readFile(repo, name)
		if err != nil && slices.Contains(named, name) {
			return nil, nil, err
		}
		if broken, ok := errors.AsType[workflow.Error](err); ok {
			problems = append(problems, problem(name, broken.Line, broken.Err))
			continue
		}
		files, queue = append(files, f), append(queue, called(repo, f.Workflow, repoName)...)
	}
	return files, problems, nil
}

func usualFiles(repo fs.FS) (paths []string) {
	// A folder that is missing or unreadable holds nothing to adopt.
	entries, _ := fs.ReadDir(repo, workflow.Dir)
	for _, entry := range entries {
		if !entry.IsDir() && workflow.IsFile(entry.Name()) {
			paths = append(paths, path.Join(workflow.Dir, entry.Name()))
		}
	}
	_ = fs.WalkDir(repo, actionsDir, func(name string, _ fs.DirEntry, _ error) error {
		switch path.Base(name) {
		case "node_modules":
			return fs.SkipDir
		case "action.yml", "action.yaml":
			paths = append(paths, name)
		}
		return nil
	})
	return paths
}

// readFile fails with a [workflow.Error].
func readFile(repo fs.FS, name string) (*file, error) {
	data, err := readBytes(repo, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("there is no such file; check the path")
	case err != nil:
		err = fmt.Errorf("it cannot be read: %w; name a workflow, or a composite action's action.yml", cmp.Or(errors.Unwrap(err), err))
	case len(data) <= workflow.MaxBytes && (!utf8.Valid(data) || slices.Contains(data, 0)):
		err = errors.New("it is not UTF-8; save it as UTF-8, and run adopt again")
	default:
		return parse(name, string(data))
	}
	return nil, workflow.Error{Path: name, Err: err}
}

func readBytes(repo fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(repo, name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a plain file")
	}
	opened, err := repo.Open(name)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return io.ReadAll(io.LimitReader(opened, workflow.MaxBytes+1))
}
