package dashboard_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/text"
)

var shop = []store.Repository{{Name: "acme/shop"}}

func TestARefusalComesFirstAndOnceWithItsRemedy(t *testing.T) {
	for reason, remedy := range map[string]string{
		bot.NoWriteAccess: "Somebody with write access can ask",
		bot.NotSetUp:      "scopefit init --dispatch",
	} {
		refusal := store.Delivery{Repository: "acme/shop", Issue: 77, State: store.Skipped, Reason: reason, ReceivedAt: time.Now()}
		s := source{repositories: shop, deliveries: []store.Delivery{refusal}}
		shows(t, get(s, "/?issue=77"), remedy, "!Nobody has asked", "!Nothing on", "!started nothing")

		s.requests = []request.Request{run("shop", 77, 50, 20, agent.Success, nil)}
		page := get(s, "/?issue=77").Body.String()
		if strings.Count(page, reason) != 1 || strings.Index(page, reason) > strings.Index(page, `class="totals"`) {
			t.Errorf("want %q once, above the totals:\n%s", reason, page)
		}
	}
}

func TestAnIssueWithNoEventsGetsNoStepsToSetUp(t *testing.T) {
	for _, s := range []source{{repositories: shop}, {}} {
		shows(t, get(s, "/?issue=77"), "Nothing on issue 77", "!create-app", "!scopefit init")
	}
}

func TestAnIssueIsFoundAsTypedOrPasted(t *testing.T) {
	s := source{repositories: shop, requests: []request.Request{run("shop", 77, 50, 20, agent.Success, nil)}}
	for _, typed := range []string{
		"acme/shop#77", "acme/shop #77", " Acme/Shop # 77 ", "acme/shop 77", "acme/shop\u00a0#77",
		"https://github.com/acme/shop/issues/77", "github.com/acme/shop/issues/77/",
		"https://github.com/acme/shop/issues/77#issuecomment-5", "https://git.example.com/acme/shop/pull/77/files?w=1",
	} {
		shows(t, get(s, "/?repo=acme/other&issue="+url.QueryEscape(typed)), "acme/shop, issue 77, last 30 days Requests 1 ")
	}
	for _, typed := range []string{"7 7", "acme/shop", "#", "https://github.com/acme/shop/actions/runs/77"} {
		shows(t, get(s, "/?issue="+url.QueryEscape(typed)), "or the issue's address")
	}
}

func TestShowKeepsTheOutcomeAndDropsTheFragment(t *testing.T) {
	const kept = `<input type="hidden" name="outcome" value="capped">`
	for target, want := range map[string]bool{"/?outcome=capped": true, "/?outcome=capped&issue=x": true, "/": false} {
		page := get(source{}, target).Body.String()
		if strings.Contains(page, kept) != want || !strings.Contains(page, `<form action="./"`) {
			t.Errorf("%s has the wrong form:\n%s", target, page)
		}
	}
	if strings.Contains(get(source{}, "/?outcome=late").Body.String(), `name="outcome"`) {
		t.Error("Show would send the wrong outcome again")
	}
}

func TestAdviceLinksOnlyToRunsThatThereAre(t *testing.T) {
	capped := slices.Repeat([]request.Request{run("shop", 1, 50, 50, agent.MaxTurns, nil)}, 3)
	extended := slices.Repeat([]request.Request{run("shop", 2, 50, 60, agent.Success, nil)}, 3)
	shows(t, get(source{requests: capped}, "/"), "See the capped runs.")
	shows(t, get(source{requests: extended}, "/"), "See the extended runs.")
	shows(t, get(source{requests: slices.Concat(capped, extended)}, "/"), "See the capped and the extended runs.")
}

func TestADaysCostIsText(t *testing.T) {
	r := run("shop", 1, 50, 20, agent.Success, new(1.25))
	shows(t, get(source{requests: []request.Request{r}}, "/"),
		"List each day's cost "+r.AdmittedAt.UTC().Format("Jan 2")+": $1.25 for 1 run")

	unpriced := r
	unpriced.Result = &request.Result{Outcome: agent.Success}
	unrecorded := r
	unrecorded.Result = nil
	shows(t, get(source{requests: []request.Request{r, unpriced, unrecorded}}, "/"), "$1.25+ for 3 runs, 2 of unknown cost")
	shows(t, get(source{requests: []request.Request{unrecorded}}, "/"), "Cost by day Appears once")
}

func withoutRun(number int, state request.State) request.Request {
	return request.Request{Ref: run("shop", number, 0, 0, "", nil).Ref, AdmittedAt: time.Now(), State: state}
}

func TestAskedBackIsToldApartFromHeld(t *testing.T) {
	doubted := withoutRun(1, request.Held)
	doubted.AskedBack = true
	doubted.Reason = text.Problem{Cause: "Is this a request?", Remedy: "Comment `/scopefit run` if so."}
	confirmed := doubted.With(request.Released, text.Problem{})
	s := source{requests: []request.Request{doubted, confirmed, withoutRun(2, request.Held)}}
	shows(t, get(s, "/?outcome=asked+back"), "1 held · 1 asked back", "asked back Is this a request?", "1 to 1 of 1", "!shop#2")
	shows(t, get(s, "/?outcome=held"), "shop#2", "!shop#1")
}

func TestPlans(t *testing.T) {
	planned := func(number int, state request.State) request.Request {
		r := withoutRun(number, state)
		r.Given.BudgetUSD = 20
		r.Plan = &request.Plan{Steps: []request.Step{
			{Issue: "#21", Title: "A secret", Stage: request.StepDone, Pull: 30, CostUSD: 3.1},
			{Issue: "#22", Stage: request.StepPaused, Reason: text.Problem{Cause: "It reached its cap.", Remedy: "Raise it."}},
			{Issue: "#23", Stage: request.StepDropped},
		}}
		return r
	}
	s := source{requests: []request.Request{planned(1, request.RunningAll), planned(1, request.Released)}}
	shows(t, get(s, "/"), "1 running", "run all replaced", "!not started", "!A secret", "!not done",
		"acme/shop#1 Running the sub-issues. 1 of 2 sub-issues done. Total cost: $3.10, of a budget of $20.00.",
		"#21 done #30 $3.10 #22 paused It reached its cap. Raise it.", "#23 not planned")
	shows(t, get(source{requests: []request.Request{planned(1, request.Failed)}}, "/"), "Ended.", "#22 not done", "!Raise it")

	for number := 2; number < 12; number++ { // newer plans that have ended do not hide one that is under way
		s.requests = slices.Insert(s.requests, 0, planned(number, request.RanAll))
	}
	shows(t, get(s, "/"), "acme/shop#1 Running the sub-issues.", "acme/shop#11 Finished.", "more than these 6")
}
