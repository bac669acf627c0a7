package adopt

import (
	"errors"
	"fmt"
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
	sites []site
	read  map[*yaml.Node]references // by job, once asked for
}

// maxAgentSteps bounds the work on one file.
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
	f := &file{Workflow: w, source: src, read: map[*yaml.Node]references{}}
	f.sites = f.findSites()
	if err == nil && len(f.sites) > maxAgentSteps {
		err = fmt.Errorf("it has more than %d agent steps; split it, or use a matrix", maxAgentSteps)
	}
	return f, err
}

func (f *file) isComposite() bool { return find(f.root, "runs").exists() }

// A site is one agent step in its job.
type site struct {
	*file
	job    workflow.Job
	scope  *yaml.Node // all that can read the step's outputs
	list   *yaml.Node // the job's steps
	index  int
	number int // of the sites before it in the file
}

// findSites lists the agent steps. A job or a list of steps that is an alias counts where it is written.
func (f *file) findSites() (all []site) {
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
	read := references{}.addText(s.agent().With.Get(argsInput).Text).addText(s.agent().With.Get(turnsInput).Text)
	for i := s.index - 1; i >= 0 && len(read) > 0; i-- {
		if step := s.job.Steps[i]; step.ID != "" && read.has("steps", step.ID) && step.Scopefit() == "cap" {
			return i
		}
	}
	return -1
}

func (s site) isAdopted() bool { return s.capIndex() >= 0 }

// wiredInput is the agent's input that takes its limits from that step, or "".
func (s site) wiredInput(capID string) string {
	for _, name := range []string{argsInput, turnsInput} {
		if readsStep(s.agent().With.Get(name).Text, capID) {
			return name
		}
	}
	return ""
}

// recordIndex is the index of the record step that belongs to a cap step, or -1.
func (s site) recordIndex(capID string) int {
	for i := s.index + 1; i < len(s.job.Steps); i++ {
		if step := s.job.Steps[i]; step.Scopefit() == "record" && readsStep(step.With.Get("request").Text, capID) {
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

// jobReads is what the job's texts read, leaving out its record steps.
func (s site) jobReads() references {
	if s.read[s.scope] == nil {
		records := map[*yaml.Node]bool{}
		for i, step := range s.job.Steps {
			records[s.list.Content[i]] = step.Scopefit() == "record"
		}
		s.read[s.scope] = references{}.addTree(s.scope, records)
	}
	return s.read[s.scope]
}

// agentSuffix ends the id that an agent step is given, by which it can be taken away again.
const agentSuffix = "-agent"

// freeIDs gives each step an id for its new cap step.
func (b batch) freeIDs() map[int]string {
	ids := map[int]string{}
	taken := map[*yaml.Node]map[string]bool{} // by job
	for _, s := range b.steps() {
		if taken[s.list] == nil {
			taken[s.list] = map[string]bool{}
			for _, step := range s.job.Steps {
				taken[s.list][strings.TrimSuffix(strings.ToLower(step.ID), agentSuffix)] = true
			}
		}
		id := "scopefit"
		for n := 2; taken[s.list][id]; n++ {
			id = "scopefit-" + strconv.Itoa(n)
		}
		taken[s.list][id] = true
		ids[s.number] = id
	}
	return ids
}
