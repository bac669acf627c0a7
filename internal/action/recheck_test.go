//go:build integration

package action_test

import (
	"path/filepath"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// waited admits a request, and returns the first step of its job, which has yet to get its turn.
func (w workshop) waited(command string, hook githubtest.Hook, run githubtest.Run) (prepare func() (done, *job)) {
	request := w.job(hook, run).step(command, nil).gives(starts).outputs["request"]
	return func() (done, *job) {
		j := w.job(hook, run)
		j.env["GITHUB_WORKSPACE"], j.env["GITHUB_SERVER_URL"] = w.runner.Checkout(), w.runner.URL
		return j.step("prepare", vars{"request": request}), j
	}
}

func TestIntegrationAJobThatWaitedObeysWhatHoldsNow(t *testing.T) {
	for _, command := range []string{"size", "accept"} {
		t.Run(command, func(t *testing.T) {
			w := newWorkshop(t)
			hook, run := w.dispatched(vars{"request_id": "sf-1-0123456789ab", "requester": "alice", "max_budget_usd": "25"})
			if command == "size" {
				hook = w.Comment(1, "alice", "/scopefit run budget=25")
				run = w.runOn(hook)
			}
			turn := w.waited(command, hook, run)
			prepare := func() done { step, _ := turn(); return step }

			w.SetFile(config.Path, "limits: {max_budget_usd: 1}")
			holds(t, prepare().gives(nil).outputs["claude_args"], "--max-budget-usd=1.00")
			w.Grant("alice", "read")
			prepare().fails("no longer has write access")
			w.CloseIssue(1, "bob")
			prepare().fails("was closed")
		})
	}
}

func TestIntegrationAJobThatWaitedGetsNobodyElsesCommits(t *testing.T) {
	for name, test := range map[string]struct{ words, pusher, reads string }{
		"a review":           {"@claude review this", "bob", "1\n"},
		"a change":           {"@claude add a test", "bob", ""},
		"the asker's commit": {"@claude add a test", "alice", "2\n"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkshop(t)
			pull := w.OpenPull(githubtest.NewPull{Author: "bob", Head: "feature", Files: files{"feature.go": "1\n"}}).Number
			w.runner.Checkout() // which gives the head its real commit
			hook := w.Comment(pull, "alice", test.words)
			turn := w.waited("size", hook, w.runOn(hook))
			w.Push(pull, test.pusher, files{"feature.go": "2\n"})

			if step, j := turn(); test.reads == "" {
				step.fails("someone else has added commits")
			} else if step.gives(nil); w.read(filepath.Join(j.env["GITHUB_WORKSPACE"], "feature.go")) != test.reads {
				t.Errorf("the agent does not read %q", test.reads)
			}
		})
	}
}
