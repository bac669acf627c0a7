package server_test

import (
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

const (
	dispatch      = "actions/create-workflow-dispatch"
	createComment = "issues/create-comment"
)

// interruptAt has the server ended just after GitHub has carried out an operation, before the reply.
func (s *scene) interruptAt(operation string, end func()) (ended <-chan struct{}) {
	done := make(chan struct{})
	once := sync.OnceFunc(func() { end(); close(done) })
	s.gh.OnCall(func(call githubtest.Call) {
		if call.Operation == operation {
			once()
		}
	})
	return done
}

func TestKilledServerLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	for _, operation := range []string{"repos/get-collaborator-permission-level", dispatch, createComment} {
		t.Run(operation, func(t *testing.T) {
			s := newScene(t, "SCOPEFIT_DISPATCH_WAIT=1s").start()
			acknowledged := make(chan struct{})
			killed := s.interruptAt(operation, func() { <-acknowledged; s.server.Kill() })
			s.deliver(ask(s.repo), ask(s.repo), ask(s.repo))
			close(acknowledged)
			<-killed

			s.start().settle()
			s.wantAnswered(s.repo, 1, 2, 3)
		})
	}
}

func TestShutdownFinishesTheWorkInHand(t *testing.T) {
	s := newScene(t).start()
	status, acknowledged := make(chan int, 1), make(chan struct{})
	s.interruptAt(dispatch, func() {
		<-acknowledged
		go func() { status <- s.server.Stop() }()
		servertest.Await(func() bool { return s.server.Metric("scopefit_queue_depth") < 0 })
	})
	s.deliver(ask(s.repo))
	close(acknowledged)
	if got := <-status; got != 0 {
		t.Errorf("exit status %d\n%s", got, s.server.Log())
	}
	s.wantAnswered(s.repo, 1)
}

func TestMissedDeliveriesAreRecovered(t *testing.T) {
	s := newScene(t).start()
	madeGood, lost := ask(s.repo), ask(s.repo)
	s.gh.Miss(madeGood)
	s.gh.Deliver(madeGood)
	s.gh.Miss(lost)
	s.gh.Miss(lost)
	s.server.Stop()

	// The redelivery must wait for the fake to learn the new port.
	listening := make(chan struct{})
	s.interruptAt("apps/list-webhook-deliveries", func() { <-listening })
	s.start()
	close(listening)
	s.await("both runs", func() bool { return len(s.repo.Runs()) == 2 })
	s.settle()
	s.wantAnswered(s.repo, 1, 2)
	if strings.Contains(s.server.Log(), `"msg":"Redelivery asked for","delivery":"`+madeGood.GUID) {
		t.Error("asked again for a delivery that had got through")
	}
}

func TestOneLimitedInstallationStallsNoOther(t *testing.T) {
	s := newScene(t).start()
	s.gh.Fail(githubtest.Fault{Path: "/repos/acme/", Status: http.StatusTooManyRequests, RetryAfter: time.Hour})
	for range 40 {
		s.deliver(ask(s.repo))
	}
	other := newRepo(s.gh, "other/app")
	s.deliver(ask(other))
	s.await("the other's comment", func() bool { return len(other.Issue(1).Comments) == 1 })
	s.wantAnswered(other, 1)
	s.await("every event's first turn", func() bool {
		listed, _ := s.run("deliveries", "--state", "queued")
		return strings.Contains(listed, "No deliveries")
	})
	if knocks := s.server.Metric(`scopefit_github_calls_total{method="GET",status="429"}`); knocks >= 40 {
		t.Errorf("called GitHub %v times after being told to wait", knocks)
	}

	s.deliver(s.repo.ChangeInstallation("suspend"))
	s.settle()
	if failed := s.server.Metric("scopefit_failed_deliveries"); failed != 40 {
		t.Errorf("%v deliveries were set aside, want 40", failed)
	}
	s.deliver(s.repo.ChangeInstallation("deleted"))
	s.await("them to be dropped", func() bool { return s.server.Metric("scopefit_failed_deliveries") == 0 })
}

