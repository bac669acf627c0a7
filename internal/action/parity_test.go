package action_test

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/replay"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

func TestEveryDoorGivesTheSameNumbers(t *testing.T) {
	binary := testbin.Scopefit(t)
	history := strings.Repeat(`{"mode":"implement","turns":31,"outcome":"success","max_turns":90}`+"\n", 40)
	for name, c := range map[string]struct{ config, ledger string }{
		"calibrated": {config: "profile: calibrated"},
		"classic":    {config: "profile: classic"},
		"learned":    {config: "turns: {coverage: 0.8}", ledger: history},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.config)
			w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
			w.Commit("scopefit/ledger", githubtest.Files{"imported.jsonl": c.ledger})
			dir := t.TempDir()
			w.write(filepath.Join(dir, "config.yml"), c.config)
			w.write(filepath.Join(dir, "ledger.jsonl"), c.ledger)

			w.serve(binary)

			for _, issue := range [][2]string{
				{"Fix the typo in README.md", "@claude please"},
				{"Crash on save", "@claude first debug the issue in store/save.go, then create a PR."},
				{"How does the cache expire?", "@claude can you explain how entries are evicted?"},
				{epicTitle, epicBody + "\n@claude go ahead"},
			} {
				hook := w.OpenIssue("alice", issue[0], issue[1])
				before := len(w.Runs())
				w.gh.Deliver(hook)
				if !servertest.Await(func() bool { return len(w.Runs()) > before }) {
					t.Fatalf("%s: the server dispatched nothing", issue[0])
				}
				numbers := func(v vars) string { return v["mode"] + " " + v["max_turns"] + " " + v["oversize"] }
				fromServer, fromAction := numbers(w.Runs()[before].Inputs), numbers(w.size(hook).gives(starts).outputs)

				size := exec.Command(binary, "size", "--json", "--github-tools", "--title", issue[0], "--body", issue[1], "--config", "config.yml", "--ledger", "ledger.jsonl")
				size.Dir = dir
				out, err := size.Output()
				w.must(err)
				var result struct {
					Mode     string
					MaxTurns int `json:"max_turns"`
					Oversize bool
				}
				w.must(json.Unmarshal(out, &result))
				if fromCommand := fmt.Sprintf("%s %d %t", result.Mode, result.MaxTurns, result.Oversize); fromServer != fromAction || fromServer != fromCommand {
					t.Errorf("%s: server %s, Action %s, command line %s", issue[0], fromServer, fromAction, fromCommand)
				}
			}
		})
	}
}

// serve starts the binary as the repository's server.
func (w *world) serve(binary string) *servertest.Process {
	dir := w.t.TempDir()
	server, err := servertest.Start(dir, servertest.Env(w.gh, filepath.Join(dir, "scopefit.db")), binary, "serve")
	w.must(err)
	w.t.Cleanup(server.Kill)
	w.gh.SetWebhook(server.URL+"/webhook", servertest.Secret)
	return server
}

// A turn is one thing that happens in a story: alice comments, or else the
// latest run fails, or else the config changes.
type turn struct {
	issue    int
	says     string
	starts   string // the run's "mode turns budget", with * for a sized cap; empty if none starts
	fails    bool
	unheard  bool // no webhook tells of that failure
	settings string
}

