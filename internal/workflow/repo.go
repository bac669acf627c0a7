package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/scopefit/scopefit/internal/text"
)

// actionsDir is where composite actions are usually kept. Those elsewhere are found through their callers.
const actionsDir = ".github/actions"

// A Repo is the workflows and composite actions of one repository. It reads a
// file only when it is needed, because on GitHub each read costs a call.
type Repo struct {
	// OpenOther, if set, lets calls be followed into other repositories.
	OpenOther func(owner, name, ref string) fs.FS

	fsys    fs.FS
	name    string
	callees map[string]*callee // by "uses"; nil if it cannot be read
	size    int                // of all callees
	errs    []error
}

// Load opens a checkout, or GitHub's contents. Name is the repository's
// OWNER/NAME, by which a workflow may call its own files, or "" if that is unknown.
func Load(fsys fs.FS, name string) *Repo {
	return &Repo{fsys: fsys, name: name, callees: map[string]*callee{}}
}

// WorkflowPaths lists the files that GitHub runs, in order of name.
func (r *Repo) WorkflowPaths() (paths []string, err error) {
	entries, err := fs.ReadDir(r.fsys, Dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !entry.IsDir() && IsFile(entry.Name()) {
			paths = append(paths, path.Join(Dir, entry.Name()))
		}
	}
	return paths, err
}

// Read parses one file. The error is an [Error] if the content is at fault, and
// else that of the file system. Only this method may run in several goroutines at once.
func (r *Repo) Read(name string) (Workflow, error) { return r.readFrom(r.fsys, name) }

func (r *Repo) readFrom(fsys fs.FS, name string) (Workflow, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return Workflow{}, err
	}
	defer file.Close()
	src, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return Workflow{}, err
	}
	return parse(name, src, r)
}

// Files reads the named files, and every file of the repository that they call.
// With no names it starts from all workflows, and the actions in .github/actions.
func (r *Repo) Files(names ...string) (files []Workflow, unread []text.Problem) {
	queue := slices.Clone(names)
	if len(names) == 0 {
		workflows, err := r.WorkflowPaths()
		if err != nil {
			unread = append(unread, readProblem(Dir, err))
		}
		queue = append(workflows, r.actionPaths()...)
	}
	seen := map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if seen[name] {
			continue
		}
		seen[name] = true
		w, err := r.Read(name)
		if err != nil {
			unread = append(unread, readProblem(name, err))
			continue
		}
		files = append(files, w)
		queue = append(queue, r.calledPaths(w)...)
	}
	return files, unread
}

func readProblem(name string, err error) text.Problem {
	if invalid, ok := errors.AsType[Error](err); ok {
		return text.Problem(invalid)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return text.Problem{File: name, Cause: "there is no such file", Remedy: "check the path"}
	}
	cause := fmt.Sprint("it cannot be read: ", cmp.Or(errors.Unwrap(err), err))
	return text.Problem{File: name, Cause: cause, Remedy: "check its path and permissions"}
}

func (r *Repo) actionPaths() (paths []string) {
	// A folder that is missing or unreadable holds no actions.
	_ = fs.WalkDir(r.fsys, actionsDir, func(name string, _ fs.DirEntry, _ error) error {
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

// calledPaths lists the repository's reusable workflows and composite actions that a file uses.
func (r *Repo) calledPaths(w Workflow) (paths []string) {
	for _, job := range w.Jobs {
		if name, own := r.OwnPath(job.Uses.Text); own {
			paths = append(paths, name)
		}
	}
	for _, step := range w.Steps() {
		if dir, own := r.OwnPath(step.Uses.Text); own && step.Scopefit() == "" && !step.RunsAgentAction() {
			paths = append(paths, path.Join(dir, "action.yml"), path.Join(dir, "action.yaml"))
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool {
		_, err := fs.Stat(r.fsys, name) // a job may check out or generate what it uses
		return err != nil
	})
}

// An AgentStep is a step that starts Claude Code, with the file and job in which it is written.
type AgentStep struct {
	Workflow Workflow
	Job      Job
	Step     Step
}

// Env returns the variable as the step sees it: its own value, else its job's, else its workflow's.
func (a AgentStep) Env(name string) Entry {
	return cmp.Or(a.Step.Env.Get(name), a.Job.Env.Get(name), a.Workflow.Env.Get(name))
}

// Agents lists each step of [Repo.Files] that starts Claude Code itself, by an action or from a script.
func (r *Repo) Agents() (agents []AgentStep) {
	files, _ := r.Files()
	for _, w := range files {
		for job, step := range w.Steps() {
			if step.StartsAgent() {
				agents = append(agents, AgentStep{w, job, step})
			}
		}
	}
	return agents
}