func TestPacingHoldsWritesBack(t *testing.T) {
	s := newScene(t, "SCOPEFIT_WRITES_PER_MINUTE=5").start()
	began := time.Now()
	for range 6 {
		s.deliver(ask(s.repo))
	}
	s.await("the budget to be spent", func() bool {
		return len(s.gh.Writes()) >= 5 && s.server.Metric(`scopefit_work_total{state="waiting"}`) >= 4
	})
	if writes := s.gh.Writes(); len(writes) > 5*(1+int(time.Since(began).Minutes())) {
		t.Errorf("writes = %v", writes)
	}
}

func TestAPacedCommentHoldsUpNoDispatch(t *testing.T) {
	s := newScene(t, "SCOPEFIT_WRITES_PER_MINUTE=5").start()
	s.deliver(ask(s.repo)) // a dispatch, a reaction and a comment
	s.settle()
	second := ask(s.repo) // its dispatch leaves only the write that is kept for dispatches
	s.deliver(second, s.repo.Comment(second.Number, "alice", "@claude add a test too"))
	s.await("the third run", func() bool { return len(s.repo.Runs()) == 3 })
	if writes := s.gh.Writes(); len(writes) < 5 || writes[3] != writes[0] || writes[4] != writes[0] {
		t.Errorf("the last two writes of the minute were not dispatches: %v", writes)
	}
}

func TestWorkResumesWithItsInstallation(t *testing.T) {
	s := newScene(t).start()
	hook := ask(s.repo)
	s.deliver(s.repo.ChangeInstallation("suspend"))
	s.settle()
	s.deliver(hook) // sent before the suspension, and overtaken by it
	s.settle()
	s.wantAnswered(s.repo)

	s.deliver(s.repo.ChangeInstallation("unsuspend"))
	s.settle()
	s.wantAnswered(s.repo, hook.Number)
}

func TestWrongCredentialsAreReportedAtOnce(t *testing.T) {
	s := newScene(t)
	s.gh.Fail(githubtest.Fault{Status: http.StatusUnauthorized, Message: "Bad credentials"})
	s.start().await("the error", func() bool { return strings.Contains(s.server.Log(), "check SCOPEFIT_APP_ID") })
}

func TestFailedWorkIsListedAndRetried(t *testing.T) {
	s := newScene(t).start()
	heal := s.gh.Fail(githubtest.Fault{Operation: createComment, Status: http.StatusForbidden, Message: "Resource not accessible"})
	s.deliver(ask(s.repo))
	s.settle()
	if listed, _ := s.run("deliveries"); !strings.Contains(listed, "acme/app#1") || !strings.Contains(listed, "403 Resource not accessible") {
		t.Errorf("deliveries:\n%s", listed)
	}
	if said, status := s.run("deliveries", "retry", "7"); status != 2 {
		t.Errorf("retrying an unknown ID: status %d: %s", status, said)
	}

	heal()
	if said, status := s.run("deliveries", "retry", "1"); status != 0 {
		t.Fatalf("status %d: %s", status, said)
	}
	s.settle()
	s.wantAnswered(s.repo, 1)
	if listed, _ := s.run("deliveries", "--state", "done"); !strings.Contains(listed, "acme/app#1") {
		t.Errorf("deliveries:\n%s", listed)
	}
}

func TestHealthCheckAndSecondServer(t *testing.T) {
	s := newScene(t).start()
	addr := strings.TrimPrefix(s.server.URL, "http://")
	if said, status := s.run("serve", "--check", "--addr", strings.TrimPrefix(addr, "127.0.0.1")); status != 0 {
		t.Errorf("--check: status %d: %s", status, said)
	}
	if said, status := s.run("serve"); status != 3 || !strings.Contains(said, "another scopefit server") {
		t.Errorf("second server: status %d: %s", status, said)
	}
}
