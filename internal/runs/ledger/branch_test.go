package ledger_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

var now = time.Date(2026, 12, 15, 9, 0, 0, 0, time.UTC)

func run(id string, at time.Time) runs.Run {
	return runs.Run{ID: id, Attempt: 1, At: at, Mode: "implement", Outcome: "success", Turns: 12}
}

func setUp(t *testing.T, permission string) (*githubtest.Server, *githubtest.Repo, *github.Repository) {
	gh := githubtest.New(t, githubtest.Options{})
	repo := gh.Repo("acme/app")
	repo.SetFile("README.md", "code")
	return gh, repo, repo.ClientWith(gh.ActionsToken(permission))
}

func lines(repo *githubtest.Repo) int {
	return strings.Count(repo.Files(ledger.Branch)["2026-12.jsonl"], "\n")
}

func TestTwentyWritersLeaveTwentyLines(t *testing.T) {
	_, repo, client := setUp(t, "contents:write")
	var writers sync.WaitGroup
	for i := range 25 { // five runs are recorded twice
		writers.Go(func() {
			if err := ledger.Append(t.Context(), client, config.Default(), run(fmt.Sprint(i%20), now)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	entries, warnings, err := ledger.Read(t.Context(), client, config.Default(), now)
	if err != nil || warnings != nil || len(runs.Latest(entries)) != 20 || lines(repo) != 20 {
		t.Errorf("%d lines: %v %v", lines(repo), warnings, err)
	}
	if files := repo.Files(ledger.Branch); len(files) != 1 {
		t.Errorf("the branch holds more than the ledger: %v", files)
	}
}

func TestAWriteWhoseReplyIsLostCountsOnce(t *testing.T) {
	gh, repo, client := setUp(t, "contents:write")
	for i, fault := range []githubtest.Fault{{Path: "/git/refs", Lost: true}, {Method: http.MethodPut, Lost: true}, {Method: http.MethodPut}} {
		fault.Times = 1
		gh.Fail(fault)
		if err := ledger.Append(t.Context(), client, config.Default(), run(fmt.Sprint(i), now)); err != nil || lines(repo) != i+1 {
			t.Errorf("%+v: %d lines, %v", fault, lines(repo), err)
		}
	}
}

func TestAReadOnlyTokenIsToldWhatToGrant(t *testing.T) {
	_, _, client := setUp(t, "contents:read")
	if err := ledger.Append(t.Context(), client, config.Default(), run("a", now)); err == nil || !strings.Contains(err.Error(), `"contents: write"`) {
		t.Error(err)
	}
}

func TestARulesetIsNoLostRace(t *testing.T) {
	for name, branchExists := range map[string]bool{"creating the branch": false, "adding a line": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			gh, repo, client := setUp(t, "contents:write")
			if branchExists {
				repo.Commit(ledger.Branch, githubtest.Files{"2026-12.jsonl": "\n"})
			}
			repo.Configure(githubtest.Settings{Ruleset: true})
			err := ledger.Append(t.Context(), client, config.Default(), run("a", now))
			writes := slices.DeleteFunc(gh.Calls(), func(call githubtest.Call) bool { return call.Method == http.MethodGet })
			if err == nil || !strings.Contains(err.Error(), "ruleset") || len(writes) > 4 {
				t.Errorf("after %d writes: %v", len(writes), err)
			}
		})
	}
}

func TestOffAndDryRunWriteNothing(t *testing.T) {
	gh, _, client := setUp(t, "contents:write")
	off, dry := config.Default(), config.Default()
	off.Ledger, dry.DryRun = "off", true
	_, _, err := ledger.Read(t.Context(), client, off, now)
	if err != nil || ledger.Append(t.Context(), client, off, run("a", now)) != nil || ledger.Append(t.Context(), client, dry, run("a", now)) != nil || len(gh.Calls()) > 0 {
		t.Errorf("%v, after %v", err, gh.Calls())
	}
}

func TestReadTakesRecentMonthsAndImports(t *testing.T) {
	_, repo, client := setUp(t, "contents:write")
	if entries, _, err := ledger.Read(t.Context(), client, config.Default(), now); err != nil || entries != nil {
		t.Fatalf("with no branch: %v, %v", entries, err)
	}
	for id, months := range map[string]int{"old": -6, "july": -5, "now": 0, "future": 2} {
		if err := ledger.Append(t.Context(), client, config.Default(), run(id, now.AddDate(0, months, 0))); err != nil {
			t.Fatal(err)
		}
	}
	repo.Commit(ledger.Branch, githubtest.Files{"import.jsonl": "oops\n" + `{"id":"import","mode":"ask","turns":3,"outcome":"success"}`, "notes.md": "x"})
	entries, warnings, err := ledger.Read(t.Context(), client, config.Default(), now)
	var ids []string
	for _, e := range entries {
		ids = append(ids, e.ID)
	}
	if err != nil || fmt.Sprint(ids) != "[july now import]" || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "import.jsonl: line 1 skipped") {
		t.Errorf("got %v, %v, %v", ids, warnings, err)
	}
}
