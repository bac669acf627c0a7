package github_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestReadingFiles(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{})
	large := strings.Repeat("x", 2<<20) // past what the JSON form carries
	repo.Commit(githubtest.DefaultBranch, githubtest.Files{"docs/a #1?.md": "A", "docs/deep/b.md": large, "empty": ""})
	repo.Commit("topic/x", githubtest.Files{"docs/a #1?.md": "B"})
	gh.Repo("acme/.github").SetFile(".github/scopefit.yml", "dry_run: true")

	equal(t, string(must(client.File(t.Context(), "docs/a #1?.md", "", 1))), "A")
	equal(t, string(must(client.File(t.Context(), "docs/a #1?.md", "topic/x", 1))), "B")
	equal(t, len(must(client.File(t.Context(), "empty", "", 1))), 0)
	equal(t, len(must(client.File(t.Context(), "docs/deep/b.md", "", len(large)))), len(large))
	equal(t, string(must(client.FileOf(t.Context(), event.Repo{Owner: "acme", Name: ".github"}, ".github/scopefit.yml", 100))), "dry_run: true")
	equal(t, github.Tree{Entries: must(client.Folder(t.Context(), "docs"))}.Files(), []string{"docs/a #1?.md"})
	equal(t, must(client.Paths(t.Context())), []string{"docs/a #1?.md", "docs/deep/b.md", "empty"})

	_, err := client.File(t.Context(), "docs/deep/b.md", "", len(large)-1)
	wantErr(t, err, github.ErrTooLarge)
	_, err = client.FileOf(t.Context(), event.Repo{Owner: "acme", Name: ".github"}, ".github/scopefit.yml", 3)
	wantErr(t, err, github.ErrTooLarge)
	_, err = client.File(t.Context(), "../../../user", "", 100)
	wantErr(t, err, github.ErrNotFound)
	_, err = client.Folder(t.Context(), "empty")
	wantErr(t, err, github.ErrNotFound)
}

func TestTruncatedTree(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{TreeLimit: 2})
	repo.Commit("topic/x", githubtest.Files{"a": "", "b": "", "c": ""})
	tree := must(client.Tree(t.Context(), "topic/x"))
	equal(t, tree.Files(), []string{"a", "b"})
	equal(t, tree.Truncated, true)
}

func TestBlobSHAIsGits(t *testing.T) {
	equal(t, github.BlobSHA([]byte("hello\n")), "ce013625030ba8dba906f756967f9e9ca394464a")
}

func TestWritersThatRaceGetAConflict(t *testing.T) {
	gh, repo, app := start(t, githubtest.Options{})
	client := repo.ClientWith(gh.ActionsToken("contents:write"))
	first := github.Change{Branch: "scopefit/ledger", Path: "runs/a.jsonl", Message: "Record", Content: []byte("1\n")}
	wantErr(t, client.PutFile(t.Context(), first), github.ErrNotFound)
	wantErr(t, app.CreateOrphanBranch(t.Context(), first), github.ErrForbidden)
	wantErr(t, client.CreateOrphanBranch(t.Context(), first), nil)
	wantErr(t, client.CreateOrphanBranch(t.Context(), first), github.ErrConflict)
	wantErr(t, client.PutFile(t.Context(), first), github.ErrConflict)

	second := first
	second.Content, second.Replaces = []byte("1\n2\n"), github.BlobSHA(first.Content)
	wantErr(t, client.PutFile(t.Context(), second), nil)
	wantErr(t, client.PutFile(t.Context(), second), github.ErrConflict)
	equal(t, repo.Files(first.Branch), githubtest.Files{"runs/a.jsonl": "1\n2\n"})
}

func TestPullFilesAreRelativeToTheMergeBase(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{PageSize: 2})
	base := repo.Commit(githubtest.DefaultBranch, githubtest.Files{"edited": "1\n", "gone": "2\n", "old": "3\n"})
	number := repo.OpenPull(githubtest.NewPull{Author: "bob", Files: githubtest.Files{"edited": "one\n", "gone": githubtest.Deleted}}).Number
	repo.Push(number, "bob", githubtest.Files{"added": "4\n", "old": githubtest.Deleted, "new": "3\n"})
	repo.SetFile("later", "5\n")

	var got []string
	for _, file := range must(client.PullFiles(t.Context(), number)) {
		got = append(got, strings.TrimSpace(file.Status+" "+file.Path+" "+file.PreviousPath))
	}
	equal(t, got, []string{"added added", "modified edited", "removed gone", "renamed new old"})
	pull := must(client.Pull(t.Context(), number))
	equal(t, must(client.MergeBase(t.Context(), pull.BaseSHA, pull.HeadSHA)), base)
}

