package action_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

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

			server, err := servertest.Start(dir, servertest.Env(w.gh, filepath.Join(dir, "scopefit.db")), binary, "serve")
			w.must(err)
			t.Cleanup(server.Kill)
			w.gh.SetWebhook(server.URL+"/webhook", servertest.Secret)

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
				fromServer, fromAction := numbers(w.Runs()[before].Inputs), numbers(w.size(hook).gives(runs).outputs)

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
