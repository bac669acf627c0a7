// Package githubtest is a stateful fake GitHub on a loopback port, for tests and load runs.
//
// A test plays the people. Each thing they do changes the fake's state and returns the webhook that
// GitHub would send; the code under test answers through the REST API; the test then reads the state:
//
//	gh := githubtest.New(t, githubtest.Options{})
//	repo := gh.Repo("acme/app")
//	repo.Grant("alice", "write")
//	hook := repo.OpenIssue("alice", "Crash on save", "@claude fix this")
//	handle(repo.Client(), hook.Event())
//	comments, runs := repo.Issue(hook.Number).Comments, repo.Runs()
//
// Every request is checked against GitHub's OpenAPI description and against the permissions of its token.
// That description has no GraphQL and no page that takes an App's manifest, so those are served unchecked.
// Replies hold only the fields that scopefit reads. Webhooks are real payloads with those fields replaced.
//
// Methods that set up state panic when given an issue or run that does not exist: that is a bug in the test.
package githubtest

import (
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/github"
)

// Options choose what kind of GitHub to be. The zero value is a prompt github.com.
type Options struct {
	// GHES acts as Enterprise Server 3.19: the API is below /api/v3, a dispatch takes ten inputs and
	// returns no run, and there are no sub-issues or dependencies.
	GHES bool
	// NoDependencies has sub-issues, but no "blocked by" links.
	NoDependencies bool
	// RunDelay is how long a new run stays out of lists, by [Server.Now].
	RunDelay time.Duration
	// PageSize caps pages below what the client asks for, so that a short list has several.
	PageSize int
	// TreeLimit is the number of entries after which a tree is truncated. Default 100,000.
	TreeLimit int
	// Unchecked skips the check against GitHub's description, so that a load run's processor goes to the server.
	Unchecked bool
	// Quota, unless zero, is how many counted calls an installation or a token has in each QuotaPeriod.
	Quota       int
	QuotaPeriod time.Duration
	// Seed decides which requests a [Fault] with a Rate strikes.
	Seed uint64
}

// Server is the fake. All its methods, and those of its repositories, are safe for concurrent use.
type Server struct {
	// URL is the base of the API.
	URL string

	options Options
	http    *httptest.Server
	pending sync.WaitGroup // redeliveries under way

	mu            sync.Mutex
	skew          time.Duration
	lastID        int64
	repos         map[string]*Repo
	tokens        map[string]credential
	installations []*installation
	slug          string // of the App
	grants        github.Grants
	manifests     map[string]object // by code
	webhook       struct{ url, secret string }
	deliveries    []delivery
	faults        []*Fault
	random        *rand.Rand
	calls         []Call
	allowances    map[string]*allowance
	onCall        func(Call)
	violations    []string
	logHost       *httptest.Server // started with the first log
}

// New starts a fake that stops with the test, and fails the test if any request broke GitHub's description.
func New(t testing.TB, options Options) *Server {
	t.Helper()
	s := Start(options)
	t.Cleanup(func() {
		s.Close()
		for _, violation := range s.Violations() {
			t.Errorf("the fake GitHub got a malformed request: %s", violation)
		}
	})
	return s
}

// Start starts a fake outside a test. The caller must [Server.Close] it.
func Start(options Options) *Server {
	s := &Server{
		options:    options,
		lastID:     1000, // so that no id passes for an issue's number
		repos:      map[string]*Repo{},
		tokens:     map[string]credential{},
		manifests:  map[string]object{},
		allowances: map[string]*allowance{},
		slug:       AppSlug,
		grants:     github.NeededGrants(),
		random:     rand.New(rand.NewPCG(options.Seed, 0)), // it must repeat
	}
	operations() // load the description now, not in the midst of somebody's timed request
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL
	if options.GHES {
		s.URL += ghesPrefix
	}
	return s
}

// Close stops the fake.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
	s.pending.Wait()
	s.closeLogHost()
}

// lock is used as "defer s.lock()()".
func (s *Server) lock() (unlock func()) {
	s.mu.Lock()
	return s.mu.Unlock
}

// Now is the fake's time: the real one, plus every [Server.Advance].
func (s *Server) Now() time.Time {
	defer s.lock()()
	return s.now()
}

// Advance moves the fake's clock. A negative duration makes what follows look old.
func (s *Server) Advance(d time.Duration) {
	defer s.lock()()
	s.skew += d
}

func (s *Server) now() time.Time { return time.Now().Add(s.skew).UTC() }

// stamp is the time as GitHub records it, in whole seconds.
func (s *Server) stamp() time.Time { return s.now().Truncate(time.Second) }

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// A Call is one request that the fake has received.
type Call struct {
	Operation    string // its id in GitHub's description, such as "issues/create-comment"
	Method, Path string
	Status       int  // of the reply
	Changed      bool // it was a write to a repository, and was carried out even if its reply was lost
	Counted      bool // against the quota
}

// Calls lists the requests so far.
func (s *Server) Calls() []Call {
	defer s.lock()()
	return slices.Clone(s.calls)
}

// Writes lists the operations that have changed a repository, in order.
func (s *Server) Writes() []string {
	var writes []string
	for _, call := range s.Calls() {
		if call.Changed {
			writes = append(writes, call.Operation)
		}
	}
	return writes
}

// OnCall has f told of each request after it has taken effect and before its reply is sent. That is the
// moment at which to play a rival writer, stall the reply or kill the caller; f may use the fake.
func (s *Server) OnCall(f func(Call)) {
	defer s.lock()()
	s.onCall = f
}

// Violations lists the requests that broke GitHub's description, or that the fake does not know.
func (s *Server) Violations() []string {
	defer s.lock()()
	return slices.Clone(s.violations)
}