func TestEveryDoorHoldsReleasesAndRepeatsAlike(t *testing.T) {
	const (
		tight = "limits: {max_budget_usd: 25, daily_budget_usd: 30}"
		loose = "limits: {max_budget_usd: 25, daily_budget_usd: 300}"
		flat  = 5 // an oversized issue with nothing to cut along
	)
	fails := turn{fails: true}
	stories := map[string][]turn{
		"released": {
			{settings: tight},
			{issue: 1, says: "@claude fix this", starts: "implement * 25"},
			{issue: 2, says: "/scopefit run turns=20 budget=8"},
			{issue: 2, says: "/scopefit run"},
			{settings: loose},
			{issue: 2, says: "/scopefit run", starts: "implement 20 8"},
		},
		"released with another budget": {
			{settings: tight},
			{issue: 1, says: "@claude fix this", starts: "implement * 25"},
			{issue: 2, says: "/scopefit run turns=20 budget=8 mode=plan Mind the cache."},
			{issue: 2, says: "/scopefit run budget=4 And the index.", starts: "plan 20 4"},
			fails,
			{settings: loose},
			{issue: 2, says: "/scopefit run", starts: "plan 20 4"},
		},
		"asked back about a figure": {
			{settings: loose},
			{issue: 1, says: "@claude review this, and spend at most $3"},
			{issue: 1, says: "/scopefit run budget=3", starts: "review * 3"},
			{issue: 2, says: "@claude make the chat keep up to 3 turns of history\nBudget: 5"},
			{issue: 2, says: "/scopefit run", starts: "implement * 5"},
		},
		"repeated": {
			{settings: loose},
			{issue: 1, says: "/scopefit run budget=2", starts: "implement * 2"},
			fails,
			{issue: 1, says: "/scopefit run", starts: "implement * 2"},
			fails,
			{issue: 1, says: "/scopefit run turns=9", starts: "implement 9 2"},
			fails,
			{issue: 1, says: "/scopefit run", starts: "implement 9 2"},
			fails,
			{issue: 1, says: "/scopefit run Fix the other bug.", starts: "implement * 25"},
		},
		"repeated before the failure is heard of": {
			{settings: loose},
			{issue: 1, says: "/scopefit run turns=9 budget=2", starts: "implement 9 2"},
			{fails: true, unheard: true},
			{issue: 1, says: "/scopefit run", starts: "implement 9 2"},
		},
		"repeated after a stop": {
			{settings: loose},
			{issue: 1, says: "/scopefit run turns=9 budget=2", starts: "implement 9 2"},
			{issue: 1, says: "/scopefit stop"},
			{issue: 1, says: "/scopefit run", starts: "implement 9 2"},
		},
		"held, and dropped by a stop": {
			{settings: tight},
			{issue: 1, says: "@claude fix this", starts: "implement * 25"},
			{issue: 2, says: "/scopefit run turns=20 budget=8"},
			{issue: 2, says: "/scopefit stop"},
			{settings: loose},
			{issue: 2, says: "/scopefit run", starts: "implement * 25"},
		},
		"a split repeated": {
			{settings: loose + "\noversize: {action: hold}"},
			{issue: flat, says: "@claude implement this"},
			{issue: flat, says: "/scopefit split", starts: "split * 25"},
			fails,
			{issue: flat, says: "/scopefit run budget=3", starts: "split * 3"},
			fails,
			{issue: flat, says: "/scopefit run", starts: "split * 3"},
		},
		"small budgets": {
			{settings: tight},
			{issue: 1, says: "/scopefit run budget=8", starts: "implement * 8"},
			{issue: 2, says: "/scopefit run budget=8", starts: "implement * 8"},
			{issue: 3, says: "/scopefit run budget=8", starts: "implement * 8"},
			{issue: 4, says: "/scopefit run budget=8"},
		},
		"a budget that carried over": {
			{settings: tight},
			{issue: 1, says: "/scopefit run turns=5 budget=8", starts: "implement 5 8"},
			fails,
			{issue: 1, says: "/scopefit run", starts: "implement 5 8"},
			{issue: 2, says: "/scopefit run budget=15"},
			{issue: 2, says: "/scopefit run budget=14", starts: "implement * 14"},
		},
	}
	binary := testbin.Scopefit(t)
	for name, story := range stories {
		for _, door := range []string{"serve", "replay", "size", "dispatch"} {
			t.Run(name+"/"+door, func(t *testing.T) {
				w := newWorld(t, "")
				w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
				for range flat - 1 {
					w.OpenIssue("bob", "Fix the crash on save", "")
				}
				w.OpenIssue("bob", "Rewrite the whole backend in Rust and add multi-tenancy", "")
				w.tell(story, door, binary)
			})
		}
	}
}

// tell plays a story at one door.
func (w *world) tell(story []turn, door, binary string) {
	play := w.enter(door, binary)
	for i, turn := range story {
		started, _ := play(turn)
		if got := describe(started); got != turn.starts {
			w.t.Fatalf("turn %d, %q, starts %q; want %q", i, turn.says, got, turn.starts)
		}
	}
}

