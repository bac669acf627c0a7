//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

// A stage is one receiver, newly started, with a fake GitHub and a database of its own.
type stage struct {
	*servertest.Process
	gh   *githubtest.Server
	repo *githubtest.Repo
}

func (b *bench) start(command []string, settings ...string) (*stage, error) {
	return b.startOn(githubtest.Options{}, command, settings...)
}

func (b *bench) startOn(options githubtest.Options, command []string, settings ...string) (*stage, error) {
	dir, err := os.MkdirTemp(b.dir, "stage")
	if err != nil {
		return nil, err
	}
	options.Unchecked = true
	s := &stage{gh: githubtest.Start(options)}
	s.repo = newRepo(s.gh, "acme/app")
	if s.Process, err = servertest.Start(dir, append(servertest.Env(s.gh, filepath.Join(dir, "scopefit.db")), settings...), command...); err != nil {
		s.gh.Close()
		return nil, err
	}
	s.gh.SetWebhook(s.URL+"/webhook", servertest.Secret)
	return s, nil
}

// newRepo has no daily limits, and alice may write to it.
func newRepo(gh *githubtest.Server, name string) *githubtest.Repo {
	repo := gh.Repo(name)
	repo.Grant("alice", "write")
	repo.SetWorkflow("scopefit-claude.yml", githubtest.DispatchWorkflow)
	repo.SetFile(".github/scopefit.yml", "limits:\n  runs_per_issue: 0\n  runs_per_repo: 0\n")
	return repo
}

// deliver sends the hooks, sixteen at a time.
func (s *stage) deliver(hooks ...githubtest.Hook) error {
	var senders errgroup.Group
	senders.SetLimit(16)
	for _, hook := range hooks {
		senders.Go(func() error {
			if status := s.gh.Deliver(hook); status/100 != 2 {
				return fmt.Errorf("a webhook got status %d:\n%s", status, s.Log())
			}
			return nil
		})
	}
	return senders.Wait()
}

// settle delivers the hooks and waits for an empty queue.
func (s *stage) settle(ctx context.Context, hooks ...githubtest.Hook) error {
	return s.deliverUntil(ctx, s.Idle, hooks...)
}

// tryOnce delivers a hook and waits until the server has had one go at it, whatever came of that.
func (s *stage) tryOnce(ctx context.Context, hook githubtest.Hook) error {
	before := strings.Count(s.Log(), "Delivery handled")
	return s.deliverUntil(ctx, func() bool { return strings.Count(s.Log(), "Delivery handled") > before }, hook)
}

func (s *stage) deliverUntil(ctx context.Context, done func() bool, hooks ...githubtest.Hook) error {
	if err := s.deliver(hooks...); err != nil {
		return err
	}
	if !servertest.Await(func() bool { return ctx.Err() != nil || done() }) {
		return fmt.Errorf("the events were not worked off in %v", servertest.Patience)
	}
	return ctx.Err()
}

// timeRequest measures from just before a webhook is sent until the fake has made its run.
func (s *stage) timeRequest(ctx context.Context) (time.Duration, error) {
	hook, earlier := s.repo.OpenIssue("alice", "Crash when a profile has no name", bugReport+"\n@claude fix this"), len(s.repo.Runs())
	began := s.gh.Now()
	if err := s.deliverUntil(ctx, func() bool { return len(s.repo.Runs()) > earlier }, hook); err != nil {
		return 0, err
	}
	return s.repo.Runs()[earlier].CreatedAt.Sub(began), nil
}

func (s *stage) close() {
	s.Kill()
	s.gh.Close()
}

// peakMB is the most memory that the receiver has had resident.
func (s *stage) peakMB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.PID))
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(string(status), "VmHWM:")
	var kilobytes float64
	_, err = fmt.Sscan(value, &kilobytes)
	return kilobytes / 1024, err
}

// cpu is the user and system time that the receiver has used.
func (s *stage) cpu() (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.PID))
	if err != nil {
		return 0, err
	}
	const tick, userField = 10 * time.Millisecond, 11 // counted from after the program's name
	_, after, _ := strings.Cut(string(stat), ") ")
	var total time.Duration
	for _, field := range strings.Fields(after)[userField : userField+2] {
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		total += time.Duration(ticks) * tick
	}
	return total, nil
}

// worked is how many events scopefit's workers have finished; Probot has none.
func (s *stage) worked() float64 {
	if s.AdminURL == "" {
		return 0
	}
	return max(0, s.Metric(`scopefit_work_total{state="done"}`)) + max(0, s.Metric(`scopefit_work_total{state="skipped"}`))
}
