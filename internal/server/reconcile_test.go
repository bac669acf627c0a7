package server_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// promptly has the periodic pass come round while a test waits.
const promptly = "SCOPEFIT_RECONCILE_EVERY=100ms"

// unqueued is a workflow whose follow-ups the server has to keep.
var unqueued = strings.Replace(githubtest.DispatchWorkflow, "      queue: max\n", "", 1)

// following has a run started on issue 1, and a follow-up of bob's wait for it.
func (s *scene) following(words string) githubtest.Run {
	s.Helper()
	s.repo.SetWorkflow("scopefit-claude.yml", unqueued)
	s.repo.Grant("bob", "write")
	run := s.running()
	s.deliver(s.repo.Comment(1, "bob", words))
	s.awaitStatus("waiting its turn")
	return run
}

func (s *scene) awaitRuns(want int) githubtest.Run {
	s.Helper()
	s.await("the next run", func() bool { return len(s.repo.Runs()) >= want })
	return s.repo.Runs()[want-1]
}

// awaitCalls waits until GitHub has had some more requests.
func (s *scene) awaitCalls(more int) {
	s.Helper()
	want := len(s.gh.Calls()) + more
	s.await("more calls", func() bool { return len(s.gh.Calls()) >= want })
}

func TestARunEndsWithoutItsEvent(t *testing.T) {
	s := newScene(t, promptly).start()
	run := s.running()
	s.server.Kill()
	s.repo.CompleteRun(run.ID, "success")
	s.start().awaitStatus("[done]")
}

func TestAFollowUpOutlasts(t *testing.T) {
	t.Parallel()
	failing := func(fault githubtest.Fault) func(*scene) func() {
		return func(s *scene) func() { return s.gh.Fail(fault) }
	}
	for name, trouble := range map[string]func(*scene) (mend func()){
		"an expired token": failing(githubtest.Fault{Path: "/repos", Status: http.StatusUnauthorized}),
		"an expired token at the dispatch": func(s *scene) func() {
			heal := s.gh.Fail(githubtest.Fault{Operation: dispatch, Status: http.StatusUnauthorized})
			return func() { s.await("a dispatch", func() bool { return s.calls(dispatch) > 2 }); heal() }
		},
		"a suspension": func(s *scene) func() {
			s.repo.ChangeInstallation("suspend")
			return func() { s.repo.ChangeInstallation("unsuspend") }
		},
		"a dry run": func(s *scene) func() {
			s.repo.SetFile(config.Path, "dry_run: true")
			s.deliver(s.repo.Comment(1, "bob", "Thanks."))
			return func() { s.repo.SetFile(config.Path, "dry_run: false") }
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, promptly).start()
			run := s.following("@claude add a test too")
			mend := trouble(s)
			s.deliver(s.repo.CompleteRun(run.ID, "success"))
			s.awaitCalls(12)
			mend()
			s.awaitRuns(2)
		})
	}
}

func TestWorkResumesWithoutTheEventThatEndsASuspension(t *testing.T) {
	s := newScene(t, promptly).start()
	s.repo.ChangeInstallation("suspend")
	s.deliver(ask(s.repo))
	s.settle()
	s.repo.ChangeInstallation("unsuspend")
	s.awaitRuns(1)
}

func TestARunThatCannotBeReadIsStillLive(t *testing.T) {
	s := newScene(t, promptly).start()
	s.gh.Fail(githubtest.Fault{Operation: getRun, Status: http.StatusForbidden})
	run := s.following("@claude add a test too")
	s.await("many refusals", func() bool { return s.calls(getRun) > 3 })
	s.wantAnswered(s.repo, 1)
	s.deliver(s.repo.CompleteRun(run.ID, "success"))
	s.awaitRuns(2)
}

func TestAFollowUpWaitsForARerun(t *testing.T) {
	t.Parallel()
	for name, told := range map[string]bool{"of which GitHub tells": true, "whose event is lost": false} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t).start()
			s.repo.SetWorkflow("scopefit-claude.yml", unqueued)
			run := s.running()
			failed := s.repo.CompleteRun(run.ID, "failure")
			s.deliver(failed)
			s.awaitStatus("[failed]")
			if again := s.repo.Rerun(run.ID); told {
				s.deliver(again)
				s.awaitStatus("[started]")
			}
			s.deliver(s.repo.Comment(1, "alice", "@claude add a test too"), failed)
			s.awaitStatus("waiting its turn")
			s.settle()
			s.wantAnswered(s.repo, 1)
			s.deliver(s.repo.CompleteRun(run.ID, "success"))
			s.awaitRuns(2)
		})
	}
}

