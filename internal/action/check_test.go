package action_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/spec/pullcheck"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// hugeSpec is over the limit of what an agent reads in one call.
func hugeSpec() string {
	var spec strings.Builder
	for section := range 12 {
		fmt.Fprintf(&spec, "## Part %d\n\n", section)
		for rule := range 100 {
			fmt.Fprintf(&spec, "When order %d arrives, service %d must check its total and store it.\n", rule, section)
		}
	}
	return "# Orders\n\n" + spec.String()
}

func TestCheck(t *testing.T) {
	w := newWorld(t, "")
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Specify orders", Files: githubtest.Files{"docs/specs/orders.md": hugeSpec()}})
	checked := w.job(pull, githubtest.Run{}).step("auto", nil).gives(vars{"status": "RED"})
	holds(t, checked.log, "file=docs/specs/orders.md")
	holds(t, checked.summary, "RED")
	holds(t, w.said(pull.Number), "RED")
	w.job(pull, githubtest.Run{}).step("check", vars{"fail_on": "Orange"}).fails("fail_on is orange").has(vars{"status": "RED"})
	w.job(pull, githubtest.Run{}).step("check", vars{"fail_on": "purple"}).fails("use yellow, orange, red")

	code := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Code", Files: githubtest.Files{"main.go": "package main"}})
	w.job(code, githubtest.Run{}).step("auto", vars{"fail_on": "yellow"}).gives(vars{"status": "GREEN"})
	w.job(w.OpenIssue("bob", "No pull request", ""), githubtest.Run{}).step("check", nil).fails("needs a pull request")
}

func TestARetiredConfigKeyOnlyWarns(t *testing.T) {
	w := newWorld(t, "spec: {calibrated: {scale: 0.001}}")
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Specify orders", Files: githubtest.Files{"docs/specs/orders.md": hugeSpec()}})
	checked := w.job(pull, githubtest.Run{}).step("check", nil).gives(vars{"status": "RED"})
	holds(t, checked.log, "::warning::.github/scopefit.yml:1: spec.calibrated is no longer used")
}

func TestCheckOfAFork(t *testing.T) {
	w := newWorld(t, "")
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Specify orders", Fork: true, Files: githubtest.Files{"docs/specs/orders.md": hugeSpec()}})
	checked := w.job(pull, githubtest.Run{}).step("check", vars{"fail_on": "red", "github_token": w.gh.ActionsToken("read-all")})
	holds(t, checked.fails("fail_on is red").summary, "RED")
	if said := w.said(pull.Number); said != "" {
		t.Fatalf("a read-only token said %q", said)
	}

	ended := w.CompleteRun(w.AddRun(githubtest.Run{Workflow: "scopefit-specs.yml", Event: "pull_request", Pull: pull.Number, Actor: "bob"}).ID, "failure")
	w.job(ended, githubtest.Run{}).step("check", nil).gives(vars{"status": "RED"})
	holds(t, w.said(pull.Number), "RED")

	// A run of an older commit leaves the comment to the newer one's.
	w.Push(pull.Number, "bob", githubtest.Files{"docs/specs/orders.md": "# Orders\n\nStore them.\n"})
	before := len(w.gh.Writes())
	w.job(ended, githubtest.Run{}).step("check", nil).gives(nil)
	if writes := w.gh.Writes()[before:]; len(writes) > 0 {
		t.Errorf("wrote %v", writes)
	}
}

func TestASpecThatWasNotCheckedFailsTheCheck(t *testing.T) {
	w := newWorld(t, "")
	many := githubtest.Files{}
	for i := range pullcheck.MaxReads + 1 {
		many[fmt.Sprintf("docs/specs/%d.md", i)] = "# Small\n\nShow the name.\n"
	}
	for _, files := range []githubtest.Files{many, {"docs/specs/orders.md": strings.Repeat("x", spec.MaxBytes+1)}} {
		pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Specs", Files: files})
		w.job(pull, githubtest.Run{}).step("check", vars{"fail_on": "red"}).fails("not every spec could be checked")
		holds(t, w.said(pull.Number), "The check fails")
	}
}
