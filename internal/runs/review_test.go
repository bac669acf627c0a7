package runs_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
)

func TestAReviewCountsOnlyIfItHappened(t *testing.T) {
	opened := time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		change func(*runs.Run)
		want   bool
	}{
		"finished":          {func(*runs.Run) {}, true},
		"in a red job":      {func(r *runs.Run) { r.JobFailed = true }, true},
		"some calls denied": {func(r *runs.Run) { r.Findings = []runs.Finding{{Kind: runs.Denied, Tool: "secret"}} }, true},
		"all posts denied":  {func(r *runs.Run) { r.Findings = []runs.Finding{{Kind: runs.PostsDenied, Tool: "secret"}} }, false},
		"cancelled":         {func(r *runs.Run) { r.Outcome = agent.Incomplete }, false},
		"cut off":           {func(r *runs.Run) { r.Outcome = agent.MaxTurns }, false},
		"at a usage limit":  {func(r *runs.Run) { r.Outcome = agent.APIError }, false},
		"another's":         {func(r *runs.Run) { r.Pull = 11 }, false},
		"before it opened":  {func(r *runs.Run) { r.At = opened.Add(-time.Second) }, false},
	} {
		run := runs.Run{Mode: agent.Review, Outcome: agent.Success, Pull: 12, At: opened.Add(time.Minute)}
		c.change(&run)
		line, err := run.LogLine()
		if err != nil || strings.Contains(line, "secret") {
			t.Fatalf("%s: the log line is %q, %v", name, line, err)
		}
		var logged runs.Run
		if err := json.Unmarshal([]byte(runs.LedgerLine(strings.TrimPrefix(line, runs.LogPrefix))), &logged); err != nil {
			t.Fatal(err)
		}
		if run.Reviewed(12, opened) != c.want || logged.Reviewed(12, opened) != c.want {
			t.Errorf("%s: want %v, of the run and of its log line %s", name, c.want, line)
		}
	}
}
