package job_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func TestAReadOnlyRunThatWasDeniedAWriteNamesTheCommand(t *testing.T) {
	const (
		run = `[{"type":"assistant","message":{"id":"m","content":[{"type":"tool_use","id":"t","name":%q,"input":{"command":%q}}]}},
			{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","is_error":true,"content":%q}]}},
			{"type":"result","subtype":"success","result":"I could not."}]`
		denied = "Permission to use Bash has been denied."
	)
	for name, c := range map[string]struct {
		tool, command, reply string
		fork, names          bool
	}{
		"an edit":           {"Edit", "", "<tool_use_error>Error: No such tool available: Edit</tool_use_error>", false, true},
		"a commit":          {"Bash", "git commit -m x", denied, false, true},
		"a test":            {"Bash", "npm test", denied, false, false},
		"a commit, on fork": {"Bash", "git commit -m x", denied, true, false},
	} {
		digest, err := transcript.Read(strings.NewReader(fmt.Sprintf(run, c.tool, c.command, c.reply)), config.Default())
		if err != nil {
			t.Fatal(err)
		}
		verdict := transcript.Judge(digest, transcript.Attempt{Ceiling: 200}, config.Default())
		result := job.Result{Run: &verdict.Run, AllowTools: verdict.AllowTools}
		result.Ticket.Mode, result.Ticket.Fork = agent.Ask, c.fork
		delivery := result.Delivery(job.Saved{}, "@claude")
		if said := delivery.Markdown(); strings.Contains(said, "`/scopefit run mode=implement`") != c.names || c.names && !delivery.AddsToStatus() {
			t.Errorf("%s:\n%s", name, said)
		}
	}
}
