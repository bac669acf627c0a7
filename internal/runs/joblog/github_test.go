package joblog_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/logtest"
)

func costing(dollars float64) string {
	return logtest.Job("review", time.Now()).Agent("pull_request", logtest.Step{Prompt: "Review", Turns: 10, Cost: dollars}).String()
}

func TestReadRunCountsEachAttemptAndLegOnce(t *testing.T) {
	repo := githubtest.New(t, githubtest.Options{}).Repo("acme/shop")
	run := repo.AddRun(githubtest.Run{Workflow: "review.yml", Event: "pull_request", Actor: "ana", Conclusion: "success"})
	linux := repo.AddLog(run.ID, githubtest.Log{Job: "review (linux)", Text: costing(1)})
	repo.AddLog(run.ID, githubtest.Log{Job: "review (mac)", Text: costing(2), Conclusion: "failure"})
	repo.AddLog(run.ID, githubtest.Log{Job: "review (windows)", Expired: true})
	repo.AddLog(run.ID, githubtest.Log{Job: "notify", Conclusion: "skipped"})
	repo.AddLog(run.ID, githubtest.Log{Job: "review (linux)", Text: costing(1), Attempt: 2, Started: linux.Started})
	repo.AddLog(run.ID, githubtest.Log{Job: "review (mac)", Text: costing(4), Attempt: 2})

	var listed github.PastRun
	if err := repo.Client().EachRun(t.Context(), "review.yml", func(run github.PastRun) bool { listed = run; return false }); err != nil {
		t.Fatal(err)
	}
	everyJob := func(string) (id string, read bool) { return "", true }
	reading, err := joblog.ReadRun(t.Context(), repo.Client(), "acme/shop", listed, everyJob)
	if err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(reading.Expired, " expired")}
	for _, r := range reading.Runs {
		got = append(got, fmt.Sprintln(r.Workflow, r.Job, r.RunAttempt, r.Requester, r.Mode, r.Cost(), r.Fork))
	}
	want := []string{"1 expired", "review.yml review 1 ana review 1 false\n", "review.yml review 1 ana review 2 false\n", "review.yml review 2 ana review 4 false\n"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
