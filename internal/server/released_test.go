package server_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// The release at commit 3c0c46d wrote testdata/schema2.db.gz. It had finished
// a run on #1, and a daily budget had made it hold a request on #2.
func TestTheReleasedDatabaseOpensAndWorks(t *testing.T) {
	s := newScene(t, "SCOPEFIT_DB="+unpack(t, "testdata/schema2.db.gz"), "SCOPEFIT_RETENTION_DAYS=36500")
	s.repo.SetFile(config.Path, "limits:\n  max_budget_usd: 25\n")
	finished := s.repo.OpenIssue("alice", "Crash on save", "@claude fix the crash")
	held := s.repo.OpenIssue("alice", "Slow export", "The export of a large account times out.")
	s.start()

	for url, wants := range map[string][]string{
		s.server.URL + "/healthz":               nil,
		s.server.URL + "/readyz":                nil,
		s.server.AdminURL + "/metrics":          {"scopefit_queue_depth"},
		s.server.AdminURL + "/assets/style.css": nil,
		s.server.AdminURL + "/":                 {"acme/app#1", "acme/app#2"},
	} {
		status, page := s.send(s.get(url))
		if status != http.StatusOK {
			t.Errorf("%s is %d", url, status)
		}
		for _, want := range wants {
			if !strings.Contains(page, want) {
				t.Errorf("%s lacks %q", url, want)
			}
		}
	}
	if list, _ := s.run("deliveries", "--state", "all", "--json"); strings.Count(list, `"delivery"`) != 3 {
		t.Errorf("want the three stored deliveries, got:\n%s", list)
	}

	s.deliver(finished)
	s.settle()
	if runs := s.repo.Runs(); len(runs) > 0 {
		t.Fatalf("the finished request ran again: %v", runs[0].Inputs)
	}

	s.deliver(commentAfter(s.repo, 1013, held.Number, "/scopefit run"))
	s.settle()
	runs := s.repo.Runs()
	if len(runs) != 1 {
		t.Fatalf("%d runs, want 1\n%s", len(runs), s.server.Log())
	}
	if in := runs[0].Inputs; in["max_turns"] != "20" || in["max_budget_usd"] != "8" || !strings.Contains(in["task"], "Stream the rows.") {
		t.Errorf("the held request said turns=20 budget=8 and \"Stream the rows.\", but runs with %v", in)
	}
}

// Each release wrote its file. Run 1014 was live on #1, a daily budget had made it hold
// a request on #2, and comment 1022 had stopped a held one on #3.
func TestADatabaseWithLiveHeldAndStoppedRequestsOpensAndWorks(t *testing.T) {
	t.Parallel()
	for release, file := range map[string]string{"3c0c46d": "schema2-live.db.gz", "2ea6a4f": "schema4.db.gz"} {
		t.Run(release, func(t *testing.T) { testLiveHeldAndStopped(t, "testdata/"+file) })
	}
}

func testLiveHeldAndStopped(t *testing.T, archive string) {
	s := newScene(t, "SCOPEFIT_DB="+unpack(t, archive), "SCOPEFIT_RETENTION_DAYS=36500")
	s.repo.SetFile(config.Path, "limits:\n  max_budget_usd: 25\n")
	for _, title := range []string{"Crash on save", "Slow export", "Typo in the footer"} {
		s.repo.OpenIssue("alice", title, "It is as the title says.")
	}
	live := s.repo.AddRun(githubtest.Run{ID: 1014, Workflow: "scopefit-claude.yml", Title: "scopefit #1 sf-1-0dc18fbe1c65"})
	s.start()

	s.deliver(
		s.repo.CompleteRun(live.ID, "success"),
		commentAfter(s.repo, 1022, 2, "/scopefit run"),
		commentAfter(s.repo, 1022, 3, "/scopefit size"),
	)
	s.settle()
	for issue, want := range map[int]string{1: "[done]", 2: "[started]", 3: "stopped by alice"} {
		if got := statusComments(s.repo.Issue(issue)); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("the status of #%d lacks %q: %q", issue, want, got)
		}
	}
	runs := s.repo.Runs()
	if len(runs) != 2 {
		t.Fatalf("%d runs, want the live one and the held one\n%s", len(runs), s.server.Log())
	}
	if in := runs[1].Inputs; in["max_turns"] != "20" || in["max_budget_usd"] != "8" || !strings.Contains(in["task"], "Stream the rows.") {
		t.Errorf("the held request runs with %v", in)
	}
}

// commentAfter is a comment whose id is above a stored one, which a new fake would give out again.
func commentAfter(repo *githubtest.Repo, stored int64, issue int, body string) githubtest.Hook {
	for {
		hook := repo.Comment(issue, "alice", body)
		id := hook.Event().Comment.ID
		if id > stored {
			return hook
		}
		repo.DeleteComment(id)
	}
}

func unpack(t *testing.T, archive string) (path string) {
	t.Helper()
	packed, err := os.Open(archive)
	if err != nil {
		t.Fatal(err)
	}
	defer packed.Close()
	reader, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	content, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(t.TempDir(), "scopefit.db")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
