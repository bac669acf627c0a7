package bot_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestAMergeGroupGetsOneCheckRun(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("spec: {fail_on: red}")
	huge := strings.Repeat("When an order arrives, the service must check its total and store it.\n\n", 2000)
	for i, c := range []struct{ path, conclusion string }{{"main.go", "success"}, {"specs/orders.md", "failure"}} {
		queued := w.Enqueue(w.OpenPull(githubtest.NewPull{Author: stranger, Files: githubtest.Files{c.path: huge}}), maintainer)
		w.deliver(w.deliver(queued))
		runs := w.CheckRuns()
		if len(runs) != i+1 || runs[i].Conclusion != c.conclusion || runs[i].HeadSHA != queued.Event().Queued.HeadSHA {
			t.Errorf("%s: check runs are %+v", c.path, runs)
		}
	}
}
