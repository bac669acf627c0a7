package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

const (
	workflowDir   = ".github/workflows/"
	maxListedRuns = 1000
)

// A Run is a run of a workflow. Nothing executes: it stays in progress until it is completed or cancelled.
type Run struct {
	ID         int64
	Workflow   string // the file's name
	Title      string
	Event      string            // default workflow_dispatch
	Inputs     map[string]string // as they were sent
	Actor      string
	Status     string // default in_progress, or completed if there is a conclusion
	Conclusion string
	Attempt    int
	Jobs       []github.Job
	Pull       int       // the pull request that it ran on, if any
	CreatedAt  time.Time // to the nanosecond, by the fake's clock
	RerunAt    time.Time // when its latest attempt began, if that is not the first
	UpdatedAt  time.Time // when it ended; default, when it began

	head     string // of Pull, when the run started
	logs     []*Log
	stubborn bool
}

// Runs lists the repository's runs, oldest first, whether or not the API lists them yet.
func (r *Repo) Runs() []Run {
	defer r.server.lock()()
	return copies(r.runs)
}

// AddRun records a run that something other than a dispatch started, and returns it with the blanks filled.
func (r *Repo) AddRun(run Run) Run {
	defer r.server.lock()()
	return *r.start(run)
}

func (r *Repo) start(run Run) *Run {
	if run.Conclusion != "" {
		run.Status = "completed"
	}
	run.ID, run.Attempt, run.CreatedAt = cmp.Or(run.ID, r.server.nextID()), max(run.Attempt, 1), cmp.Or(run.CreatedAt, r.server.now())
	run.Event, run.Status = cmp.Or(run.Event, "workflow_dispatch"), cmp.Or(run.Status, "in_progress")
	if run.Pull != 0 {
		run.head = r.must(run.Pull).Pull.HeadSHA
	}
	r.runs = append(r.runs, &run)
	return &run
}

// CompleteRun ends a run with a conclusion such as success, failure, cancelled or timed_out.
func (r *Repo) CompleteRun(id int64, conclusion string) Hook {
	defer r.server.lock()()
	run := r.run(id)
	run.Status, run.Conclusion = "completed", conclusion
	run.UpdatedAt = r.server.now()
	return r.runHook(run, "completed")
}

// FinishRun lets a run succeed unless it has been cancelled, and reports its end either way.
func (r *Repo) FinishRun(id int64) Hook {
	defer r.server.lock()()
	run := r.run(id)
	run.Status, run.Conclusion = "completed", cmp.Or(run.Conclusion, "success")
	run.UpdatedAt = r.server.now()
	return r.runHook(run, "completed")
}

// Rerun starts the next attempt of a run that has ended. GitHub sends no "requested" for that.
func (r *Repo) Rerun(id int64) Hook {
	defer r.server.lock()()
	run := r.run(id)
	run.Status, run.Conclusion, run.Attempt, run.RerunAt = "in_progress", "", run.Attempt+1, r.server.now()
	run.UpdatedAt = run.RerunAt
	return r.runHook(run, "in_progress")
}

// SetJobs says how far a run's jobs have come.
func (r *Repo) SetJobs(id int64, jobs ...github.Job) {
	defer r.server.lock()()
	r.run(id).Jobs = jobs
}

// IgnoreCancels has a run go on after a cancel that was accepted, until it is forced.
func (r *Repo) IgnoreCancels(id int64) {
	defer r.server.lock()()
	r.run(id).stubborn = true
}

func (r *Repo) runHook(run *Run, action string) Hook {
	hook := r.hook(event.WorkflowRun, action, run.Actor, object{"workflow_run": r.renderRun(run), "workflow": object{"path": workflowDir + run.Workflow}})
	hook.ID = run.ID
	return hook
}

func (r *Repo) run(id int64) *Run {
	for _, run := range slices.Backward(r.runs) {
		if run.ID == id {
			return run
		}
	}
	return nil
}

func (r *Repo) runURL(run *Run) string { return fmt.Sprintf("%s/actions/runs/%d", r.url(), run.ID) }

func (r *Repo) renderRun(run *Run) object {
	owner, branch, sha := r.owner, DefaultBranch, r.branches[DefaultBranch]
	if run.Pull != 0 {
		pull := r.must(run.Pull).Pull
		branch, sha = pull.Head, run.head
		if pull.Fork {
			owner = ForkOwner
		}
	}
	return object{
		"id": run.ID, "run_attempt": run.Attempt, "display_title": run.Title, "path": workflowDir + run.Workflow,
		"event": run.Event, "status": run.Status, "conclusion": orNull(run.Conclusion), "actor": user(run.Actor),
		"head_sha": sha, "head_branch": branch, "head_repository": object{"full_name": owner + "/" + r.name, "owner": user(owner)},
		"pull_requests": r.runPulls(run), "html_url": r.runURL(run), "created_at": run.CreatedAt.Truncate(time.Second),
		"run_started_at": cmp.Or(run.RerunAt, run.CreatedAt).Truncate(time.Second),
		"updated_at":     cmp.Or(run.UpdatedAt, run.CreatedAt).Truncate(time.Second),
	}
}

func (s *Server) listRuns(x *exchange) reply {
	workflow := x.params["workflow_id"]
	since, _ := time.Parse(time.RFC3339, strings.TrimPrefix(x.URL.Query().Get("created"), ">=")) // absent is the zero time
	_, known := x.repo.workflowFile(workflow)
	listedUntil := s.now().Add(-s.options.RunDelay)
	var runs []*Run
	for _, run := range slices.Backward(x.repo.runs) {
		known = known || run.Workflow == workflow
		if run.Workflow == workflow && !run.CreatedAt.Before(since) && !run.CreatedAt.After(listedUntil) {
			runs = append(runs, run)
		}
	}
	if !known {
		return notFound()
	}
	slices.SortStableFunc(runs, func(a, b *Run) int { return b.CreatedAt.Compare(a.CreatedAt) })
	total := len(runs)
	if !since.IsZero() { // only a filtered list is cut off
		runs = runs[:min(total, maxListedRuns)]
	}
	return ok(object{"total_count": total, "workflow_runs": page(s, x, runs, x.repo.renderRun)})
}

func (x *exchange) withRun(f func(*Run) reply) reply {
	run := x.repo.run(x.id("run_id"))
	if run == nil {
		return notFound()
	}
	return f(run)
}

func (s *Server) getRun(x *exchange) reply {
	return x.withRun(func(run *Run) reply { return ok(x.repo.renderRun(run)) })
}

func (s *Server) cancelRun(x *exchange) reply      { return x.cancel(false) }
func (s *Server) forceCancelRun(x *exchange) reply { return x.cancel(true) }

func (x *exchange) cancel(force bool) reply {
	return x.withRun(func(run *Run) reply {
		if run.Status == "completed" {
			return refuse(http.StatusConflict, "Cannot cancel a workflow run that is completed.")
		}
		if force || !run.stubborn {
			run.Status, run.Conclusion = "completed", "cancelled"
			run.UpdatedAt = x.repo.server.now()
		}
		return reply{http.StatusAccepted, object{}}
	})
}

func (s *Server) listJobs(x *exchange) reply {
	return x.withRun(func(run *Run) reply {
		if len(run.logs) > 0 {
			return s.listLoggedJobs(x, run)
		}
		return ok(object{"total_count": len(run.Jobs), "jobs": page(s, x, run.Jobs, func(job github.Job) object {
			return object{"name": job.Name, "status": job.Status, "conclusion": orNull(job.Conclusion)}
		})})
	})
}