func TestCreatePull(t *testing.T) {
	gh, repo, _ := start(t, githubtest.Options{})
	client := repo.ClientWith(gh.ActionsToken("pull-requests: write"))
	repo.Commit("scopefit/issue-1", githubtest.Files{"a": "1"})
	want := github.NewPull{Title: "Fix", Head: "scopefit/issue-1", Base: githubtest.DefaultBranch, Draft: true}
	pull := must(client.CreatePull(t.Context(), want))
	pull.ChangedFiles = 0 // A list does not count them.
	equal(t, must(client.PullsFrom(t.Context(), "acme", want.Head, "open")), []event.Pull{pull})
	equal(t, len(must(client.PullsFrom(t.Context(), githubtest.ForkOwner, want.Head, "open"))), 0)

	_, err := client.CreatePull(t.Context(), want)
	wantErr(t, err, github.ErrInvalid)
	equal(t, strings.Contains(err.Error(), "already exists"), true)
	repo.Configure(githubtest.Settings{NoPullsByActions: true})
	_, err = client.CreatePull(t.Context(), want)
	wantErr(t, err, github.ErrForbidden)
}

func TestCheckRunKeepsToGitHubsLimits(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	run := github.CheckRun{
		Name: "specs", HeadSHA: repo.Commit("topic", nil), ExternalID: "v1", Conclusion: "neutral", Title: "Big", Summary: strings.Repeat("語", 70000),
	}
	for line := 1; line <= 120; line++ {
		run.Annotations = append(run.Annotations, github.Annotation{Path: "a.md", StartLine: line, EndLine: line, Level: "notice", Message: "Here"})
	}
	equal(t, must(client.HasCheckRun(t.Context(), run)), false)
	wantErr(t, client.CreateCheckRun(t.Context(), run), nil)
	equal(t, must(client.HasCheckRun(t.Context(), run)), true)
	equal(t, repo.CheckRuns()[0].Annotations, run.Annotations)
	run.ExternalID = "v2"
	equal(t, must(client.HasCheckRun(t.Context(), run)), false)
}

func inputs() map[string]string {
	return map[string]string{"issue": "1", "request_id": "sf-1-abc", "max_turns": "30"}
}

func TestDispatchAndFindTheRun(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{RunDelay: time.Hour})
	repo.SetWorkflow("agent.yml", githubtest.DispatchWorkflow)
	since := gh.Now()
	run := must(client.Dispatch(t.Context(), "agent.yml", inputs()))
	equal(t, repo.Runs()[0].Inputs, inputs())
	equal(t, len(must(client.Runs(t.Context(), "agent.yml", since))), 0)

	gh.Advance(2 * time.Hour) // which also expires the installation's token
	listed := must(client.Runs(t.Context(), "agent.yml", since))
	equal(t, listed, []event.Run{must(client.Run(t.Context(), run.ID))})
	equal(t, listed[0].Title, "scopefit #1 sf-1-abc")
	equal(t, listed[0].URL, run.URL)
	equal(t, len(must(client.Runs(t.Context(), "agent.yml", gh.Now()))), 0)

	for range 2 {
		wantErr(t, client.CancelRun(t.Context(), run.ID, false), nil)
	}
	equal(t, must(client.Run(t.Context(), run.ID)), *repo.CompleteRun(run.ID, "cancelled").Event().Run)
}

func TestDispatchOnEnterpriseServer(t *testing.T) {
	gh, repo, client := start(t, githubtest.Options{GHES: true})
	repo.SetWorkflow("agent.yml", githubtest.DispatchWorkflow)
	for range 2 {
		equal(t, must(client.Dispatch(t.Context(), "agent.yml", inputs())), event.Run{})
	}
	equal(t, len(repo.Runs()), 2)
	equal(t, count(gh, "actions/create-workflow-dispatch"), 3) // only the first is refused
	_, err := client.SubIssues(t.Context(), 1)
	wantErr(t, err, github.ErrNotFound)
}

func TestRefusedDispatchCarriesTheReason(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{})
	repo.Configure(githubtest.Settings{DisabledWorkflows: []string{"off.yml"}})
	for name, c := range map[string]struct{ source, want string }{
		"off.yml":    {githubtest.DispatchWorkflow, "disabled workflow"},
		"push.yml":   {"on: [push]", "does not have 'workflow_dispatch' trigger"},
		"bare.yml":   {"on: workflow_dispatch", `Unexpected inputs provided: ["issue"]`},
		"strict.yml": {strings.Replace(githubtest.DispatchWorkflow, "task: {}", "task: {required: true}", 1), "Required input 'task'"},
	} {
		repo.SetWorkflow(name, c.source)
		_, err := client.Dispatch(t.Context(), name, inputs())
		wantErr(t, err, github.ErrInvalid)
		if !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	_, err := client.Dispatch(t.Context(), "missing.yml", inputs())
	wantErr(t, err, github.ErrNotFound)
}

func TestJobs(t *testing.T) {
	_, repo, client := start(t, githubtest.Options{PageSize: 1})
	jobs := []github.Job{{Name: "size", Status: "completed", Conclusion: "success"}, {Name: "agent", Status: "queued"}}
	run := repo.AddRun(githubtest.Run{Workflow: "scopefit.yml", Event: "issues", Jobs: jobs})
	equal(t, must(client.Jobs(t.Context(), run.ID)), jobs)
}

func count(gh *githubtest.Server, operation string) (n int) {
	for _, call := range gh.Calls() {
		if call.Operation == operation {
			n++
		}
	}
	return n
}
