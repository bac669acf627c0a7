// Package collect gathers the agent's past runs from GitHub's job logs.
package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/audit"
	"github.com/scopefit/scopefit/internal/audit/trial"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/text"
)

// A Repository is what an audit reads. Workflow files need "contents: read".
type Repository interface {
	joblog.Logs
	Describe(ctx context.Context) (event.Repo, error)
	Folder(ctx context.Context, path string) ([]github.Entry, error)
	File(ctx context.Context, path, ref string, limit int) ([]byte, error)
	EachRun(ctx context.Context, workflow string, visit func(github.PastRun) bool) error
	EachRepoRun(ctx context.Context, visit func(github.PastRun) bool) error
}

// An Opener connects to a repository.
type Opener func(event.Repo) Repository

// A Cache remembers the workflow runs that have been read. It is used from several goroutines.
type Cache interface {
	Get(repo event.Repo, run github.PastRun) (joblog.Reading, bool)
	Put(repo event.Repo, run github.PastRun, reading joblog.Reading)
}

// A Collector reads the runs of repositories.
type Collector struct {
	Open  Opener
	Cache Cache
	// Since and Until bound the runs by when they began. Until is zero for the present.
	Since, Until time.Time
	// Config gives the config under which a repository's runs are judged.
	Config func(event.Repo) config.Config
	// Merged, if set, lets a trial count the pull requests that were merged.
	Merged trial.Merged
	// Progress, if set, is told how many workflow runs have been read, of those found so far.
	Progress func(read, found int)
}

// workers is how many runs are read at once. GitHub allows 100 requests at once, and frowns on a burst.
const workers = 12

// A collection is one call of [Collector.Survey].
type collection struct {
	Collector
	stop context.CancelCauseFunc // ends the listing

	mu          sync.Mutex
	survey      audit.Survey
	read, found int
	gaps        map[string]*gap // by repository
}

// A gap is what is missing of one repository.
type gap struct {
	err                     error // why it could not be listed, or not to its end
	runErr                  error // the first failure to read a run
	unread, expired, active int
}

// Survey reads every finished run of the workflows that run the agent. What
// cannot be read is named in the survey; a rate limit ends the reading. The error
// is set only if there is nothing to report: it is then the first failure.
func (c Collector) Survey(ctx context.Context, repos []event.Repo) (audit.Survey, error) {
	key := func(r event.Repo) string { return strings.ToLower(r.FullName()) }
	repos = slices.SortedStableFunc(slices.Values(repos), func(a, b event.Repo) int { return cmp.Compare(key(a), key(b)) })
	repos = slices.CompactFunc(repos, func(a, b event.Repo) bool { return key(a) == key(b) })

	listing, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	all := &collection{Collector: c, stop: stop, gaps: map[string]*gap{}}
	if all.survey.Until = time.Now().UTC(); !c.Until.IsZero() && c.Until.Before(all.survey.Until) {
		all.survey.Until = c.Until
	}
	for _, repo := range repos {
		all.gaps[repo.FullName()] = &gap{}
	}
	var listers, readers errgroup.Group
	listers.SetLimit(workers / 3)
	readers.SetLimit(workers)
	for _, repo := range repos {
		listers.Go(func() error {
			err := all.list(listing, repo, func(w agentWorkflow, run github.PastRun) {
				readers.Go(func() error {
					all.readRun(ctx, repo, w, run, context.Cause(listing))
					return nil
				})
			})
			all.note(repo, err, func(g *gap) { g.err = err })
			return nil
		})
	}
	_, _ = listers.Wait(), readers.Wait() // each notes its own failure
	if ctx.Err() != nil {
		return audit.Survey{}, ctx.Err()
	}
	survey, err := all.finish(repos, context.Cause(listing))
	if err != nil {
		return audit.Survey{}, err
	}
	survey.Merged = c.Merged
	survey.Configs = map[string]config.Config{}
	for _, repo := range repos {
		name := repo.FullName()
		if slices.ContainsFunc(survey.Runs, func(r runs.Run) bool { return r.Repository == name }) {
			survey.Configs[name] = c.Config(repo)
		}
	}
	return survey, nil
}

// list finds a repository's runs and hands each to read.
func (c *collection) list(ctx context.Context, repo event.Repo, read func(agentWorkflow, github.PastRun)) error {
	gh := c.Open(repo)
	// A missing folder and a repository that we may not see both answer 404.
	if repo.DefaultBranch == "" {
		if _, err := gh.Describe(ctx); err != nil {
			return err
		}
	}
	f := &finder{open: c.Open, repo: repo}
	workflows, broken, err := f.workflows(ctx)
	if err != nil {
		return err
	}
	// Listing comes first, so that at a rate limit the cache still gives its runs and the rest are counted.
	listed, missing, err := f.runsSince(ctx, workflows, c.Since)
	listed = slices.DeleteFunc(listed, func(l listedRun) bool { return !c.Until.IsZero() && l.run.CreatedAt.After(c.Until) })
	for _, err := range broken {
		if _, unseen := errors.AsType[unseenError](err); unseen {
			missing = append(missing, err.Error())
		} else {
			missing = append(missing, "a workflow was skipped: "+err.Error())
		}
	}
	c.note(repo, nil, func(*gap) {
		c.found += len(listed)
		for _, sentence := range missing {
			c.survey.Missing = append(c.survey.Missing, repo.FullName()+": "+sentence+".")
		}
	})
	for _, l := range listed {
		read(l.agentWorkflow, l.run)
	}
	return err
}

