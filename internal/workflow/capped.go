package workflow

import (
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/agent"
)

// A CappedJob is a job in which scopefit's cap step stands before the agent.
type CappedJob struct {
	Job
	Legs      int     // at most, with those of the jobs that call it; 0 with no matrix, or one that an expression makes
	Agents    int     // the steps that start one
	BudgetUSD float64 // the highest that a step states; 0 for none
}

// CappedJobs lists the capped jobs that a run of the workflow can start, those of the workflows that it calls included.
func (w Workflow) CappedJobs() []CappedJob { return w.cappedJobs(0, 0) }

func (w Workflow) cappedJobs(callerLegs, depth int) (capped []CappedJob) {
	const maxCallDepth = 3
	for _, job := range w.Jobs {
		legs := max(job.legs(), callerLegs, job.legs()*callerLegs)
		if called, ok := job.Called(); ok && depth < maxCallDepth {
			capped = append(capped, called.cappedJobs(legs, depth+1)...)
		}
		var agents []Step
		for _, step := range job.Steps {
			agents = append(agents, step.Agents()...)
		}
		found := CappedJob{Job: job, Legs: legs, Agents: len(agents)}
		hasCap := false
		for _, step := range slices.Concat(job.Steps, agents) {
			written := step.With.Get("claude_args").Text
			// Of a composite action, only the agent's step is seen here.
			hasCap = hasCap || step.Scopefit() == "cap" || strings.Contains(written, "steps.scopefit") && step.RunsAgentAction()
			args, _ := agent.ParseArgs(written) // a quote that is never closed is skipped, as the action skips it
			found.BudgetUSD = max(found.BudgetUSD, args.Limits().BudgetUSD)
		}
		if hasCap {
			capped = append(capped, found)
		}
	}
	return capped
}

// legs counts each entry under "include" as a leg of its own, and ignores "exclude".
func (j Job) legs() int {
	const mostLegs = 256 // GitHub's limit
	matrix := field(field(j.node, "strategy"), "matrix")
	combinations := 0
	for key, values := range pairs(matrix) {
		switch {
		case key.Value == "exclude":
		case values.Kind != yaml.SequenceNode:
			return 0
		case key.Value != "include":
			combinations = min(max(combinations, 1)*len(values.Content), mostLegs)
		}
	}
	return min(combinations+len(items(field(matrix, "include"))), mostLegs)
}

// Edited is the repository as it will be once the files, which must exist, have the given contents.
func (r *Repo) Edited(contents map[string]string) *Repo {
	return Load(editedFS{r.fsys, contents}, r.name)
}

type editedFS struct {
	original fs.FS
	contents map[string]string
}

func (e editedFS) Open(name string) (fs.File, error) {
	file, err := e.original.Open(name)
	if content, edited := e.contents[name]; edited && err == nil {
		return editedFile{file, strings.NewReader(content)}, nil
	}
	return file, err
}

type editedFile struct {
	fs.File
	content *strings.Reader
}

func (f editedFile) Read(p []byte) (int, error) { return f.content.Read(p) }
