package collect

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
)

// Files keeps small files by name, as well as it can.
type Files interface {
	Load(name string) []byte
	Store(name string, content []byte)
}

// FileCache keeps a file for each workflow run.
type FileCache struct{ Files }

// cacheVersion goes up when the reader would make something else of a log.
const cacheVersion = 2

func cacheName(repo event.Repo, run github.PastRun) string {
	return fmt.Sprintf("v%d/%s/%d-%d.json", cacheVersion, strings.ToLower(repo.FullName()), run.ID, run.Attempt)
}

// A cachedReading is a reading as it is kept in a file.
type cachedReading struct {
	Runs    []cachedRun
	Expired int
}

// A cachedRun adds to a run's JSON what that leaves out and GitHub's list of runs lacks.
type cachedRun struct {
	Run  runs.Run
	Log  runs.LogDetails
	Pull int
	Fork bool
	URL  string
}

// Get takes a damaged file for none.
func (c FileCache) Get(repo event.Repo, run github.PastRun) (joblog.Reading, bool) {
	var cached cachedReading
	if json.Unmarshal(c.Load(cacheName(repo, run)), &cached) != nil {
		return joblog.Reading{}, false
	}
	reading := joblog.Reading{Expired: cached.Expired}
	for _, kept := range cached.Runs {
		r := inWorkflowRun(kept.Run, repo, run)
		r.Log = kept.Log
		r.Pull = kept.Pull
		r.Fork = kept.Fork
		r.URL = kept.URL
		reading.Runs = append(reading.Runs, r)
	}
	return reading, true
}

// Put keeps a reading that is final.
func (c FileCache) Put(repo event.Repo, run github.PastRun, reading joblog.Reading) {
	cached := cachedReading{Expired: reading.Expired}
	for _, r := range reading.Runs {
		cached.Runs = append(cached.Runs, cachedRun{r, r.Log, r.Pull, r.Fork, r.URL})
	}
	if content, err := json.Marshal(cached); err == nil && isFinal(reading, run) {
		c.Store(cacheName(repo, run), content)
	}
}

// inWorkflowRun adds to a stored run what GitHub's list says of its workflow run.
func inWorkflowRun(r runs.Run, repo event.Repo, run github.PastRun) runs.Run {
	r.Repository = repo.FullName() // in the letter case of this audit
	r.Workflow = run.Path
	r.Event = run.Event
	r.Pull = run.Pull
	r.HeadSHA = run.HeadSHA
	r.HeadBranch = run.HeadBranch
	r.Fork = run.Fork
	r.URL = run.URL
	return r
}

// isFinal is false if a log was missing so soon that it may yet come.
func isFinal(reading joblog.Reading, run github.PastRun) bool {
	return reading.Expired == 0 || time.Since(run.StartedAt) >= time.Hour
}
