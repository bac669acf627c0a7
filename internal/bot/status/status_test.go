package status

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/sizing"
)

func TestScoresAreFoldedAway(t *testing.T) {
	for _, c := range []struct {
		title  string
		result *request.Result
		want   string
	}{
		{"Fix the crash on save", nil, "**Fits one run** · implement · up to"},
		{"Rewrite the entire codebase in Rust", nil, "It may not fit one run, because it"},
		{"Fix the crash on save", &request.Result{Outcome: agent.Success, Turns: 12, CostUSD: new(float64)}, "It used 12 of"},
	} {
		sized := sizing.Size(sizing.Request{Title: c.title}, config.Default())
		size := request.Size{Mode: sized.Mode, MaxTurns: sized.MaxTurns, Oversize: sized.Oversize, Reasons: sized.Reasons}
		r := request.Request{
			Requester: "ada", State: request.Started, Result: c.result, Run: event.Run{URL: "https://x.test/runs/1"},
			Limits: agent.Limits{Mode: size.Mode, MaxTurns: size.MaxTurns},
		}
		if c.result != nil {
			r.State = request.Finished
		}
		comment := Comment(size, []request.Request{r}, "@claude")
		t.Log(comment)
		open, folded, _ := strings.Cut(comment, "<details>")
		if !strings.Contains(open, c.want) || !strings.Contains(open, r.Run.URL) || strings.Contains(open, "score") {
			t.Errorf("%s: want %q, the run and no score in the open:\n%s", c.title, c.want, open)
		}
		if !strings.Contains(folded, "threshold") {
			t.Errorf("%s: the fold lacks the reasons:\n%s", c.title, folded)
		}
	}
}