// readRun uses only the cache once a rate limit has struck. A reading that is under
// way by then is not cancelled, because its calls have already cost quota.
func (c *collection) readRun(ctx context.Context, repo event.Repo, w agentWorkflow, run github.PastRun, limit error) {
	var err error
	reading, cached := c.Cache.Get(repo, run)
	switch {
	case cached || !run.Completed():
	case limit != nil:
		err = limit
	default:
		if reading, err = joblog.ReadRun(ctx, c.Open(repo), repo.FullName(), run, w.filter); err == nil {
			c.Cache.Put(repo, run, reading)
		}
	}
	c.note(repo, err, func(g *gap) {
		for _, r := range reading.Runs {
			job, _ := w.job(r.Log.JobName)
			if job.handsOn {
				r.Log.Silent = ""
			}
			if !strings.HasPrefix(strings.ToLower(job.shared+"/"), strings.ToLower(repo.FullName()+"/")) {
				r.Log.Shared = job.shared
			}
			c.survey.Runs = append(c.survey.Runs, r)
		}
		c.survey.Skipped = append(c.survey.Skipped, reading.Skipped...)
		c.read++
		g.expired += reading.Expired
		if !run.Completed() {
			g.active++
		} else if err != nil {
			g.unread++
			if g.runErr == nil {
				g.runErr = err
			}
		}
	})
}

// note changes the collection under its lock, and ends the reading if err is a rate limit.
func (c *collection) note(repo event.Repo, err error, change func(*gap)) {
	if wait, _ := github.Retryable(err); wait > 0 {
		c.stop(err)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	change(c.gaps[repo.FullName()])
	if c.Progress != nil {
		c.Progress(c.read, c.found)
	}
}

// finish says what is missing. limit is the rate limit that ended the reading, if one did.
func (c *collection) finish(repos []event.Repo, limit error) (audit.Survey, error) {
	s := c.survey
	slices.Sort(s.Missing)
	say := func(format string, args ...any) { s.Missing = append(s.Missing, fmt.Sprintf(format, args...)) }
	failure, whole, unread, unlisted := limit, false, 0, 0
	for _, repo := range repos {
		g, name := c.gaps[repo.FullName()], repo.FullName()
		switch {
		case g.err != nil && limit != nil && !errors.Is(g.err, github.ErrNotFound) && !errors.Is(g.err, github.ErrForbidden):
			unlisted++
		case g.err != nil:
			say("%s could not be read, or not all of it: %v.", name, explain(g.err))
		}
		if limit != nil {
			unread += g.unread
		} else if g.unread > 0 {
			say("%s: %s could not be read: %v.", name, text.Count(g.unread, "workflow run"), explain(g.runErr))
		}
		if g.expired > 0 {
			say("%s: GitHub no longer has %s, so any cost there is not counted.", name, text.Count(g.expired, "job log"))
		}
		if g.active > 0 {
			say("%s: left out %s still under way.", name, text.Count(g.active, "workflow run"))
		}
		if err := cmp.Or(g.err, g.runErr); err == nil {
			whole = true
		} else if failure == nil {
			failure = fmt.Errorf("%s: %w", name, explain(err))
		}
	}
	if wait, _ := github.Retryable(limit); wait > 0 {
		say("GitHub's rate limit left %s unread, and the runs of %d of the repositories unlisted. An audit in %s will carry on from here.",
			text.Count(unread, "workflow run"), unlisted, text.Count(int(wait.Minutes())+1, "minute"))
	}
	s.Partial = failure != nil
	if len(s.Runs) > 0 || whole {
		return s, nil
	}
	return s, failure
}

func explain(err error) error {
	switch refusal, _ := errors.AsType[*github.Error](err); {
	case refusal != nil && refusal.Status == http.StatusUnauthorized:
		return fmt.Errorf("%w; the token is wrong or has expired, so give a new one", err)
	case errors.Is(err, github.ErrNotFound):
		return fmt.Errorf("%w; check the name, and that the token may see the repository", err)
	case errors.Is(err, github.ErrForbidden):
		return fmt.Errorf("%w; the token must be able to read the repository's actions and contents", err)
	case errors.Is(err, github.ErrTooLarge):
		return fmt.Errorf("%w; audit a shorter time", err)
	}
	return err
}
