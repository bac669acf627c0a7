package dashboard_test

import (
	"context"
	"errors"
	"fmt"
	"html"
	"log/slog"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/server/dashboard"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/text"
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
		return f.Matches(store.Delivery{Repository: r.Ref.Repo.FullName(), Issue: r.Ref.Number, ReceivedAt: r.AdmittedAt})
	}), s.err
}

func (s source) FailedStarts(ctx context.Context, f store.Filter) ([]request.Request, error) {
	requests, err := s.Requests(ctx, f)
	return pick(requests, f.Rows(), request.Request.FailedToStart), err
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

func shows(t *testing.T, reply *httptest.ResponseRecorder, want ...string) {
	t.Helper()
	says(t, reply.Body.String(), want...)
}

// says checks the visible text of some HTML. A phrase after "!" must be absent.
func says(t *testing.T, page string, want ...string) {
	t.Helper()
	visible := regexp.MustCompile(`<[^>]*>`).ReplaceAllString(page, " ")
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
	shows(t, get(s, "/?repo=acme/gone"), "No repository named acme/gone")
	shows(t, get(s, "/?repo=acme/api&issue=3"), "Nothing on issue 3 from acme/api in the last 30 days")
}

func TestAFailedDeliveryDoesNotAgeOut(t *testing.T) {
	old := store.Delivery{ID: 812, State: store.Failed, Reason: "GitHub: 403", ReceivedAt: time.Now().AddDate(0, 0, -60)}
	shows(t, get(source{deliveries: []store.Delivery{old}}, "/"), "Failed work", "scopefit deliveries retry 812", "!These are the newest")
	shows(t, get(source{deliveries: slices.Repeat([]store.Delivery{old}, 13)}, "/"), "These are the newest")
}

func TestAWrongAddressGetsAPageThatSaysSo(t *testing.T) {
	s := source{repositories: []store.Repository{{Name: "acme/api"}}}
	for target, want := range map[string]string{
		"/?days=x":                     `the period is "x", but days must be 7, 30 or 90`,
		"/?days=100000":                `the period is "100000"`,
		"/?issue=-4":                   `the issue is "-4", but issue must be a number`,
		"/?issue=99999999999999999999": "issue must be a number",
		"/?outcome=late":               `the outcome is "late", but outcome must be one of running, done`,
		"/?page=0":                     "page must be a number from 1",
	} {
		reply := get(s, target)
		if shows(t, reply, want, "All repositories acme/api"); reply.Code != http.StatusBadRequest {
			t.Errorf("%s: status %d", target, reply.Code)
		}
	}
}

func TestAdviceOnCaps(t *testing.T) {
	within, sized := run("api", 1, 50, 20, agent.Success, nil), run("api", 2, 50, 50, agent.MaxTurns, nil)
	chosen := sized
	chosen.ID = request.NewID(chosen.Ref, "opened", true)
	for _, c := range []struct {
		within, missed int
		miss           request.Request
		want           []string
	}{
		{52, 9, sized, []string{"Caps for implement runs look too low 9 of 61 runs", "turns.start.implement", "!max_turns"}},
		{52, 9, chosen, []string{"look too low", "set the cap of 9 of them", "max_turns", "!turns.start"}},
		{54, 7, sized, []string{"89%", "!too low"}}, // short, as by chance
		{0, 2, sized, []string{"!too low"}},
	} {
		requests := append(slices.Repeat([]request.Request{within}, c.within), slices.Repeat([]request.Request{c.miss}, c.missed)...)
		shows(t, get(source{requests: requests}, "/"), c.want...)
	}
}

func TestWhyEndsInTheCapThatTheRunGot(t *testing.T) {
	long := run("api", 1, 57, 20, agent.Success, nil)
	long.Size.Reasons = []string{"The mode.", "A cap of 50 covers " + strings.Repeat("véry ", 200) + "many runs; its size makes it 57."}
	ruled, given := long, long
	ruled.ID, given.Given.MaxTurns = request.NewID(ruled.Ref, "opened", true), 57
	for want, r := range map[string]request.Request{"its size makes it 57.": long, "A rule set the cap of 57 turns.": ruled, "its own cap of 57 turns.": given} {
		summary := regexp.MustCompile(`<summary>.*</summary>`).FindString(get(source{requests: []request.Request{r}}, "/").Body.String())
		if !strings.HasSuffix(summary, want+"</summary>") || len(summary) > 700 {
			t.Errorf("want a short text that ends in %q, got %s", want, summary)
		}
	}
}

func TestSpendRowsAddUpToTheTotal(t *testing.T) {
	var s source
	for i := 1; i <= 8; i++ {
		s.requests = append(s.requests, run(fmt.Sprint("app", i), i, 50, 20, agent.Success, new(float64(i))))
	}
	s.requests[7].State, s.requests[7].Result, s.requests[7].Earlier = request.Started, nil, []request.Result{*s.requests[7].Result} // being re-run
	shows(t, get(s, "/"), "Cost $36.00", "Cost by workflow acme/app8 / unknown 1 run $8.00", "$4.00 3 others 3 runs $6.00", "Cost by model unknown 8 runs $36.00")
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
	r.Dispatch.Workflow, r.Result.Model, r.Arm = markup, markup, agent.Tried
	r.Reason, r.Result.Branch, r.Result.Findings = text.Problem{Cause: markup, Remedy: markup}, markup, []string{markup}
	d := store.Delivery{GUID: markup, Event: markup, Sender: markup, Repository: markup, URL: "javascript:alert(3)", Reason: markup, State: store.Skipped, ReceivedAt: time.Now()}
	s := source{[]store.Repository{{Name: markup}}, []request.Request{r}, []store.Delivery{d}, nil}
	for _, target := range []string{"/", "/?repo=%22%3E%3Cscript%3E", "/?issue=%22%3E%3Cscript%3E"} {
		reply := get(s, target)
		if found := regexp.MustCompile(`<script|<img src=x|javascript:|NaN|Inf`).FindString(reply.Body.String()); found != "" || reply.Code >= http.StatusInternalServerError {
			t.Errorf("%s: status %d, and the page holds %q", target, reply.Code, found)
		}
	}
}

func TestStatuses(t *testing.T) {
	for target, want := range map[string]int{
		"/assets/style.css": 200, "/assets/icon.svg": 200, "/assets/": 404, "/page.html": 404, "/": 503,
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

func BenchmarkPage(b *testing.B) {
	h := handler(busy())
	for b.Loop() {
		h.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil))
	}
}
