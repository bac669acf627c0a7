package audit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
)

// A Finding is something to mend in one job. Its words are plain text, and may hold names from a log.
type Finding struct {
	Kind       string `json:"kind"`
	Repository string `json:"repository"`
	Path       string `json:"path"`
	Job        string `json:"job"`

	Title  string `json:"title"`
	Detail string `json:"detail"`
	Fix    string `json:"fix"` // a command, or lines for a file

	// CostUSD is what the runs in question cost. SavingUSD is the part that the fix is
	// known to save, which is none for any of today's fixes. An [Action] has an estimate.
	CostUSD   float64  `json:"cost_usd"`
	SavingUSD float64  `json:"saving_usd"`
	Runs      int      `json:"runs"`
	Links     []string `json:"links"` // to the most expensive of them

	facts    string // of this job; they go before the Detail that all jobs with the same remedy share
	general  string // that Detail
	check    *check
	subject  subject
	affected []runs.Run
	remedy   remedy
}

// A check looks for one kind of finding in a job. It has found none if no run is affected.
type check struct {
	kind string
	// failure says that work is not getting done, which comes before any saving.
	failure bool
	find    func(subject) Finding
	// did says what the affected runs did, to end a sentence that counts them across jobs.
	did string
}

// checks has the failures in order of urgency. The savings are in the order in which they are taken
// off a job's cost: each applies to what the ones before it have left.
var checks = []check{
	{"dead_job", true, subject.dead, "failed in a row, and none has worked since"},
	{"failed_over_count", true, subject.failedOverCount, "finished, and then the action failed the job"},
	{"posted_nothing", true, subject.silent, "succeeded with no way to post a review"},
	{"no_review", true, subject.undelivered, "passed without a review"},
	{"unreviewed", true, subject.unreviewed, "failed, and no review of the pull request followed"},
	{"dearer_model", false, subject.dearerModel, "used the dearer model"},
	{"schedule", false, subject.scheduled, "started on a schedule"},
	{"repeated_review", false, subject.repeated, "came after a pull request's third review"},
	{"costly_model", false, subject.costlyModel, "used a model that is dearer than Sonnet"},
	{"runaway", false, subject.runaways, "cost five times the usual or more"},
	{"cut_off", false, subject.cutOff, "stopped at a limit"},
	{"denied", false, subject.denied, "lost time to denied tools"},
	{"no_cap", false, subject.uncapped, "had no limit"},
}

// A subject is a job under examination.
type subject struct {
	Job                               // over the whole period
	runs                   []runs.Run // those to examine, oldest first
	repository, path, file string
	only                   bool       // it is its workflow's only job
	all                    []runs.Run // of every job, over the same time as runs
	report                 *Report
}

// find examines the runs that keep picks. It gives the findings of each job together, in the order of the checks.
func (r *Report) find(keep func(runs.Run) bool) []Finding {
	found := []Finding{}
	all := filter(r.Runs, keep)
	for _, w := range r.Workflows {
		for _, job := range w.Jobs {
			s := subject{job, filter(job.runs, keep), w.Repository, w.Path, job.runs[0].Workflow, len(w.Jobs) == 1, all, r}
			if len(s.runs) > 0 {
				found = append(found, s.examine()...)
			}
		}
	}
	return found
}

func (s subject) examine() (found []Finding) {
	for i, c := range checks {
		f := c.find(s)
		f.remedy = s.forJob(f.remedy)
		f.Fix = s.fix(f.remedy)
		if len(f.affected) == 0 || f.Fix == "" {
			continue
		}
		f.Kind = c.kind
		f.general = f.Detail
		f.Detail = strings.TrimSpace(f.facts + " " + f.general)
		f.Repository = s.repository
		f.Path = s.path
		f.Job = s.ID
		f.Runs = len(f.affected)
		f.Links = links(f.affected)
		if c.kind != "no_cap" { // no run cost more for it
			f.CostUSD = cost(f.affected)
		}
		f.check = &checks[i]
		f.subject = s
		found = append(found, f)
	}
	return found
}

// failuresFirst orders findings: failures, and then the most expensive.
func failuresFirst(a, b Finding) int {
	return cmp.Or(trueFirst(a.check.failure, b.check.failure), cmp.Compare(b.CostUSD, a.CostUSD))
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func costliestFirst(affected []runs.Run) []runs.Run {
	return slices.SortedStableFunc(slices.Values(affected), func(a, b runs.Run) int { return cmp.Compare(b.Cost(), a.Cost()) })
}

func links(affected []runs.Run) []string {
	const most = 5
	urls := []string{}
	for _, run := range costliestFirst(affected) {
		if run.URL != "" && len(urls) < most {
			urls = appendNew(urls, run.URL)
		}
	}
	return urls
}

func (s subject) latest() runs.Run { return s.runs[len(s.runs)-1] }

// hasStopped reports whether so many runs have finished since the last affected one that chance hardly explains it.
func (s subject) hasStopped(affected []runs.Run) bool {
	const (
		leastRuns = 3
		byChance  = 0.05
	)
	if len(affected) == 0 {
		return false
	}
	last := affected[len(affected)-1]
	since := filter(s.runs, func(r runs.Run) bool { return r.At.After(last.At) })
	finished := len(filter(since, runs.Run.Delivered))
	rate := float64(len(affected)) / float64(len(s.runs)-len(since))
	return finished >= leastRuns && math.Pow(1-rate, float64(finished)) < byChance
}

func (s subject) share(affected []runs.Run) string {
	return fmt.Sprintf("%s of %s", text.Commas(len(affected)), text.Count(len(s.runs), "run"))
}
