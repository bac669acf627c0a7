package request

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
)

func TestAnOptionInItsPlaceIsObeyed(t *testing.T) {
	turns, budget := agent.Limits{MaxTurns: 20}, agent.Limits{BudgetUSD: 5}
	for typed, want := range map[string]agent.Limits{
		"--max-turns 20": turns, "--max-turns=20": turns, "—max-turns 20": turns, "max_turns=20": turns, "turns: 20": turns,
		"turns = 20": turns, "20 turns": turns, "turns＝２０": turns, "max 20 turns, fix it": turns, "Max turns: 20 fix it": turns,
		"`budget=5`": budget, "\nbudget=5": budget, "\n\n- **budget=5**": budget, "budget＝5": budget, "\n```\nbudget=5\n```": budget,
		"--max-budget-usd 5": budget, "fix it (budget=5)": budget, "请修复budget=5": budget, "fix it [budget=5]": budget,
		"fix it _budget=5_": budget, "修复（budget=5）": budget, "Budget: 5 fix it": budget, "budget:5 fix it": budget,
		"fix it\nBudget: 5\nand add a test": budget, "fix it\n\n**Budget:** $5": budget,
		"fix it\n\nBudget: 5 USD":                budget,
		"turns=20 keep up to 3 turns of history": turns,
		"fix it\nMode: plan":                     {Mode: agent.Plan},
		"fix it model=opus turns=20":             {Model: "opus", MaxTurns: 20},
		"model=Sonnet --effort high":             {Model: "Sonnet", Effort: "high"},
	} {
		for _, opening := range []string{"/scopefit run ", "@claude "} {
			if ask, _ := askIn(opening + typed); ask.Command != (Command{Verb: VerbRun, Given: want}) {
				t.Errorf("%q gives %+v, want %+v", opening+typed, ask.Command, want)
			}
		}
	}
}

func TestWordsThatMayBeALimitAreAskedBack(t *testing.T) {
	for option, tasks := range map[string][]string{
		"turns=20": {
			"make the chat keep up to 20 turns of history", "fix it, max 20 turns", "fix it with `--max-turns 20` please",
			"fix it (max-turns: 20)", "fix it (no more than 20 turns)", "fix it and stop after twenty turns", "fix it, turn limit of 20",
			"fix it with turns=20 and add a test", "20 turns of history are lost, fix it", "fix it. Cap the turns at 20.",
		},
		"budget=5": {
			"let a guest spend at most $5", "fix it on a budget of $5.", "fix it with a $5 budget", "fix it. Don’t spend more than $5",
			"fix it but keep it under five dollars", "fix it, $5 tops", "fix it, your budget is 5", "修复，budget=5，谢谢",
			"fix it without going over 5 USD", "fix it. Budget: 5", "arréglalo, máximo $5", "fix the tests for less than $5",
			"fix it; if it takes more than $5, stop", "fix it for $5", "fix it and keep costs under $5", "fix it, max_budget_usd: 5",
		},
		"turns=20 budget=5": {"fix it within 20 turns and $5"},
		"model=opus":        {"fix it with --model opus and add a test"},
		"mode=plan":         {"add a cache (mode=plan) to the loader", "add a cache mode=plan please"},
		"budget=0.50":       {"fix it, under 50 cents"},
	} {
		for _, task := range tasks {
			body := "@claude " + task
			ask, _ := askIn(body)
			if ask.Given != (agent.Limits{}) || !strings.Contains(ask.Doubt.Remedy, "`/scopefit run "+option+"`") {
				t.Errorf("%q gives %+v, want a question about %s", body, ask.Command, option)
				continue
			}
			held := Decide(New(event.Event{}, ask, Thread{}, time.Time{}), Facts{Ask: ask, Config: config.Default()})
			for _, command := range []string{"/scopefit run", "/scopefit run " + option} {
				answer, _ := askIn(command)
				r := New(event.Event{}, answer, Thread{Requests: []Request{held}}, time.Time{})
				if held.State != Held || r.Ask != body || r.Given != answer.Given || !answer.Doubt.IsZero() {
					t.Errorf("%q after %q runs %q with %+v", command, body, r.Ask, r.Given)
				}
			}
		}
	}
}

func TestAFigureInTheTaskIsNoLimit(t *testing.T) {
	for _, task := range []string{
		"fix this: the page breaks when mode=review is in the URL", "fix this\nmode=review in the URL breaks the page",
		"ship free for orders of up to $5, or if they spend $5 or more", "list up to 20 games", "change the price to $5",
		"set mode=dark and model=User; it turns 3 pages", "fix it\n> budget=5", "fix it\n```\nrun --max-turns 20\n```",
		"cap the plan at $9 per month", "find a pump under $400", "quote $1 in the script", "raise the error budget to 5%",
		"fix it\nModel: X200", "make the query use model=User",
	} {
		if ask, _ := askIn("@claude " + task); ask.Command != (Command{Verb: VerbRun}) {
			t.Errorf("%q gives %+v", task, ask.Command)
		}
	}
}

func TestLimitsInANewIssue(t *testing.T) {
	find := func(body string) Ask {
		issue := event.Issue{Title: "Crash", Body: body}
		ask, _ := Find(event.Event{Name: event.Issues, Action: "opened", Sender: event.User{Login: "ada"}, Issue: issue}, config.Default().Trigger)
		return ask
	}
	if ask := find("@claude fix it\n\nmodel=resnet\n\nBudget: 5"); ask.Given != (agent.Limits{BudgetUSD: 5}) || !ask.Doubt.IsZero() {
		t.Errorf("a budget on its own line gives %+v", ask.Command)
	}
	if ask := find("@claude fix it\n\nDo not spend more than $5."); ask.Given != (agent.Limits{}) || ask.Doubt.IsZero() {
		t.Errorf("a budget in a sentence gives %+v", ask.Command)
	}
}
