package job_test

import (
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// dispatchedTo is the job that a server has started for a change to an issue or pull request.
func dispatchedTo(t *testing.T, repo *githubtest.Repo, number int) (job.Runner, job.Ticket) {
	e := event.Event{Name: "workflow_dispatch", Repo: repo.Slim(), Issue: event.Issue{Number: number}}
	ticket, err := job.ParseTicket(func(string) string { return "" }, e, "request-1")
	if err != nil {
		t.Fatal(err)
	}
	ticket.Dispatched = true
	return job.Runner{
		Origin: job.Origin{Event: e}, GitHub: repo.Client(), Config: config.Default(), Log: slog.New(slog.DiscardHandler),
		Warn: func(consequence string, err error) {
			if err != nil {
				t.Errorf("%s: %v", consequence, err)
			}
		},
	}, ticket
}

func TestAChangeToAForkIsRefusedAndTheAskerIsToldOnce(t *testing.T) {
	repo := githubtest.New(t, githubtest.Options{}).Repo("acme/app")
	pull := repo.OpenPull(githubtest.NewPull{Author: "mallory", Fork: true, Files: githubtest.Files{"a.go": "x"}}).Number
	r, ticket := dispatchedTo(t, repo, pull)

	st, err := r.Prepare(t.Context(), ticket, job.Setup{})
	if !errors.Is(err, job.ErrFork) || st.Work != nil {
		t.Fatalf("prepared %+v: %v", st.Work, err)
	}
	st = r.End(t.Context(), st, "", true)
	for range 2 {
		if _, err := r.Deliver(t.Context(), st); err != nil {
			t.Fatal(err)
		}
	}
	comments := repo.Issue(pull).Comments
	if len(comments) != 1 || !strings.Contains(comments[0].Body, "comes from a fork") || st.Failure() == nil {
		t.Errorf("failure %v, comments %+v", st.Failure(), comments)
	}
}

func TestAJobWhoseSetUpFailedIsNotJudgedAsARun(t *testing.T) {
	st := job.Runner{}.End(t.Context(), job.NewState(job.Ticket{}), "", true)
	if st.Run != nil || st.Obstacle != "a step before it failed" {
		t.Errorf("run %+v, obstacle %q", st.Run, st.Obstacle)
	}
}

func TestTheBaseBranchOfAPreparedJob(t *testing.T) {
	for name, c := range map[string]struct {
		work job.Work
		want string
	}{
		"a first run on an issue": {job.Work{From: "main"}, "main"},
		"a later run on an issue": {job.Work{From: request.WorkBranch(7)}, "scopefit/issue-7"},
		"an open pull request":    {job.Work{From: "feature", Pull: &event.Pull{HeadRef: "feature"}}, "main"},
	} {
		st := job.State{Work: &c.work}
		st.Ticket.Ref.Repo.DefaultBranch = "main"
		if got := st.BaseBranch(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestADeliverySaysHowTheRunEndedAndWhereItsWorkIs(t *testing.T) {
	success := runs.Run{Outcome: agent.Success, Turns: 3}
	denied := runs.Run{Outcome: agent.Success, Turns: 3, Denials: map[string]int{"Edit": 2}}
	for name, c := range map[string]struct {
		run   runs.Run
		saved job.Saved
		says  string
		adds  bool // to the status comment
	}{
		"a pull request":   {success, job.Saved{Branch: "b", PullURL: "https://x.test/pull/2"}, "this pull request", false},
		"no pull request":  {success, job.Saved{Branch: "b", CompareURL: "https://x.test/compare"}, "open one here", true},
		"no change":        {success, job.Saved{}, "No files were changed", false},
		"work that's lost": {success, job.Saved{Failure: "the push was refused"}, "the push was refused", true},
		"denied its tools": {denied, job.Saved{}, "changed nothing", true},
		"out of turns":     {runs.Run{Outcome: agent.MaxTurns, Turns: 9}, job.Saved{}, "`turns=N`", false},
		"out of money":     {runs.Run{Outcome: agent.MaxBudget, Turns: 9}, job.Saved{}, "`budget=USD`", false},
	} {
		result := job.Result{Run: &c.run}
		result.Ticket.Mode = agent.Implement
		d := result.Delivery(c.saved, "@claude")
		if !strings.Contains(d.Markdown(), c.says) || d.AddsToStatus() != c.adds {
			t.Errorf("%s: adds to the status: %v\n%s", name, d.AddsToStatus(), d.Markdown())
		}
	}
}
