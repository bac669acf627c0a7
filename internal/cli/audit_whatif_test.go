package cli

import (
	"fmt"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/audit/collect"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
	"github.com/scopefit/scopefit/internal/test/orgtest"
)

const skipsAndBudgets = `limits: {daily_budget_usd: 14, max_budget_usd: 5}
rules:
  - when: {workflow: review.yml, earlier_runs: 3}
    skip: true
  - when: {event: issue_comment}
    max_budget_usd: 1.5
`

// An organisation plays the made-up organisation's runs on the fake GitHub, by its clock.
type organisation struct {
	*audited
	pulls map[string]int // the fake's number for each of the made-up ones
}

// The same month of events happens twice: as it was, and then through the cap step and the collector.
func TestWhatIfPredictsWhatCapSavesAndCompareShowsIt(t *testing.T) {
	const month = 30 * 24 * time.Hour
	o := organisation{newAudited(t, githubtest.Options{Unchecked: true}), map[string]int{}}
	end := time.Now().UTC().Truncate(24 * time.Hour)
	adopted := end.Add(-month)
	events := slices.DeleteFunc(orgtest.Runs(end), func(run orgtest.Run) bool { return run.At.Before(adopted) })
	file := filepath.Join(t.TempDir(), "try.yml")
	if err := os.WriteFile(file, []byte(skipsAndBudgets), 0o666); err != nil {
		t.Fatal(err)
	}
	cfg, err := config.Parse(config.Path, []byte(skipsAndBudgets))
	if err != nil {
		t.Fatal(err)
	}

	for _, run := range events {
		run.At = run.At.Add(-month)
		o.play(run, nil)
	}
	predicted := o.audit("--org", "acme", "--what-if", file).WhatIf
	refused := 0
	for _, stop := range predicted.Skipped {
		if stop.Refused {
			refused++
		}
	}
	if refused == 0 || refused == len(predicted.Skipped) || len(predicted.CutOff) == 0 || predicted.Estimated || len(predicted.Unjudged) > 0 {
		t.Fatalf("each rule must have stopped a run, with no guess:\n%s", predicted.Doc(3).Terminal())
	}

	clear(o.pulls)
	spent := 0.0
	for _, run := range events {
		spent += o.play(run, &cfg)
	}
	day := func(t time.Time) string { return t.Format(time.DateOnly) }
	seen := o.audit("--org", "acme", "--since", day(adopted.Add(-month)), "--compare", day(adopted)).Comparison
	cents := func(dollars float64) int { return int(math.Round(100 * dollars)) }
	o.equal(cents(spent), cents(predicted.CostUSD))
	o.equal(
		[]int{cents(seen.Before.CostUSD - seen.After.CostUSD), seen.After.Skipped, seen.After.CutOff},
		[]int{cents(predicted.SavedUSD), len(predicted.Skipped), len(predicted.CutOff)})
	t.Logf("%s Of them, %d are skipped, %d refused and %d cut off.",
		predicted.Headline(), len(predicted.Skipped)-refused, refused, len(predicted.CutOff))
}

// play sends a run's event, and gives what the agent spent. With a config, the cap step decides and the collector follows.
func (o organisation) play(run orgtest.Run, cfg *config.Config) float64 {
	o.gh.Advance(run.At.Sub(o.gh.Now()))
	repo := o.gh.Repo(run.Repository)
	repo.SetFile(".github/workflows/"+run.Workflow, orgtest.Workflows[run.Workflow])
	e := o.eventOf(repo, run)
	if run.Pull != 0 {
		run.Pull = e.Issue.Number
	}
	started := repo.AddRun(githubtest.Run{Workflow: run.Workflow, Event: run.Event, Pull: run.Pull, Actor: "ada"})
	log := githubtest.Log{Job: run.Job, Started: run.At, Took: 10 * time.Minute, Text: run.Log()}
	if cfg != nil {
		args, _ := agent.ParseArgs(run.Args)
		result := job.Cap(o.Context(), o.jobClient(e.Repo), job.CapInput{
			Origin: job.Origin{Event: e, Job: run.Job, Run: event.Run{ID: started.ID, Attempt: 1, Path: run.Workflow, Actor: e.Sender}},
			Config: *cfg, Log: slog.New(slog.DiscardHandler), Now: run.At, Args: args,
		})
		run.Args = result.Args.String()
		if budget := result.Args.Limits().BudgetUSD; run.Cost > budget {
			run.Cost = budget
			run.Subtype = "error_max_budget_usd"
		}
		log.Text = run.Log()
		if why := result.Skip + result.Refusal.Cause; why != "" {
			run.Cost = 0
			log.Text = logtest.Job(run.Job, run.At).Print("##[notice]" + joblog.NotRun + why).String()
		}
	}
	repo.AddLog(started.ID, log)
	o.gh.Advance(log.Took)
	ended := repo.CompleteRun(started.ID, "success").Event()
	if cfg != nil {
		collector := collect.Ledger{GitHub: o.jobClient(e.Repo), Repo: ended.Repo, Config: *cfg, Now: o.gh.Now()}
		if _, err := collector.AfterRun(o.Context(), *ended.Run); err != nil {
			o.Fatal(err)
		}
	}
	return run.Cost
}

func (o organisation) jobClient(repo event.Repo) *github.Repository {
	client, err := github.New(github.Options{BaseURL: o.gh.URL, Token: o.gh.ActionsToken("write-all"), OneEvent: true})
	if err != nil {
		o.Fatal(err)
	}
	return client.Repository(0, repo)
}

func (o organisation) eventOf(repo *githubtest.Repo, run orgtest.Run) event.Event {
	if run.Pull == 0 {
		return repo.Comment(repo.OpenIssue("ada", "Crash on save", "").Number, "ada", run.Comment).Event()
	}
	key := fmt.Sprint(run.Repository, "#", run.Pull)
	files := githubtest.Files{"main.go": run.At.String()}
	if number, open := o.pulls[key]; open {
		return repo.Push(number, "ada", files).Event()
	}
	opened := repo.OpenPull(githubtest.NewPull{Author: "ada", Files: files})
	o.pulls[key] = opened.Number
	return opened.Event()
}

func TestAMistakeInTheWhatIfConfigStopsTheAuditAtOnce(t *testing.T) {
	w := newAudited(t, githubtest.Options{})
	file := filepath.Join(t.TempDir(), "try.yml")
	if err := os.WriteFile(file, []byte("rules:\n  - skipp: true\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{file: "try.yml:2", file + ".gone": "try.yml.gone"} {
		_, err := w.try("--repo", "acme/shop", "--what-if", path)
		if err == nil || exitStatus(err) != exitUsage || !strings.Contains(err.Error(), want) || len(w.gh.Calls()) > 0 {
			t.Errorf("%s: %v", path, err)
		}
	}
}