func TestFollowUpsDoNotPollForThemselves(t *testing.T) {
	s := newScene(t).start()
	s.following("@claude add a test too")
	for range 8 {
		s.deliver(s.repo.Comment(1, "bob", "@claude add another test"))
	}
	s.settle()
	if waiting := strings.Count(s.status(), "waiting its turn"); waiting != 9 {
		t.Errorf("%d wait, want 9", waiting)
	}
}

func TestNewPermissionsGetANewToken(t *testing.T) {
	s := newScene(t).start()
	s.running()
	s.settle()
	const newToken = "apps/create-installation-access-token"
	before := s.calls(newToken)
	s.deliver(s.repo.ChangeInstallation("new_permissions_accepted"))
	s.settle()
	s.deliver(ask(s.repo))
	s.awaitRuns(2)
	if s.calls(newToken) == before {
		t.Error("the old token was kept")
	}
}

func TestAFollowUpIsDroppedIf(t *testing.T) {
	t.Parallel()
	for words, change := range map[string]func(*githubtest.Repo){
		"no longer has write access": func(r *githubtest.Repo) { r.Grant("bob", "read") },
		"was closed":                 func(r *githubtest.Repo) { r.CloseIssue(1, "alice") },
		"1 run a day":                func(r *githubtest.Repo) { r.SetFile(config.Path, "limits: {runs_per_repo: 1}") },
		"$6.00 a day":                func(r *githubtest.Repo) { r.SetFile(config.Path, "limits: {max_budget_usd: 5, daily_budget_usd: 6}") },
	} {
		t.Run(words, func(t *testing.T) {
			s := newScene(t).start()
			run := s.following("@claude add a test too")
			change(s.repo)
			s.deliver(s.repo.CompleteRun(run.ID, "success"))
			s.awaitStatus(words)
			s.wantAnswered(s.repo, 1)
		})
	}
}

func TestAFollowUpOnADeletedIssueDoesNotRun(t *testing.T) {
	s := newScene(t).start()
	run := s.following("@claude add a test too")
	s.repo.DeleteIssue(1)
	s.deliver(s.repo.CompleteRun(run.ID, "success"))
	s.settle()
	s.wantAnswered(s.repo, 1)
}

func TestAFollowUpGetsThePresentCeilings(t *testing.T) {
	t.Parallel()
	for name, words := range map[string]string{"given": "/scopefit run turns=90 budget=25 Add a test.", "with no budget": "/scopefit run turns=90 Add a test."} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t).start()
			run := s.following(words)
			s.repo.SetFile(config.Path, "turns: {max: 40}\nlimits: {max_budget_usd: 1}")
			s.deliver(s.repo.CompleteRun(run.ID, "success"))
			if in := s.awaitRuns(2).Inputs; in["max_budget_usd"] != "1" || in["max_turns"] != "40" {
				t.Errorf("it got $%s and %s turns", in["max_budget_usd"], in["max_turns"])
			}
			s.awaitStatus("lowered")
		})
	}
}

func TestARepositoryIsFollowedByItsID(t *testing.T) {
	t.Parallel()
	for name, move := range map[string]struct {
		to     string
		reused bool
	}{
		"renamed": {"acme/shop", false}, "renamed, and its name reused": {"acme/shop", true},
		"transferred": {"other/app", false}, "transferred, and its name reused": {"other/app", true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t).start()
			late := ask(s.repo)
			s.repo.Rename(move.to)
			if move.reused {
				ask(newRepo(s.gh, "acme/app"))
			}
			s.deliver(late)
			s.settle()
			s.wantAnswered(s.repo, 1)
			if move.reused {
				s.wantAnswered(s.gh.Repo("acme/app"))
			}
		})
	}
}

func TestUninstallingDropsWaitingRequestsAndTheirText(t *testing.T) {
	file := filepath.Join(t.TempDir(), "scopefit.db")
	s := newScene(t, "SCOPEFIT_DB="+file).start()
	run := s.following("@claude add a confidential test")
	s.deliver(s.repo.ChangeInstallation("deleted"))
	s.settle()

	db, err := sql.Open("sqlite", "file:"+file+"?mode=ro")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var kept int
	if err := db.QueryRowContext(t.Context(), `SELECT count(*) FROM requests WHERE request LIKE '%confidential%'`).Scan(&kept); err != nil || kept > 0 {
		t.Errorf("%d requests keep their text (%v)", kept, err)
	}
	s.deliver(s.repo.ChangeInstallation("created"), s.repo.CompleteRun(run.ID, "success"))
	s.settle()
	s.wantAnswered(s.repo, 1)
}
