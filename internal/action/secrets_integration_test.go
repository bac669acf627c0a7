//go:build integration

package action_test

import (
	"fmt"
	"strconv"
	"testing"
)

// jobIn is the agent's job of a dispatched run, after its checkout.
func (w workshop) jobIn(mode string) *job {
	j := w.checkedOut(1)
	asked := w.job(w.dispatched(vars{"issue": "1", "request_id": strconv.Itoa(len(w.Runs())), "mode": mode}))
	j.env["GITHUB_EVENT_PATH"] = asked.env["GITHUB_EVENT_PATH"]
	return j
}

func TestIntegrationARequestAndItsResultLeakNoModel(t *testing.T) {
	w := newWorkshop(t)
	asked := w.Comment(1, "alice", "@claude fix this")
	sized := w.job(asked, w.runOn(asked)).step("size", vars{"model": secretModel})
	lacks(t, w.decoded(sized.outputs["request"]), account)

	j := w.jobIn("ask")
	j.step("prepare", vars{"model": secretModel}).gives(nil)
	j.recordsOn(secretModel)
	result := w.decoded(j.step("deliver", nil).outputs["result"])
	holds(t, result, `"model":"private-`)
	lacks(t, result, account)

	j = w.jobIn("implement")
	j.step("prepare", vars{"model": secretModel}).gives(nil)
	j.recordsOn(secretModel)
	j.leaves(files{"save.go": "fixed\n"}).step("deliver", nil)
	lacks(t, w.said(1)+fmt.Sprint(w.ledger()), account)
}

func TestIntegrationAReadOnlyJobWithAnIDTokenRunsNoCode(t *testing.T) {
	w := newWorkshop(t)
	args := func(mode string) string {
		j := w.jobIn(mode)
		j.env["ACTIONS_ID_TOKEN_REQUEST_URL"] = "http://127.0.0.1:1"
		return j.step("prepare", vars{
			"test_command": "make test", "allowed_tools": "Bash(npm:*),WebFetch",
			"claude_args": "--mcp-config servers.json --dangerously-skip-permissions",
		}).outputs["claude_args"]
	}
	code := []string{"make test", "Bash(npm:*)", "servers.json", "--dangerously-skip-permissions"}
	reading := args("ask")
	holds(t, reading, "WebFetch", "--setting-sources user")
	lacks(t, reading, code...)
	holds(t, args("implement"), code...)
}
