package dashboard_test

import (
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/text"
)

// A site is the built server, with four weeks of made-up requests in its database.
type site struct {
	*testing.T
	*servertest.Process
	gh   *githubtest.Server
	repo *githubtest.Repo // acme/shop, which has no history
	env  []string
}

func startSite(t *testing.T, database string) *site {
	s := &site{T: t, gh: githubtest.New(t, githubtest.Options{})}
	s.repo, s.env = s.gh.Repo("acme/shop"), servertest.Env(s.gh, database)
	s.repo.Grant("alice", "write")
	s.repo.SetWorkflow("scopefit-claude.yml", githubtest.DispatchWorkflow)

	db, err := store.Open(t.Context(), database, slog.New(slog.DiscardHandler))
	s.check(err)
	for _, r := range pastRequests() {
		_, err := db.Admit(t.Context(), r.Ref, r.Key, r.AdmittedAt, func([]runs.Run) request.Request { return r })
		s.check(err)
		s.check(db.SaveRepository(t.Context(), store.Repository{Name: r.Ref.Repo.FullName(), Coverage: 0.9}))
	}
	s.check(db.Close())

	s.Process, err = servertest.Start(t.TempDir(), s.env, testbin.Scopefit(t), "serve")
	s.check(err)
	t.Cleanup(s.Kill)
	s.gh.SetWebhook(s.URL+"/webhook", servertest.Secret)
	return s
}

func (s *site) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) deliver(hooks ...githubtest.Hook) {
	s.Helper()
	for _, hook := range hooks {
		if status := s.gh.Deliver(hook); status/100 != 2 {
			s.Fatalf("a webhook got %d", status)
		}
	}
	if !servertest.Await(s.Idle) {
		s.Fatalf("the queue never emptied\n%s", s.Log())
	}
}

// record writes an attempt at the latest run to the ledger, as its workflow would, and returns the run's end.
func (s *site) record(attempt int, outcome agent.Outcome, cost float64) githubtest.Hook {
	run := s.repo.Runs()[len(s.repo.Runs())-1]
	s.check(ledger.Append(s.Context(), s.repo.ClientWith(s.gh.ActionsToken("contents:write")), config.Default(), runs.Run{
		ID: fmt.Sprint(run.ID, "-", attempt), At: s.gh.Now(), RequestID: run.Inputs["request_id"], RunID: run.ID, RunAttempt: attempt,
		Mode: agent.Implement, Model: usualModel, Outcome: outcome, Turns: 31, CostUSD: &cost,
	}))
	return s.repo.CompleteRun(run.ID, "success")
}

// today takes acme/shop through a re-run on #1, a stranger's ask that forty comments follow, and a failed dispatch on #2.
func (s *site) today() *site {
	s.deliver(s.repo.OpenIssue("alice", "Crash on save", "@claude fix the crash"))
	s.deliver(s.record(1, agent.APIError, 1.25))
	s.deliver(s.repo.Rerun(s.repo.Runs()[0].ID))
	s.deliver(s.record(2, agent.Success, 2))

	s.deliver(s.repo.Comment(1, "mallory", "@claude rewrite it all"))
	var chatter []githubtest.Hook
	for range 40 {
		chatter = append(chatter, s.repo.Comment(1, "bob", "Same here."))
	}
	s.deliver(chatter...)

	defer s.gh.Fail(githubtest.Fault{Path: "/dispatches", Status: http.StatusForbidden, Message: "Resource not accessible by integration"})()
	s.deliver(s.repo.OpenIssue("alice", "Slow export", "@claude make it faster"))
	return s
}

// planAndDoubt adds a plan on #3, which has started the first of its two sub-issues, and a doubtful mention on #6.
func (s *site) planAndDoubt() *site {
	s.repo.OpenIssue("alice", "Support several currencies", "In two steps.")
	s.repo.OpenIssue("alice", "Store the currency", "Add a column.")
	s.repo.OpenIssue("alice", "Convert at checkout", "Use the day's rate.")
	s.repo.SetSubIssues(3, 4, 5)
	s.deliver(s.repo.Comment(3, "alice", "/scopefit run all"))

	s.repo.OpenIssue("alice", "Typo in the footer", "It says 2019.")
	s.deliver(s.repo.Comment(6, "alice", "@claude hmm"))
	return s
}

const (
	pastCount              = 180
	usualModel, triedModel = "claude-opus-4-5", "claude-sonnet-4-5"
)

// pastRequests come oldest first. Caps for plans are too low, and acme/api tries a second model.
func pastRequests() (all []request.Request) {
	random := rand.New(rand.NewPCG(7, 1))
	for i := range pastCount {
		all = append(all, pastRun(random, i))
	}
	held := &all[pastCount-2]
	held.State, held.Result, held.Run.URL, held.Size.Oversize = request.Held, nil, "", true
	held.Reason = text.Problem{Cause: "It looks too big for one run.", Remedy: "Comment `/scopefit run` to run it anyway, or `/scopefit split` to cut it up."}
	return all
}

func pastRun(random *rand.Rand, i int) request.Request {
	kind := []struct {
		mode       agent.Mode
		cap, needs float64
	}{{agent.Implement, 85, 40}, {agent.Implement, 70, 33}, {agent.Implement, 100, 45}, {agent.Review, 42, 18}, {agent.Plan, 45, 36}, {agent.Ask, 22, 9}}[random.IntN(6)]
	allocated := int(kind.cap * (0.85 + 0.3*random.Float64()))
	used, outcome := 1+int(kind.needs*math.Exp(0.5*random.NormFloat64())), agent.Success
	switch {
	case used > allocated*5/4:
		used, outcome = allocated, agent.MaxTurns
	case random.IntN(30) == 0:
		outcome = agent.APIError
	}
	repo := random.IntN(3)
	r := run([]string{"api", "web", "mobile"}[repo], 400+3*i, allocated, used, outcome, new(float64(used*(2+random.IntN(4)))/100))
	r.Ref.Repo.ID, r.Key, r.Requester = int64(1e6+repo), request.KeyOpened, []string{"alice", "bob", "carol", "dave"}[random.IntN(4)]
	r.AdmittedAt = time.Now().Add(-time.Duration(50+28*24*60*math.Pow(1-float64(i+1)/pastCount, 1.25)) * time.Minute)
	r.Mode, r.Dispatch.Workflow, r.Result.Branch = kind.mode, "scopefit-claude.yml", fmt.Sprint("scopefit/issue-", r.Ref.Number)
	if r.Result.Model = usualModel; repo == 0 && kind.mode == agent.Implement {
		if r.Arm = agent.Usual; i%2 == 0 {
			r.Arm, r.Result.Model, r.Result.CostUSD = agent.Tried, triedModel, new(math.Round(*r.Result.CostUSD*60)/100)
		}
	}
	if used > allocated {
		r.Result.MaxTurns = allocated * 3 / 2
	}
	r.Size = request.Size{Mode: kind.mode, MaxTurns: allocated, Reasons: []string{
		"The mode comes from the request's own words.",
		fmt.Sprintf("A cap of %.0f turns covers 90%% of this repository's last %d %s runs; this request's complexity and size make it %d.", kind.cap, 30+i/4, kind.mode, allocated),
	}}
	return r
}
