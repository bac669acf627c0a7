package workflow

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Bounds on following calls, since the server reads anybody's workflows.
const (
	maxCallees      = 200
	maxCalleeBytes  = 2 * maxExpanded // all of them together
	maxCalleeAgents = 100             // in each
)

// A callee is a reusable workflow or a composite action, with the agents that it runs.
type callee struct {
	Workflow
	agents []Step
}

// IsLocal reports whether a "uses" is a path: "./" starts one in the job's
// checkout, and "$/" one in the repository that holds the file.
func IsLocal(uses string) bool { return strings.HasPrefix(uses, "./") || strings.HasPrefix(uses, "$/") }

// OwnPath returns the path that a "uses" names in this repository, if it names one.
func (r *Repo) OwnPath(uses string) (string, bool) {
	target, _, _ := strings.Cut(uses, "@")
	if IsLocal(target) {
		return path.Clean("." + target[1:]), true
	}
	parts := strings.Split(target, "/")
	if r == nil || len(parts) < 2 || !strings.EqualFold(parts[0]+"/"+parts[1], r.name) {
		return "", false
	}
	return path.Clean(path.Join(parts[2:]...)), true
}

// Errors says why calls could not be followed, other than that a file is missing or invalid.
func (r *Repo) Errors() []error { return r.errs }

// follow reads what a "uses" names, or the first of the files that exists in
// that folder. It returns nil if it cannot.
func (r *Repo) follow(uses string, files ...string) *callee {
	if r == nil {
		return nil
	}
	if known, asked := r.callees[uses]; asked || len(r.callees) >= maxCallees || r.size > maxCalleeBytes {
		return known
	}
	fsys, target := r.locate(uses)
	if fsys == nil {
		return nil
	}
	r.callees[uses] = nil
	for _, file := range files {
		w, err := r.readFrom(fsys, path.Join(target, file))
		if err != nil {
			if _, invalid := errors.AsType[Error](err); !invalid && !errors.Is(err, fs.ErrNotExist) {
				r.errs = append(r.errs, err)
			}
			continue
		}
		if _, own := r.OwnPath(uses); !own {
			w.qualifyCalls(uses)
		}
		// It is stored first, so that a file that calls itself ends here.
		found := &callee{Workflow: w}
		r.callees[uses] = found
		r.size += w.size
		var agents []Step
		for _, job := range w.Jobs {
			agents = append(agents, job.calledAgents()...)
			for _, step := range job.Steps {
				agents = append(agents, step.Agents()...)
				agents = agents[:min(len(agents), maxCalleeAgents)]
			}
			agents = agents[:min(len(agents), maxCalleeAgents)]
		}
		found.agents = agents
		return found
	}
	return nil
}

// qualifyCalls spells out the calls that a file of another repository, named by uses, makes into that repository.
// A step's "./" is not among them: it is in the checkout, which is the caller's.
func (w Workflow) qualifyCalls(uses string) {
	target, ref, _ := strings.Cut(uses, "@")
	repo := strings.Join(strings.Split(target, "/")[:2], "/")
	qualify := func(call *Value) { call.Text = path.Join(repo, call.Text[2:]) + "@" + ref }
	for i, job := range w.Jobs {
		if IsLocal(job.Uses.Text) {
			qualify(&w.Jobs[i].Uses)
		}
		for j, step := range job.Steps {
			if strings.HasPrefix(step.Uses.Text, "$/") {
				qualify(&job.Steps[j].Uses)
			}
		}
	}
}

// locate returns the repository and the path that a "uses" names, or nil if that is out of reach.
func (r *Repo) locate(uses string) (fs.FS, string) {
	if name, own := r.OwnPath(uses); own {
		return r.fsys, name
	}
	target, ref, _ := strings.Cut(uses, "@")
	parts := strings.Split(target, "/")
	if r.OpenOther == nil || len(parts) < 2 {
		return nil, ""
	}
	return r.OpenOther(parts[0], parts[1], ref), path.Join(parts[2:]...)
}

// isOwners reports whether a "uses" points into this repository, or into another of its owner's.
func (r *Repo) isOwners(uses string) bool {
	if r == nil {
		return false
	}
	first, _, _ := strings.Cut(uses, "/")
	owner, _, _ := strings.Cut(r.name, "/")
	return IsLocal(uses) || first != "" && strings.EqualFold(first, owner)
}

// Called returns the reusable workflow that the job runs, if that can be read.
func (j Job) Called() (Workflow, bool) {
	if called := j.repo.follow(j.Uses.Text, ""); called != nil {
		return called.Workflow, true
	}
	return Workflow{}, false
}

// Calls reports whether the job runs that workflow of the same repository.
func (j Job) Calls(w Workflow) bool {
	name, own := j.repo.OwnPath(j.Uses.Text)
	return own && name == w.Path
}

func (j Job) calledAgents() []Step { return j.repo.follow(j.Uses.Text, "").agentsGiven(j.With) }

// Agents returns the steps that start Claude Code when this step runs: the step
// itself, or those of its composite action, with the caller's inputs filled in.
// An action that cannot be looked into is judged by its name.
func (s Step) Agents() []Step {
	uses := s.Uses.Text
	if s.StartsAgent() || MayRunAgent(uses) && !IsLocal(uses) {
		return []Step{s}
	}
	if s.Scopefit() != "" || !s.repo.isOwners(uses) {
		return nil
	}
	action := s.repo.follow(uses, "action.yml", "action.yaml")
	if action == nil && NamesClaude(uses) {
		return []Step{s}
	}
	return action.agentsGiven(s.With)
}

func (c *callee) agentsGiven(inputs Mapping) (agents []Step) {
	if c == nil {
		return nil
	}
	for _, step := range c.agents {
		agents = append(agents, c.Bind(step, inputs))
	}
	return agents
}

var wholeInput = regexp.MustCompile(`^\s*\$\{\{\s*inputs\.([\w-]+)\s*\}\}\s*$`)

// Bind returns a step of a reusable workflow or composite action as it is for a
// caller that gives these inputs. Only values that are one input, whole, change.
func (w Workflow) Bind(step Step, given Mapping) Step {
	step.With = slices.Clone(step.With)
	for i, entry := range step.With {
		if input := wholeInput.FindStringSubmatch(entry.Text); input != nil && given.Has(input[1]) {
			step.With[i].Text = given.Get(input[1]).Text
		} else if input != nil {
			step.With[i].Text = w.Default(input[1])
		}
	}
	return step
}

// Default returns the default of an input of the workflow or composite action.
func (w Workflow) Default(input string) string {
	on := field(w.root, "on")
	inputs := cmp.Or(field(field(on, "workflow_call"), "inputs"), field(field(on, "workflow_dispatch"), "inputs"), field(w.root, "inputs"))
	return value(field(field(inputs, input), "default")).Text
}
