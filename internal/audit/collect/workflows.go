package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/github/cache"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/workflow"
)

// An agentWorkflow is a workflow file in which a job runs the agent.
type agentWorkflow struct {
	file   string
	jobs   []knownJob
	capped []runs.AgentJob
}

// A knownJob is a job of a workflow as it is today.
type knownJob struct {
	id      string
	name    string // a pattern for what GitHub calls it
	agent   bool   // it runs the agent by an action
	unseen  string // how it spends in a way that its log does not show, if it does
	shared  string // the workflow or action, named with its repository, that holds the agent's step
	handsOn bool   // a step after the agent's may post what it wrote

	matcher *regexp.Regexp
}

// job finds the job that GitHub calls so. Of several that fit, it prefers one that runs the agent.
func (w agentWorkflow) job(name string) (found knownJob, known bool) {
	for _, job := range w.jobs {
		if job.matcher.MatchString(name) && (!known || job.agent && !found.agent) {
			found, known = job, true
		}
	}
	return found, known
}

// filter passes over the jobs that are known not to run the agent. One that has since been renamed is read.
func (w agentWorkflow) filter(name string) (id string, read bool) {
	job, known := w.job(name)
	return job.id, job.agent || !known
}

// A finder finds the workflows of one repository that run the agent.
type finder struct {
	open  Opener
	repo  event.Repo
	files []string // the paths of today's workflows, once [finder.workflows] has run
}

// workflows reads the default branch's workflows. Skipped says which cannot be audited, and why.
func (f *finder) workflows(ctx context.Context) (found []agentWorkflow, skipped []error, err error) {
	repo := f.load(ctx)
	if f.files, err = repo.WorkflowPaths(); err != nil {
		return nil, nil, err
	}
	return agentWorkflows(repo, f.files...)
}

func (f *finder) load(ctx context.Context) *workflow.Repo { return f.loadAt(ctx, "") }

// loadAt opens the repository at a commit; an empty ref is the default branch.
func (f *finder) loadAt(ctx context.Context, ref string) *workflow.Repo {
	open := func(repo event.Repo, ref string) fs.FS {
		return github.Contents(ctx, f.open(repo), ref, workflow.MaxBytes, cache.Cache{})
	}
	repo := workflow.Load(open(f.repo, ref), f.repo.FullName())
	repo.OpenOther = func(owner, name, ref string) fs.FS { return open(event.Repo{Owner: owner, Name: name}, ref) }
	return repo
}

// agentWorkflows picks the files in which a job runs the agent.
func agentWorkflows(repo *workflow.Repo, files ...string) (found []agentWorkflow, skipped []error, err error) {
	for _, file := range files {
		w, err := repo.Read(file)
		if _, invalid := errors.AsType[workflow.Error](err); invalid || errors.Is(err, github.ErrTooLarge) {
			skipped = append(skipped, err)
			continue
		} else if err != nil {
			return nil, nil, fmt.Errorf("reading %s: %w", file, err)
		}
		// The runs of a reusable workflow are listed under its callers.
		if len(w.Triggers) == 1 && w.Triggers[0].Event == "workflow_call" {
			continue
		}
		jobs := knownJobs(w, 0)
		if slices.ContainsFunc(jobs, func(job knownJob) bool { return job.agent }) {
			for i, job := range jobs {
				jobs[i].matcher = regexp.MustCompile("^(?s:" + job.name + ")$")
			}
			found = append(found, agentWorkflow{path.Base(file), jobs, cappedJobs(w)})
		}
		if i := slices.IndexFunc(jobs, func(job knownJob) bool { return job.unseen != "" }); i >= 0 {
			skipped = append(skipped, unseenError{file, jobs[i].unseen})
		}
	}
	for _, err := range repo.Errors() {
		if _, outage := github.Retryable(err); outage {
			return nil, nil, err
		}
	}
	return found, skipped, nil
}

func cappedJobs(w workflow.Workflow) (jobs []runs.AgentJob) {
	for _, job := range w.CappedJobs() {
		jobs = append(jobs, runs.AgentJob{ID: job.ID, Legs: job.Legs, Steps: job.Agents, BudgetUSD: job.BudgetUSD})
	}
	return jobs
}

// maxDepth is how far calls to reusable workflows are followed.
const maxDepth = 3

func knownJobs(w workflow.Workflow, depth int) (jobs []knownJob) {
	for _, job := range w.Jobs {
		known := knownJob{id: job.ID, name: namePattern(job)}
		for _, step := range job.Steps {
			agents := step.Agents()
			byAction := slices.ContainsFunc(agents, func(s workflow.Step) bool { return s.Uses.Text != "" })
			if byAction && !workflow.MayRunAgent(step.Uses.Text) {
				known.shared = elsewhere(step.Uses.Text)
			} else if !byAction {
				known.unseen = cmp.Or(known.unseen, unseenSpending(w, job, step))
			}
			known.handsOn = known.handsOn || byAction && !step.RunsClaude() || known.agent && !byAction && step.Scopefit() == ""
			known.agent = known.agent || byAction
		}
		// A script's run can be read too, if a record step prints it.
		records := slices.ContainsFunc(job.Steps, func(s workflow.Step) bool { return s.Scopefit() == "record" })
		if known.unseen != "" && records {
			known.agent = true
			known.unseen = ""
		}
		if called, ok := job.Called(); ok && depth < maxDepth {
			for _, inner := range knownJobs(called, depth+1) {
				inner.name = known.name + " / " + inner.name
				inner.shared = cmp.Or(inner.shared, elsewhere(job.Uses.Text))
				jobs = append(jobs, inner)
			}
		} else if job.Uses.Text != "" {
			known.name += "(?: / .*)?"
			known.agent = workflow.NamesClaude(job.Uses.Text)
			known.shared = elsewhere(job.Uses.Text)
			known.handsOn = true
		}
		jobs = append(jobs, known)
	}
	return jobs
}

// elsewhere is what a "uses" names, without its ref. It is "" for a path in the caller's own repository.
func elsewhere(uses string) string {
	if workflow.IsLocal(uses) {
		return ""
	}
	name, _, _ := strings.Cut(uses, "@")
	return name
}

var expression = regexp.MustCompile(`(?s)\$\{\{.*?\}\}`)

// namePattern allows for expressions, and for the values that GitHub adds to a leg of a matrix.
func namePattern(job workflow.Job) string {
	name := job.ID
	if job.Name != "" {
		name = strings.ToValidUTF8(strings.TrimSpace(job.Name), "")
	}
	parts := expression.Split(name, 20)
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return strings.Join(parts, ".*") + `(?: \(.*)?`
}
