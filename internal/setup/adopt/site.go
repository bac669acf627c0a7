package adopt

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/workflow"
)

// A file is a workflow or a composite action, both as it is meant and as it is written.
type file struct {
	workflow.Workflow
	source
}

// maxAgentSteps bounds the work on one file, which is read again after each edit.
const maxAgentSteps = 100

func parse(path, text string) (*file, error) {
	w, err := workflow.Parse(path, []byte(text))
	if err != nil {
		return nil, err
	}
	return editable(w)
}

// editable finds the place of each node in a workflow's bytes.
func editable(w workflow.Workflow) (*file, error) {
	if !utf8.ValidString(w.Source) || strings.ContainsRune(w.Source, 0) {
		return nil, errors.New("it is not UTF-8; save it as UTF-8, and run adopt again")
	}
	src, err := newSource(w.Source)
	f := &file{w, src}
	if err == nil && len(f.sites()) > maxAgentSteps {
		err = fmt.Errorf("it has more than %d agent steps; split it, or use a matrix", maxAgentSteps)
	}
	return f, err
}

func (f *file) isComposite() bool { return find(f.root, "runs").exists() }

// A site is one agent step in its job.
type site struct {
	*file
	job   workflow.Job
	scope *yaml.Node // all that can read the step's outputs
	list  *yaml.Node // the job's steps
	index int
	count int // of the sites before it in the file
}

// sites lists the agent steps. A job or a list of steps that is an alias counts where it is written.
func (f *file) sites() (all []site) {
	for i, job := range f.Jobs {
		node, scope := find(f.root, "runs").value, f.root
		if jobs := find(f.root, "jobs").value; jobs != nil && 2*i+1 < len(jobs.Content) {
			node, scope = jobs.Content[2*i+1], jobs.Content[2*i+1]
		}
		list := find(node, "steps").value
		if list == nil || len(list.Content) != len(job.Steps) {
			continue
		}
		for index, step := range job.Steps {
			if step.RunsAgentAction() {
				all = append(all, site{f, job, scope, list, index, len(all)})
			}
		}
	}
	return all
}

func (s site) agent() workflow.Step { return s.job.Steps[s.index] }

func (s site) node() *yaml.Node { return s.list.Content[s.index] }

func (s site) jobID() string {
	if s.isComposite() {
		return ""
	}
	return s.job.ID
}

// input finds an input of the job's step i.
func (s site) input(i int, name string) entry {
	return find(find(s.list.Content[i], "with").value, name)
}

// The inputs that can carry the limits.
const (
	argsInput  = "claude_args"
	turnsInput = "max_turns" // before v1
)

// limitInput is the one that the agent's release reads.
func (s site) limitInput() string {
	if s.agent().Legacy() {
		return turnsInput
	}
	return argsInput
}

// capIndex is the index of the agent's cap step, or -1.
func (s site) capIndex() int {
	for i := s.index - 1; i >= 0; i-- {
		if step := s.job.Steps[i]; step.Scopefit() == "cap" && step.ID != "" && s.wiredInput(step.ID) != "" {
			return i
		}
	}
	return -1
}

// wiredInput is the agent's input that takes its limits from that step, or "".
func (s site) wiredInput(capID string) string {
	for _, name := range []string{argsInput, turnsInput} {
		if reads(s.agent().With.Get(name).Text, "steps", capID) {
			return name
		}
	}
	return ""
}

// recordIndex is the index of the record step that belongs to a cap step, or -1.
func (s site) recordIndex(capID string) int {
	for i := s.index + 1; i < len(s.job.Steps); i++ {
		if step := s.job.Steps[i]; step.Scopefit() == "record" && reads(step.With.Get("request").Text, "steps", capID) {
			return i
		}
	}
	return -1
}

// sizedAlready reports whether the agent gets its limits from scopefit by another command than cap.
func (s site) sizedAlready() bool {
	limits := s.agent().With.Get(s.limitInput()).Text
	return strings.Contains(limits, ".outputs.") && s.Runs("size")+s.Runs("auto")+s.Runs("accept")+s.Runs("prepare") > 0
}

// isRead reports whether anything but a record step reads what the agent leaves.
func (s site) isRead() bool {
	id := s.agent().ID
	return s.mentions(func(text string) bool {
		return strings.Contains(text, "claude-execution-output") || id != "" && (reads(text, "steps", id) || allSteps().MatchString(text))
	})
}

var allSteps = pattern(`(?i)\bsteps\.\*|tojson\(\s*steps\s*\)`)

// mentions reports whether any text of the job matches, leaving out its record steps.
func (s site) mentions(match func(string) bool) bool {
	var walk func(*yaml.Node) bool
	walk = func(n *yaml.Node) bool {
		if i := slices.Index(s.list.Content, n); i >= 0 && s.job.Steps[i].Scopefit() == "record" {
			return false
		}
		return n.Alias != nil && walk(n.Alias) || match(n.Value) || slices.ContainsFunc(n.Content, walk)
	}
	return walk(s.scope)
}

// agentSuffix ends the id that an agent step is given, by which it can be taken away again.
const agentSuffix = "-agent"

// freeID is an id for a new cap step.
func (s site) freeID() string {
	id := "scopefit"
	for n := 2; ; n++ {
		if !slices.ContainsFunc(s.job.Steps, func(step workflow.Step) bool {
			return strings.EqualFold(step.ID, id) || strings.EqualFold(step.ID, id+agentSuffix)
		}) {
			return id
		}
		id = "scopefit-" + strconv.Itoa(n)
	}
}

var errLayout = errors.New("this step is written in a way that cannot be edited safely; write it as a plain block of keys, or edit it by hand as the Action's manual shows")

// edited returns the same agent step in the file that the edits give.
func (s site) edited(edits []edit) (site, error) {
	text, ok := s.apply(edits)
	if len(text) > workflow.MaxBytes {
		return s, errors.New("the file would grow past the most that scopefit reads; split it")
	}
	f, err := parse(s.Path, text)
	if !ok || err != nil || len(f.sites()) != len(s.sites()) {
		return s, errLayout
	}
	return f.sites()[s.count], nil
}
