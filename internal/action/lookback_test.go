package action_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestGreenRunsOfAnEditedWorkflowAreNotTakenForReviews(t *testing.T) {
	w := newWorld(t, threeReviews)
	for file, shouldRun := range (vars{"own.yml": "true", "other.yml": "false"}) {
		pull := w.pullOf(1, githubtest.Files{".github/workflows/" + file: "on: pull_request\n"}).Number
		for range 3 {
			w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Pull: pull, Conclusion: "success"})
		}
		w.cap(w.Push(pull, "bob", githubtest.Files{"cart.py": "x"}), nil).gives(vars{"should_run": shouldRun})
	}
}

func TestOnlyNewNamesNoFileOfAMergedBase(t *testing.T) {
	w := newWorld(t, onlyNew)
	pull := w.pullOf(0, githubtest.Files{"cart.py": "1", "till.py": "1"})
	w.review(pull, acttest.Succeeds, "success")
	w.SetFile("billing/tax.py", "rate = 2\n")
	w.review(w.UpdateBranch(pull.Number, "bob"), acttest.Succeeds, "success").gives(vars{"should_run": "false"})
	next := w.Push(pull.Number, "bob", githubtest.Files{"cart.py": "2"})
	w.review(next, acttest.Succeeds, "success").reviews(`["cart.py"]`, true).gives(vars{"since": ""})
}

func TestOnlyNewFindsLastWeeksReviewWithoutACollector(t *testing.T) {
	const week = 7 * 24 * time.Hour
	w := newWorld(t, onlyNew)
	files := githubtest.Files{"a.go": "a"}
	j, _ := w.reviewJob(w.pullOf(0, files), "write-all") // for a line as record writes it
	j.step("cap", nil)
	j.record(acttest.Succeeds, 9, "Done.", nil)
	var line runs.Run
	w.must(json.Unmarshal([]byte(w.ledger()[0]), &line))

	w.gh.Advance(-week)
	pull := w.pullOf(0, files).Number
	line.RunID = w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Pull: pull, Conclusion: "success"}).ID
	line.ID = "last-week"
	line.Issue = pull
	line.At = w.gh.Now().Add(time.Minute)
	w.must(ledger.Append(t.Context(), w.ClientWith(w.gh.ActionsToken("write-all")), config.Default(), line))
	w.gh.Advance(week / 2)
	for range 120 {
		w.AddRun(githubtest.Run{Workflow: "own.yml", Event: "pull_request", Conclusion: "success"})
	}
	w.gh.Advance(week / 2)
	holds(t, w.cap(w.Push(pull, "bob", nil), nil).summary, "patch has changed since the last review", "skipped")
}
