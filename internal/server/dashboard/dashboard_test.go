package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/server/dashboard"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/store"
)

var _ dashboard.Source = (*store.Store)(nil)

// source holds its lists newest first.
type source struct {
	repositories []store.Repository
	requests     []request.Request
	deliveries   []store.Delivery
	err          error
}

func (s source) Repositories(context.Context) ([]store.Repository, error) { return s.repositories, nil }

func (s source) Requests(_ context.Context, f store.Filter) ([]request.Request, error) {
	return pick(s.requests, f.Rows(), func(r request.Request) bool {
		return f.Matches(store.Delivery{Repository: r.Ref.Repo.FullName(), ReceivedAt: r.AdmittedAt})
	}), s.err
}

func (s source) Deliveries(_ context.Context, f store.Filter) ([]store.Delivery, error) {
	return pick(s.deliveries, f.Rows(), f.Matches), nil
}

func pick[T any](items []T, limit int, keep func(T) bool) []T {
	kept := slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
	return kept[:min(len(kept), limit)]
}

func handler(s source) http.Handler { return dashboard.New(s, slog.New(slog.DiscardHandler)) }

func get(s source, target string) *httptest.ResponseRecorder {
	reply := httptest.NewRecorder()
	handler(s).ServeHTTP(reply, httptest.NewRequest(http.MethodGet, target, nil))
	return reply
}

// shows checks the page's visible text.
func shows(t *testing.T, reply *httptest.ResponseRecorder, want ...string) {
	t.Helper()
	visible := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(reply.Body.String(), " ")
	visible = strings.Join(strings.Fields(html.UnescapeString(visible)), " ")
	for _, phrase := range want {
		absent, negated := strings.CutPrefix(phrase, "!")
		if strings.Contains(visible, absent) == negated {
			t.Errorf("want %q in:\n%s", phrase, visible)
		}
	}
}

func run(repo string, number, allocated, used int, outcome agent.Outcome, cost *float64) request.Request {
	url := "https://github.com/acme/" + repo
	return request.Request{
		Ref:       event.Ref{Repo: event.Repo{Owner: "acme", Name: repo, URL: url}, Number: number},
		Requester: "alice", AdmittedAt: time.Now().Add(-time.Hour), State: request.Finished,
		Limits: agent.Limits{Mode: agent.Implement, MaxTurns: allocated},
		Run:    event.Run{URL: fmt.Sprintf("%s/actions/runs/%d", url, number)},
		Result: &request.Result{Outcome: outcome, Turns: used, CostUSD: cost},
	}
}

func TestFigures(t *testing.T) {
	old := run("api", 6, 50, 10, agent.Success, new(1000.0))
	old.AdmittedAt = time.Now().AddDate(0, 0, -40)
	s := source{
		repositories: []store.Repository{{Name: "acme/api", Coverage: 0.8}, {Name: "acme/web"}},
		requests: []request.Request{
			run("api", 1, 50, 50, agent.Success, new(1.25)),
			run("api", 2, 50, 70, agent.Success, new(2.0)), // extended, so not covered
			run("web", 3, 50, 50, agent.MaxTurns, nil),
			run("web", 4, 50, 20, agent.Success, new(0.5)),
			run("web", 5, 50, 10, agent.APIError, new(0.25)), // says nothing about the cap
			old,
		},
	}
	shows(t, get(s, "/"), "Requests 5", "40 of 50 allocated", "50% target 85%", "2 of 4 finished", "$4.00 $1.00 a run · 1 run of unknown cost", "reached its cap", "!api#6")
	shows(t, get(s, "/?days=90"), "$1,004.00", "api#6")
	shows(t, get(s, "/?repo=ACME/api"), "Requests 2", "50% target 80%", "!acme/web#")
	shows(t, get(s, "/?repo=acme/gone"), "Nothing from acme/gone in the last 30 days")
}

func TestReasonsAndFailedWork(t *testing.T) {
	s := sample()
	s.deliveries[0].ReceivedAt = time.Now().AddDate(0, 0, -60) // failed work does not age out
	shows(t, get(s, "/"), "scopefit deliveries retry 812", "Comment /scopefit run", "the sender has no write access", "The work is on")
}

func TestAnOversizedRequestLeadsWithWhy(t *testing.T) {
	sized := sizing.Size(sizing.Request{Title: "Epic: rewrite the entire backend", Body: strings.Repeat("- [ ] Add a service\n", 30)}, config.Default())
	r := run("api", 1, sized.MaxTurns, 20, agent.Success, nil)
	r.Size.Oversize, r.Size.Reasons = sized.Oversize, append(sized.Reasons, "Expect about $2.")
	summary := regexp.MustCompile(`<summary>.*</summary>`).FindString(get(source{requests: []request.Request{r}}, "/").Body.String())
	if !sized.Oversize || !strings.Contains(summary, "score") {
		t.Errorf("of %q it shows %s", r.Size.Reasons, summary)
	}
}

func TestEmptyStates(t *testing.T) {
	shows(t, get(source{}, "/"), "Waiting for the first event", "scopefit create-app")
	skipped := store.Delivery{Repository: "acme/api", State: store.Skipped, Reason: "nobody asked", ReceivedAt: time.Now()}
	shows(t, get(source{deliveries: []store.Delivery{skipped}}, "/"), "Nobody has asked for a run", "Appears once a run has ended", "nobody asked", "!NaN")
}

