package request_test

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/test/property"
	"github.com/scopefit/scopefit/internal/workflow"
)

// What a person types reaches the agent's command line as they typed it.
func TestLimitsTravelUnchanged(t *testing.T) {
	ctx, cfg := t.Context(), config.Default()
	cfg.Limits.MaxBudgetUSD = 25
	db, err := store.Open(ctx, filepath.Join(t.TempDir(), "scopefit.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	target, err := workflow.Parse("agent.yml", []byte("on: {workflow_dispatch: {inputs: {mode: {}, max_turns: {}, max_budget_usd: {}}}}\njobs: {a: {steps: []}}"))
	if err != nil {
		t.Fatal(err)
	}

	ref := event.Ref{Repo: event.Repo{ID: 1, Owner: "acme", Name: "app"}}
	property.Check(t, func(t *rapid.T) {
		want := agent.Limits{
			Mode:      rapid.SampledFrom(agent.Modes()).Draw(t, "mode"),
			MaxTurns:  rapid.IntRange(1, cfg.Turns.Max).Draw(t, "turns"),
			BudgetUSD: float64(rapid.IntRange(1, int(cfg.Limits.MaxBudgetUSD*100)).Draw(t, "cents")) / 100,
		}
		same := func(place string, got agent.Limits, err error) {
			if got != want || err != nil {
				t.Fatalf("%s: got %+v, %v; want %+v", place, got, err, want)
			}
		}

		body := fmt.Sprintf("/scopefit run mode=%s turns=%d budget=%.2f", want.Mode, want.MaxTurns, want.BudgetUSD)
		ask, _ := request.Find(event.Event{
			Name: event.IssueCommented, Action: "created", Sender: event.User{Login: "maintainer"},
			Comment: &event.Comment{Kind: event.IssueComment, ID: 7, Body: body},
		}, cfg.Trigger)
		same("comment", ask.Given, nil)

		ref.Number++
		r := request.Request{Ref: ref, Key: ask.Key, State: request.Held, Given: ask.Given, Limits: policy.Decide(policy.Work{}, ask.Given, cfg).Limits}
		if _, err := db.Admit(ctx, ref, r.Key, time.Time{}, func([]runs.Run) request.Request { return r }); err != nil {
			t.Fatal(err)
		}
		thread, err := db.Thread(ctx, ref)
		if err != nil {
			t.Fatal(err)
		}
		same("store", thread.Requests[0].Given, nil)

		inputs := request.Inputs(thread.Requests[0], target)
		sent, err := agent.ParseInputs(func(name string) string { return inputs[name] })
		same("dispatch inputs", sent, err)

		args, err := agent.ParseArgs(agent.Args{}.With(sent).String())
		same("flags", args.Limits().Over(agent.Limits{Mode: sent.Mode}), err) // a mode has no flag
	})
}
