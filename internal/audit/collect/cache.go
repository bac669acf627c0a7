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
const cacheVersion = 5

func cacheName(repo event.Repo, run github.PastRun) string {
	return fmt.Sprintf("v%d/%s/%d-%d.json", cacheVersion, strings.ToLower(repo.FullName()), run.ID, run.Attempt)
}

// A cachedReading is a reading as it is kept in a file.
type cachedReading struct {
	Runs, Skipped []cachedRun
	Expired       int
}

// A cachedRun adds to a run's JSON what that leaves out and GitHub's list of runs lacks.
type cachedRun struct {
	Run runs.Run
	Log runs.LogDetails
	URL string
}

// Get takes a damaged file for none.
func (c FileCache) Get(repo event.Repo, run github.PastRun) (joblog.Reading, bool) {
	var cached cachedReading
	if json.Unmarshal(c.Load(cacheName(repo, run)), &cached) != nil {
		return joblog.Reading{}, false
	}
	restore := func(all []cachedRun) (restored []runs.Run) {
		for _, kept := range all {
			r := kept.Run
			r.Repository = repo.FullName() // in the letter case of this audit
			r.Workflow = run.Path
			r.HeadBranch = run.HeadBranch
			r.Log = kept.Log
			r.URL = kept.URL
			restored = append(restored, r)
		}
		return restored
	}
	return joblog.Reading{Runs: restore(cached.Runs), Skipped: restore(cached.Skipped), Expired: cached.Expired}, true
}

// Put keeps a reading that cannot change.
func (c FileCache) Put(repo event.Repo, run github.PastRun, reading joblog.Reading) {
	if reading.Unsure || !isFinal(reading, run, time.Now()) {
		return
	}
	cached := cachedReading{Runs: forCache(reading.Runs), Skipped: forCache(reading.Skipped), Expired: reading.Expired}
	if content, err := json.Marshal(cached); err == nil {
		c.Store(cacheName(repo, run), content)
	}
}

func forCache(all []runs.Run) (cached []cachedRun) {
	for _, r := range all {
		cached = append(cached, cachedRun{r, r.Log, r.URL})
	}
	return cached
}

// isFinal is false if a log was missing so soon that it may yet come.
func isFinal(reading joblog.Reading, run github.PastRun, now time.Time) bool {
	return reading.Expired == 0 || now.Sub(run.StartedAt) >= time.Hour
}