func TestOtherPeoplesTextStaysText(t *testing.T) {
	const markup = "\"><script>alert(1)</script>`<img src=x>`"
	r := run("api", 1, 0, math.MaxInt32, agent.Outcome(markup), new(0.0))
	r.Requester, r.URL, r.Run.URL, r.Ref.Repo.Name = markup, "javascript:alert(1)", "javascript:alert(2)", markup
	r.Reason, r.Result.Branch, r.Result.Findings = request.Reason{Cause: markup, Remedy: markup}, markup, []string{markup}
	d := store.Delivery{GUID: markup, Event: markup, Repository: markup, URL: "javascript:alert(3)", Reason: markup, State: store.Skipped, ReceivedAt: time.Now()}
	s := source{[]store.Repository{{Name: markup}}, []request.Request{r}, []store.Delivery{d}, nil}
	for _, target := range []string{"/", "/?repo=%22%3E%3Cscript%3E"} {
		reply := get(s, target)
		if found := regexp.MustCompile(`<script|<img src=x|javascript:|NaN|Inf`).FindString(reply.Body.String()); found != "" || reply.Code != http.StatusOK {
			t.Errorf("%s: status %d, and the page holds %q", target, reply.Code, found)
		}
	}
}

func TestStatuses(t *testing.T) {
	for target, want := range map[string]int{
		"/assets/style.css": 200, "/assets/icon.svg": 200, "/assets/": 404, "/page.html": 404, "/?days=x": 400, "/?days=100000": 400, "/": 503,
	} {
		reply := get(source{err: errors.New("postgres://user:password@host is down")}, target)
		if reply.Code != want || reply.Header().Get("Content-Security-Policy") == "" || strings.Contains(reply.Body.String(), "password") {
			t.Errorf("%s: got %d %q, want %d", target, reply.Code, reply.Body, want)
		}
	}
}

func busy() source {
	return source{requests: slices.Repeat([]request.Request{run("api", 1, 50, 20, agent.Success, new(1.0))}, 6000)}
}

func TestABusyServerStillMakesASmallPage(t *testing.T) {
	reply := get(busy(), "/")
	shows(t, reply, "only the newest 5,000 requests")
	if reply.Body.Len() > 200<<10 {
		t.Errorf("the page has %d bytes", reply.Body.Len())
	}
}

// sample is a month of made-up work, for the browser test and the manual's picture.
func sample() source {
	random := rand.New(rand.NewPCG(7, 1))
	s := source{repositories: []store.Repository{{Name: "acme/api", Coverage: 0.9}, {Name: "acme/mobile", Coverage: 0.9}, {Name: "acme/web", Coverage: 0.9}}}
	for i := range 180 {
		s.requests = append(s.requests, sampleRun(random, i))
	}
	live, held := &s.requests[0], &s.requests[2]
	live.State, live.Result = request.Started, nil
	held.State, held.Result, held.Run = request.Held, nil, event.Run{}
	held.MaxTurns, held.Size.Oversize = 120, true
	held.Reason = request.Reason{Cause: "It looks too big for one run: 14 open tasks in 3 phases.", Remedy: "Comment `/scopefit run` to run it as it is, or `/scopefit split`."}
	s.requests[4].Result.Outcome, s.requests[4].Result.Turns = agent.MaxTurns, s.requests[4].MaxTurns

	for i, d := range []store.Delivery{
		{ID: 812, Event: "issue_comment.created", State: store.Failed, Reason: "GitHub: 403 This installation has been suspended"},
		{Event: "issue_comment.created", State: store.Skipped, Reason: "the sender has no write access"},
		{Event: "issues.opened", State: store.Skipped, Reason: "nobody asked for a run"},
		{Event: "issues.labeled", State: store.Skipped, Reason: "sent by a bot"},
	} {
		ref := s.requests[7+i].Ref
		d.Repository, d.Issue, d.URL, d.ReceivedAt = ref.Repo.FullName(), ref.Number, ref.URL(), time.Now().Add(-time.Duration(9+17*i)*time.Minute)
		s.deliveries = append(s.deliveries, d)
	}
	return s
}

func sampleRun(random *rand.Rand, i int) request.Request {
	kind := []struct {
		mode agent.Mode
		cap  float64
	}{{agent.Implement, 85}, {agent.Implement, 70}, {agent.Implement, 100}, {agent.Review, 42}, {agent.Plan, 52}, {agent.Ask, 22}}[random.IntN(6)]
	allocated := int(kind.cap * (0.85 + 0.3*random.Float64()))
	used, outcome := 1+int(float64(allocated)*0.5*math.Exp(0.5*random.NormFloat64())), agent.Success
	switch {
	case used > allocated*5/4:
		used, outcome = allocated, agent.MaxTurns
	case random.IntN(30) == 0:
		outcome = agent.APIError
	}
	r := run([]string{"api", "web", "mobile"}[random.IntN(3)], 940-3*i-random.IntN(3), allocated, used, outcome, new(float64(used)*(0.02+0.03*random.Float64())))
	r.Requester = []string{"alice", "bob", "carol", "dave"}[random.IntN(4)]
	r.AdmittedAt = time.Now().Add(-time.Duration(3+29*24*60*math.Pow(float64(i)/180, 1.25)) * time.Minute)
	r.Size.Mode, r.Result.Branch = kind.mode, fmt.Sprintf("scopefit/issue-%d", r.Ref.Number)
	r.Size.Reasons = []string{"The mode comes from the request's own words.", fmt.Sprintf("A cap of %d turns covers 90%% of this repository's last %d %s runs.", allocated, 30+random.IntN(40), kind.mode)}
	return r
}

func BenchmarkPage(b *testing.B) {
	h := handler(busy())
	for b.Loop() {
		h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	}
}
