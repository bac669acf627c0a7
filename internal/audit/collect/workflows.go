package collect

import (
	"context"
	"errors"
	"path"
	"regexp"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/workflow"
)

// An agentWorkflow is a workflow file in which a job runs the agent.
type agentWorkflow struct {
	file string
	jobs []knownJob
}

// A knownJob is a job of a workflow as it is today.
type knownJob struct {
	id      string
	name    string // a pattern for what GitHub calls it
	agent   bool
	handsOn bool // a step after the agent's may post what it wrote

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
	open   Opener
	repo   event.Repo
	calls  map[string]*workflow.Workflow // by "uses"; nil if it cannot be read
	outage error                         // kept one of those from being read
}

// workflows reads the default branch's workflows. One that cannot be parsed is named in broken.
func (f *finder) workflows(ctx context.Context) (found []agentWorkflow, broken []error, err error) {
	gh := f.open(f.repo)
	f.calls = map[string]*workflow.Workflow{}
	entries, err := gh.Folder(ctx, workflow.Dir)
	if errors.Is(err, github.ErrNotFound) {
		return nil, nil, nil
	} else if err != nil {
		return nil, nil, err
	}
	for _, file := range (github.Tree{Entries: entries}).Files() {
		if !workflow.IsFile(file) {
			continue
		}
		source, err := gh.File(ctx, file, "", workflow.MaxBytes)
		if err != nil && !errors.Is(err, github.ErrTooLarge) {
			return nil, nil, err
		}
		var parsed workflow.Workflow
		if err == nil {
			parsed, err = workflow.Parse(file, source)
		}
		if err != nil {
			broken = append(broken, err)
			continue
		}
		// The runs of a reusable workflow are listed under its callers.
		if len(parsed.Triggers) == 1 && parsed.Triggers[0].Event == "workflow_call" {
			continue
		}
		w, runsAgent := agentWorkflow{file: path.Base(file), jobs: f.jobs(ctx, parsed, 0)}, false
		for i, job := range w.jobs {
			w.jobs[i].matcher, runsAgent = regexp.MustCompile("^(?s:"+job.name+")$"), runsAgent || job.agent
		}
		if runsAgent {
			found = append(found, w)
		}
	}
	return found, broken, f.outage
}

// maxDepth is how far calls to reusable workflows and composite actions are followed.
const maxDepth = 3

func (f *finder) jobs(ctx context.Context, w workflow.Workflow, depth int) (jobs []knownJob) {
	for _, job := range w.Jobs {
		known := knownJob{id: job.ID, name: namePattern(job)}
		if job.Uses.Text == "" {
			for _, step := range job.Steps {
				runs := f.runsAgent(ctx, step, depth)
				known.handsOn = known.handsOn || runs && !step.RunsClaude() || known.agent && !runs && step.Scopefit() == ""
				known.agent = known.agent || runs
			}
		} else if called := f.call(ctx, job.Uses.Text, depth, ""); called != nil {
			for _, inner := range f.jobs(ctx, *called, depth+1) {
				inner.name = known.name + " / " + inner.name
				jobs = append(jobs, inner)
			}
		} else {
			known.name, known.agent, known.handsOn = known.name+"(?: / .*)?", namesClaude(job.Uses.Text), true
		}
		jobs = append(jobs, known)
	}
	return jobs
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

func namesClaude(uses string) bool { return strings.Contains(strings.ToLower(uses), "claude") }

// runsAgent looks into the composite actions of the repository and of its owner.
func (f *finder) runsAgent(ctx context.Context, step workflow.Step, depth int) bool {
	action, _ := step.Action()
	action = strings.ToLower(action)
	if workflow.MayRunAgent(action) {
		return true
	}
	if step.Scopefit() != "" || !strings.HasPrefix(action, "./") && !strings.HasPrefix(action, strings.ToLower(f.repo.Owner)+"/") {
		return false
	}
	for _, file := range []string{"action.yml", "action.yaml"} {
		if called := f.call(ctx, step.Uses.Text, depth, file); called != nil {
			for _, inner := range called.Steps() {
				if f.runsAgent(ctx, inner, depth+1) {
					return true
				}
			}
			return false
		}
	}
	return namesClaude(action)
}

// call reads what "uses" names, or a file in that folder. It gives nil if it cannot.
func (f *finder) call(ctx context.Context, uses string, depth int, file string) *workflow.Workflow {
	if depth >= maxDepth {
		return nil
	}
	key := uses + " " + file
	if called, asked := f.calls[key]; asked {
		return called
	}
	target, ref, _ := strings.Cut(uses, "@")
	repo, parts := f.repo, strings.Split(target, "/")
	if parts[0] != "." && len(parts) >= 2 {
		repo, target = event.Repo{Owner: parts[0], Name: parts[1]}, path.Join(parts[2:]...)
	}
	f.calls[key], target = nil, path.Join(target, file)
	source, err := f.open(repo).File(ctx, target, ref, workflow.MaxBytes)
	if _, retryable := github.Retryable(err); retryable {
		f.outage = err
	} else if err == nil {
		if called, err := workflow.Parse(target, source); err == nil {
			f.calls[key] = &called
		}
	}
	return f.calls[key]
}
