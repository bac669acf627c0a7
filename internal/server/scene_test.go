package server_test

import (
	"io"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/bot/status"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// A scene is the built binary, serving a repository of the fake in which alice may write.
type scene struct {
	*testing.T
	gh     *githubtest.Server
	repo   *githubtest.Repo
	env    []string
	server *servertest.Process
}

// newScene starts no server yet.
func newScene(t *testing.T, settings ...string) *scene {
	t.Parallel()
	s := &scene{T: t, gh: githubtest.New(t, githubtest.Options{})}
	s.repo = newRepo(s.gh, "acme/app")
	s.env = append(servertest.Env(s.gh, filepath.Join(t.TempDir(), "scopefit.db")), settings...)
	return s
}

func newRepo(gh *githubtest.Server, name string) *githubtest.Repo {
	repo := gh.Repo(name)
	repo.Grant("alice", "write")
	repo.SetWorkflow("scopefit-claude.yml", githubtest.DispatchWorkflow)
	return repo
}

func startServer(t *testing.T, env []string) *servertest.Process {
	t.Helper()
	server, err := servertest.Start(t.TempDir(), env, testbin.Scopefit(t), "serve")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		server.Kill()
		if log := server.Log(); strings.Contains(log, "DATA RACE") { // With GOFLAGS=-race the binary has the detector too.
			t.Error(log)
		}
	})
	return server
}

func (s *scene) start() *scene {
	s.Helper()
	s.server = startServer(s.T, s.env)
	s.gh.SetWebhook(s.server.URL+"/webhook", servertest.Secret)
	return s
}

func ask(repo *githubtest.Repo) githubtest.Hook {
	return repo.OpenIssue("alice", "Crash on save", "@claude fix the crash in the confidential module")
}

func (s *scene) request(hook githubtest.Hook) *http.Request {
	return hook.Request(s.Context(), s.server.URL+"/webhook", servertest.Secret)
}

// send returns the status and body of the reply.
func (s *scene) send(req *http.Request) (int, string) {
	s.Helper()
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		s.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		s.Fatal(err)
	}
	return resp.StatusCode, string(body)
}

func (s *scene) get(url string) *http.Request {
	req, err := http.NewRequestWithContext(s.Context(), http.MethodGet, url, nil)
	if err != nil {
		s.Fatal(err)
	}
	return req
}

func (s *scene) deliver(hooks ...githubtest.Hook) {
	s.Helper()
	for _, hook := range hooks {
		if status, body := s.send(s.request(hook)); status/100 != 2 {
			s.Errorf("%s got %d: %s", hook.GUID, status, body)
		}
	}
}

func (s *scene) await(what string, condition func() bool) {
	s.Helper()
	if !servertest.Await(condition) {
		s.Fatalf("gave up waiting for %s\n%s", what, s.server.Log())
	}
}

func (s *scene) settle() {
	s.Helper()
	s.await("an empty queue", s.server.Idle)
}

// wantAnswered checks that the issues had one run and one status comment each, and nothing else ran.
func (s *scene) wantAnswered(repo *githubtest.Repo, issues ...int) {
	s.Helper()
	if runs := repo.Runs(); len(runs) != len(issues) {
		s.Errorf("%d runs, want %d\n%s", len(runs), len(issues), s.server.Log())
	}
	for _, number := range issues {
		if comments := statusComments(repo.Issue(number)); len(comments) != 1 {
			s.Errorf("#%d has %d status comments, want 1", number, len(comments))
		}
	}
}

func statusComments(issue githubtest.Issue) (bodies []string) {
	for _, comment := range issue.Comments {
		if strings.HasPrefix(comment.Body, status.Marker) {
			bodies = append(bodies, comment.Body)
		}
	}
	return bodies
}

// run runs another scopefit command in the server's environment.
func (s *scene) run(args ...string) (output string, status int) {
	cmd := exec.CommandContext(s.Context(), testbin.Scopefit(s.T), args...)
	cmd.Env = s.env
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// rideOut checks that a server refuses work while its store fails, and recovers by itself.
func (s *scene) rideOut(fail, mend func()) {
	s.Helper()
	status := func(url string) int {
		status, _ := s.send(s.get(url))
		return status
	}
	before, during := ask(s.repo), ask(s.repo)
	s.deliver(before)
	s.settle()

	fail()
	if got, body := s.send(s.request(during)); got != http.StatusServiceUnavailable {
		s.Errorf("a webhook got %d (%s), want 503", got, body)
	}
	if ready, alive := status(s.server.URL+"/readyz"), status(s.server.URL+"/healthz"); ready != http.StatusServiceUnavailable || alive != http.StatusOK {
		s.Errorf("/readyz is %d and /healthz %d, want 503 and 200", ready, alive)
	}
	if refused := s.server.Metric(`scopefit_deliveries_total{outcome="store_failed"}`); refused != 1 {
		s.Errorf("the metrics count %v refusals, want 1", refused)
	}

	mend()
	s.await("readiness", func() bool { return status(s.server.URL+"/readyz") == http.StatusOK })
	s.await("the redelivery", func() bool { return s.gh.Deliver(during) == http.StatusAccepted })
	s.settle()
	s.wantAnswered(s.repo, before.Number, during.Number)
}
