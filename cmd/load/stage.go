package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

// A stage is one receiver, newly started, with a fake GitHub and a database of its own.
type stage struct {
	*servertest.Process
	gh   *githubtest.Server
	repo *githubtest.Repo
}

func (b *bench) start(command []string) (*stage, error) {
	dir, err := os.MkdirTemp(b.dir, "stage")
	if err != nil {
		return nil, err
	}
	s := &stage{gh: githubtest.Start(githubtest.Options{Unchecked: true})}
	s.repo = s.gh.Repo("acme/app")
	s.repo.Grant("alice", "write")
	s.repo.SetWorkflow("scopefit-claude.yml", githubtest.DispatchWorkflow)
	s.repo.SetFile(".github/scopefit.yml", "limits:\n  runs_per_issue: 0\n  runs_per_repo: 0\n")
	if s.Process, err = servertest.Start(dir, servertest.Env(s.gh, filepath.Join(dir, "scopefit.db")), command...); err != nil {
		s.gh.Close()
		return nil, err
	}
	return s, nil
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
