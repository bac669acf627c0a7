package action_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestCheckInAMergeQueue(t *testing.T) {
	w := newWorld(t, "")
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Specify orders", Files: githubtest.Files{"docs/specs/orders.md": hugeSpec()}})
	code := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Code", Files: githubtest.Files{"main.go": "package main"}})
	w.job(w.Enqueue(pull, "bob"), githubtest.Run{}).step("auto", vars{"fail_on": "red"}).fails("fail_on is red")
	w.job(w.Enqueue(code, "bob"), githubtest.Run{}).step("check", vars{"fail_on": "red"}).gives(vars{"status": "GREEN"})
	if said := w.said(pull.Number); said != "" {
		t.Errorf("the queue's check said %q", said)
	}
}
