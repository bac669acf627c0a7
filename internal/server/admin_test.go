package server_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/test/githubtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
	"github.com/scopefit/scopefit/internal/test/testbin"
)

// finish records a run in the ledger as its workflow would, and delivers its end.
func (s *scene) finish(run githubtest.Run, entry runs.Run) {
	s.Helper()
	entry.Version, entry.ID, entry.At, entry.Mode = runs.Version, run.Title, s.gh.Now(), agent.Implement
	entry.RequestID, entry.RunID, entry.RunAttempt = run.Inputs["request_id"], run.ID, 1
	if err := ledger.Append(s.Context(), s.repo.ClientWith(s.gh.ActionsToken("contents:write")), config.Default(), entry); err != nil {
		s.Fatal(err)
	}
	s.deliver(s.repo.CompleteRun(run.ID, "success"))
	s.settle()
}

func TestMetricsFollowARunToItsEnd(t *testing.T) {
	s := newScene(t).start()
	s.deliver(ask(s.repo), ask(s.repo))
	s.settle()
	all := s.repo.Runs()
	s.finish(all[0], runs.Run{Outcome: agent.MaxTurns, Turns: 40, CostUSD: new(3.5), Tokens: map[string]runs.Tokens{"model": {Input: 1000, Output: 200}}})
	strangers := s.repo.AddRun(githubtest.Run{Workflow: "release.yml", Title: "Release"})
	s.deliver(s.repo.CompleteRun(all[1].ID, "success"), s.repo.CompleteRun(strangers.ID, "success"))
	s.settle()

	for series, want := range map[string]float64{
		`scopefit_deliveries_total{outcome="queued"}`:                        4,
		`scopefit_deliveries_total{outcome="ruled_out"}`:                     1,
		`scopefit_deliveries_total{outcome="store_failed"}`:                  0,
		`scopefit_ack_seconds_count`:                                         5,
		`scopefit_event_to_dispatch_seconds_count`:                           2,
		`scopefit_queue_age_seconds`:                                         0,
		`scopefit_turns_allocated_count{mode="implement"}`:                   2,
		`scopefit_turns_used_sum{mode="implement"}`:                          40,
		`scopefit_cap_hits_total{mode="implement"}`:                          1,
		`scopefit_tokens_total{mode="implement"}`:                            1200,
		`scopefit_cost_usd_total{mode="implement"}`:                          3.5,
		`scopefit_runs_finished_total{mode="implement",outcome="max_turns"}`: 1,
		`scopefit_runs_finished_total{mode="implement",outcome="unknown"}`:   1,
	} {
		if got := s.server.Metric(series); got != want {
			t.Errorf("%s = %v, want %v", series, got, want)
		}
	}

	_, served := s.send(s.get(s.server.AdminURL + "/metrics"))
	if diff := cmp.Diff(names(`(?m)^\| .(scopefit_\w+)`, readPage(t, referencePage)), names(`# TYPE (scopefit_\w+)`, served)); diff != "" {
		t.Errorf("the table of metrics is out of date (-documented +served):\n%s", diff)
	}
}

const (
	guidePage     = "docs/guides/run-the-server.md"
	referencePage = "docs/reference/server.md"
)

func readPage(t *testing.T, name string) string {
	page, err := os.ReadFile(filepath.Join(testbin.Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// names returns the pattern's group in each match, sorted.
func names(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return found
}

func TestLogsNameTheDeliveryAndKeepSecrets(t *testing.T) {
	s := newScene(t, "SCOPEFIT_LOG_LEVEL=debug").start()
	s.gh.Fail(githubtest.Fault{Operation: createComment, Times: 1})
	hook := ask(s.repo)
	s.deliver(hook, s.repo.Comment(hook.Number, "alice", "/scopefit run mode=confidential"))
	s.send(hook.Request(t.Context(), s.server.URL+"/webhook", "a confidential guess"))
	s.settle()

	log := s.server.Log()
	if !strings.Contains(log, `"msg":"Turn allocation calculated","delivery":"`+hook.GUID) {
		t.Errorf("the decision is not logged with its delivery:\n%s", log)
	}
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	listed, _ := s.run("deliveries", "--state", "all", "--json")
	for _, private := range []string{servertest.Secret, "PRIVATE KEY", "ghs_", "confidential", "Crash on save"} {
		if strings.Contains(log+listed, private) {
			t.Errorf("%q is shown:\n%s%s", private, log, listed)
		}
	}
}

func TestDashboardShowsRequestsAndWhatWasRuledOut(t *testing.T) {
	s := newScene(t).start()
	hook := ask(s.repo)
	s.deliver(hook, s.repo.Comment(hook.Number, "ci[bot]", "@claude again"))
	s.settle()
	_, page := s.send(s.get(s.server.AdminURL + "/"))
	for _, want := range []string{fmt.Sprint("/runs/", s.repo.Runs()[0].ID), "sent by a bot"} {
		if !strings.Contains(page, want) {
			t.Errorf("the dashboard lacks %q:\n%s", want, page)
		}
	}
}

func TestAdminAddressIsGuarded(t *testing.T) {
	t.Parallel()
	type attempt struct {
		host, authorization string
		want                int
	}
	for token, attempts := range map[string][]attempt{
		"": {
			{"localhost:9090", "", 200}, {"[::1]", "", 200}, {"Scopefit.Internal:443", "", 200},
			{"rebound.example", "", 403}, {"localhost.rebound.example", "", 403}, {"192.0.2.1", "", 403},
		},
		"sesame": {
			{"localhost", "", 401}, {"localhost", "Bearer wrong", 401}, {"rebound.example", "Bearer sesame", 403},
			{"192.0.2.1:9090", "bearer sesame", 200}, {"scopefit.internal", "Basic YW55OnNlc2FtZQ==", 200},
		},
	} {
		t.Run("token="+token, func(t *testing.T) {
			s := newScene(t, "SCOPEFIT_ADMIN_TOKEN="+token, "SCOPEFIT_ADMIN_HOSTS=other, scopefit.internal").start()
			for _, a := range attempts {
				for _, path := range []string{"/", "/metrics"} {
					req := s.get(s.server.AdminURL + path)
					req.Host = a.host // Only the header: the request goes to loopback.
					req.Header.Set("Authorization", a.authorization)
					if status, _ := s.send(req); status != a.want {
						t.Errorf("%s with %+v: got %d", path, a, status)
					}
				}
			}
		})
	}
}
