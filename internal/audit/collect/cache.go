package collect

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// Files keeps small files by name, as well as it can.
type Files interface {
	Load(name string) []byte
	Store(name string, content []byte)
}

// FileCache keeps a file for each workflow run.
type FileCache struct{ Files }

// cacheVersion goes up when the reader would make something else of a log.
const cacheVersion = 1

func cacheName(repo event.Repo, run github.PastRun) string {
	return fmt.Sprintf("v%d/%s/%d-%d.json", cacheVersion, strings.ToLower(repo.FullName()), run.ID, run.Attempt)
}

// Get takes a damaged file for none.
func (c FileCache) Get(repo event.Repo, run github.PastRun) (Reading, bool) {
	var reading Reading
	if json.Unmarshal(c.Load(cacheName(repo, run)), &reading) != nil {
		return Reading{}, false
	}
	for i := range reading.Runs {
		reading.Runs[i].Entry.Repository = repo.FullName() // in the letter case of this audit
	}
	return reading, true
}

// Put keeps a reading that is final.
func (c FileCache) Put(repo event.Repo, run github.PastRun, reading Reading) {
	if content, err := json.Marshal(reading); err == nil && reading.final(run) {
		c.Store(cacheName(repo, run), content)
	}
}

// final is false if a log was missing so soon that it may yet come.
func (r Reading) final(run github.PastRun) bool {
	return r.Expired == 0 || time.Since(run.StartedAt) >= time.Hour
}