// enter sets up a door. Its function plays a turn there, and gives the request that starts and whether we wrote a comment.
func (w *world) enter(door, binary string) func(turn) (started request.Request, replied bool) {
	deliver := func(githubtest.Hook) {}
	player := replay.Player{Workflow: []byte(githubtest.DispatchWorkflow)}
	replayedComments := 0
	switch door {
	case "replay":
		deliver = func(hook githubtest.Hook) {
			result, err := player.Play(w.t.Context(), hook.Event())
			w.must(err)
			for _, effect := range result.Effects {
				if effect.Kind == replay.Dispatch {
					w.dispatched(effect.Inputs)
				}
				if effect.Kind == replay.CreateComment {
					replayedComments++
				}
			}
		}
	case "serve":
		server := w.serve(binary)
		deliver = func(hook githubtest.Hook) {
			if w.gh.Deliver(hook); !servertest.Await(server.Idle) {
				w.t.Fatalf("the server is still busy:\n%s", server.Log())
			}
		}
	}
	return func(turn turn) (started request.Request, replied bool) {
		before := w.Runs()
		switch {
		case turn.settings != "":
			w.SetFile(config.Path, turn.settings)
			cfg, err := config.Parse(config.Path, []byte(turn.settings))
			w.must(err)
			player.Config = cfg
			return started, false
		case turn.fails:
			if ended := w.CompleteRun(before[len(before)-1].ID, "failure"); !turn.unheard || door == "replay" { // which can ask nobody
				deliver(ended)
			}
			return started, false
		}
		hook := w.Comment(turn.issue, "alice", turn.says)
		comments := func() int { return len(w.Issue(turn.issue).Comments) + replayedComments }
		earlier := comments()
		switch door {
		case "size":
			started = w.sized(hook, turn.starts != "")
		case "dispatch":
			w.job(hook, githubtest.Run{}).step("dispatch", nil).gives(nil)
		default:
			deliver(hook)
		}
		if after := w.Runs(); door != "size" && len(after) > len(before) {
			inputs := after[len(before)].Inputs
			limits, err := agent.ParseInputs(func(name string) string { return inputs[name] })
			w.must(err)
			started = request.Request{ID: inputs["request_id"], Limits: limits, Breakdown: strings.Contains(inputs["task"], "2 to 6 slices")}
		}
		return started, comments() > earlier
	}
}

// sized runs the no-server workflow's first job, and gives the request that it passes on.
func (w *world) sized(hook githubtest.Hook, agentRuns bool) (r request.Request) {
	jobs := sizeOnly
	if agentRuns {
		jobs = paidFor
	}
	run := w.runOn(hook, jobs...)
	word := w.job(hook, run).step("size", nil).gives(nil).outputs["request"]
	if word == "" {
		w.CompleteRun(run.ID, "success")
		return r
	}
	ticket, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(word)))
	w.must(err)
	w.must(json.NewDecoder(ticket).Decode(&r))
	return r
}

func describe(r request.Request) string {
	if r.ID == "" {
		return ""
	}
	mode, turns := string(r.Mode), "*"
	if r.Breakdown && r.Mode == agent.Plan {
		mode = "split"
	}
	if request.CapGiven(r.ID) {
		turns = strconv.Itoa(r.MaxTurns)
	}
	return fmt.Sprintf("%s %s %g", mode, turns, r.BudgetUSD)
}

// An edit must not make a live run look cheaper than it is.
func TestAnEditedBudgetCountsInFull(t *testing.T) {
	w := newWorld(t, "limits: {max_budget_usd: 25, daily_budget_usd: 30}")
	first := w.Comment(w.OpenIssue("bob", "Crash on save", "").Number, "alice", "/scopefit run budget=25")
	w.size(first).gives(starts)
	w.gh.Advance(time.Minute)
	w.EditComment(first.ID, "alice", "/scopefit run budget=1")
	w.size(w.Comment(w.OpenIssue("bob", "Crash on load", "").Number, "alice", "/scopefit run budget=8")).gives(stays)
}
