package action_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

var (
	starts   = vars{"should_run": "true"}
	stays    = vars{"should_run": "false", "request": ""}
	sizeOnly = []github.Job{{Name: "size", Conclusion: "success"}, {Name: "implement", Conclusion: "skipped"}, {Name: "answer", Conclusion: "skipped"}}
	paidFor  = []github.Job{{Name: "size", Conclusion: "success"}, {Name: "implement", Conclusion: "success"}, {Name: "answer", Conclusion: "skipped"}}
)

func (d done) hasACap() {
	d.t.Helper()
	if turns, err := strconv.Atoi(d.outputs["max_turns"]); err != nil || turns <= 0 || !strings.HasPrefix(d.outputs["claude_args"], "--max-turns="+d.outputs["max_turns"]) {
		d.t.Errorf("no usable cap in %v\n%s", d.outputs, d.log)
	}
}

func TestSizeAdmitsAMaintainer(t *testing.T) {
	w := newWorld(t, "profile: classic\nlimits: {max_budget_usd: 4}\n")
	issue := w.OpenIssue("bob", "Crash on save", "It crashes.")
	w.size(issue).gives(stays).hasACap()

	ask := w.Comment(issue.Number, "alice", "@claude fix the bug")
	w.size(ask).gives(vars{
		"should_run": "true", "max_turns": "30", "complexity": "30", "mode": "implement", "read_only": "false",
		"oversize": "false", "claude_args": "--max-turns=30 --max-budget-usd=4.00", "trigger_phrase": "@claude",
	})
	if said := w.said(issue.Number); said != "" || len(w.CommentByID(ask.ID).Reactions) != 1 {
		t.Errorf("want a reaction and no comment; got %q", said)
	}
	w.size(w.Comment(issue.Number, "alice", "@claude why does it crash?")).gives(vars{"should_run": "true", "mode": "ask", "read_only": "true"})
	w.size(w.Comment(issue.Number, "alice", "/scopefit run turns=7 budget=1.5")).gives(vars{
		"claude_args": "--max-turns=7 --max-budget-usd=1.50", "trigger_phrase": "/scopefit",
	})
}

func TestSizeStartsNothingFor(t *testing.T) {
	for name, comment := range map[string][2]string{
		"a stranger":       {"mallory", "@claude fix this"},
		"a bot":            {"helper[bot]", "@claude fix this"},
		"a quotation":      {"alice", "> @claude fix this\n\nNo."},
		"code":             {"alice", "Write `@claude fix this` to start."},
		"a longer mention": {"alice", "@claudette fix this"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			issue := w.OpenIssue("bob", "Crash on save", "")
			w.size(w.Comment(issue.Number, comment[0], comment[1])).gives(stays).hasACap()
			if writes := w.gh.Writes(); len(writes) > 0 {
				t.Errorf("wrote %v", writes)
			}
		})
	}
}

func TestEverySampleEventGetsACap(t *testing.T) {
	w := newWorld(t, "dry_run: true")
	for _, hook := range githubtest.Samples() {
		w.job(hook, githubtest.Run{}).step("size", nil).has(stays).hasACap()
	}
}

func TestSizeFailsClosed(t *testing.T) {
	for name, fault := range map[string]githubtest.Fault{
		"permission": {Path: "/permission", Status: http.StatusForbidden},
		"config":     {Path: "/contents/", Status: http.StatusForbidden},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
			w.gh.Fail(fault)
			w.size(hook).fails("403").has(stays).hasACap()
		})
	}
	t.Run("a mistake in the config", func(t *testing.T) {
		w := newWorld(t, "turns: {max: 0, minimum: 3}")
		hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
		w.size(hook).gives(stays).hasACap()
		holds(t, w.said(hook.Number), "config has a mistake")
	})
}

func TestAFailedLabelStopsNoRun(t *testing.T) {
	w := newWorld(t, "")
	w.gh.Fail(githubtest.Fault{Path: "/labels", Status: http.StatusForbidden})
	w.size(w.OpenIssue("alice", epicTitle, epicBody+"\n@claude go")).gives(starts)
	w.size(w.OpenIssue("bob", epicTitle, epicBody)).gives(stays)
}

func TestTheLowestRunTakesARequest(t *testing.T) {
	w := newWorld(t, "")
	opened := w.OpenIssue("alice", "Crash on save", "@claude fix this", "claude")
	labelled := w.Label(opened.Number, "alice", "claude")
	first, second := w.runOn(labelled), w.runOn(opened)
	w.job(opened, second).step("size", nil).gives(stays)
	w.job(labelled, first).step("size", nil).gives(starts)

	// An opening that asks for nothing leaves the request to the label.
	opened = w.OpenIssue("alice", "Crash on load", "", "claude")
	w.size(opened).gives(stays)
	w.size(w.Label(opened.Number, "alice", "claude")).gives(starts)

	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Fix", Files: githubtest.Files{"a.go": "a\nb\n"}})
	review := w.Review(pull.Number, "alice", "See below.",
		githubtest.Inline{Path: "a.go", Line: 1, Body: "@claude rename this"}, githubtest.Inline{Path: "a.go", Line: 2, Body: "@claude and this"})
	w.CompleteRun(w.runOn(review[0]).ID, "skipped")
	w.size(review[1]).gives(starts)
	w.size(review[2]).gives(stays)
}

func TestOnlyPaidRunsCount(t *testing.T) {
	w := newWorld(t, "limits: {runs_per_issue: 2}")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	past := func(author, conclusion string, jobs []github.Job) {
		w.CompleteRun(w.runOn(w.Comment(issue, author, "@claude fix this"), jobs...).ID, conclusion)
	}
	for range 3 {
		past("mallory", "success", paidFor)
		past("alice", "skipped", nil)
		past("alice", "success", sizeOnly)
	}
	past("alice", "failure", paidFor)
	w.size(w.Comment(issue, "alice", "@claude fix this")).gives(starts)
	w.size(w.Comment(issue, "alice", "@claude fix this")).gives(stays)
	holds(t, w.said(issue), "2 runs a day")
	w.size(w.OpenIssue("alice", "Another crash", "@claude fix this")).gives(starts)
}

func TestARecordedRunCountsAtItsCost(t *testing.T) {
	w := newWorld(t, "limits: {max_budget_usd: 4, daily_budget_usd: 5}")
	first := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	run := w.runOn(first, paidFor...)
	agent := w.job(first, run)
	request := agent.step("size", nil).gives(starts).outputs["request"]

	second := w.OpenIssue("alice", "Crash on load", "@claude fix this")
	w.job(second, w.runOn(second, sizeOnly...)).step("size", nil).gives(stays)
	holds(t, w.said(second.Number), "$5.00 a day")

	agent.record(acttest.Succeeds, 10, "Done.", vars{"request": request}).gives(vars{"next": "done"})
	w.CompleteRun(run.ID, "success")
	w.size(w.Comment(second.Number, "alice", "/scopefit run")).gives(starts)
}

func TestWithoutTheRunListSizeRefuses(t *testing.T) {
	w := newWorld(t, "")
	hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
	got := w.job(hook, w.runOn(hook)).step("size", vars{"github_token": w.gh.ActionsToken("contents:read", "issues:write")})
	got.has(vars{"should_run": "false"}).fails("actions: read")
	holds(t, w.said(hook.Number), "cannot be checked", "actions: read")
}

func TestStopCancelsAndALabelWaits(t *testing.T) {
	w := newWorld(t, "")
	issue := w.OpenIssue("bob", "Crash on save", "").Number
	live := w.runOn(w.Comment(issue, "alice", "@claude fix this"))
	w.size(w.Label(issue, "alice", "claude")).gives(stays)

	w.size(w.Comment(issue, "mallory", "/scopefit stop")).gives(stays)
	if w.Runs()[0].Conclusion != "" {
		t.Fatal("a stranger cancelled the run")
	}
	w.size(w.Comment(issue, "alice", "/scopefit stop")).gives(stays)
	if got := w.Runs()[0]; got.ID != live.ID || got.Conclusion != "cancelled" {
		t.Errorf("the run is %+v", got)
	}
}

func TestOversizedIssues(t *testing.T) {
	w := newWorld(t, "oversize: {action: hold}")
	issue := w.OpenIssue("bob", epicTitle, epicBody)
	w.job(issue, w.runOn(issue)).step("", nil).gives(vars{"should_run": "false", "oversize": "true"})
	if labels := w.Issue(issue.Number).Labels; !slices.Contains(labels, "oversized") {
		t.Errorf("labels %v", labels)
	}
	w.size(w.Comment(issue.Number, "alice", "@claude implement this")).gives(stays)
	holds(t, w.said(issue.Number), "Held", "storage")

	for range 2 {
		w.size(w.Comment(issue.Number, "alice", "/scopefit split")).gives(stays)
		if children := w.Issue(issue.Number).SubIssues; len(children) != 3 || len(w.Issues()) != 4 {
			t.Fatalf("sub-issues %v of %d issues", children, len(w.Issues()))
		}
	}
	flat := w.OpenIssue("alice", "Rewrite the whole backend in Rust and add multi-tenancy", "")
	w.size(w.Comment(flat.Number, "alice", "/scopefit split")).gives(vars{"should_run": "true", "mode": "plan"})
}

func TestDispatchNamesARivalWorkflowOnce(t *testing.T) {
	w := newWorld(t, "")
	w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
	w.SetWorkflow("claude.yml", "on: issue_comment\njobs:\n  claude:\n    steps:\n      - uses: anthropics/claude-code-action@v1\n")
	issue := w.OpenIssue("alice", "Crash on save", "").Number
	for range 2 {
		w.job(w.Comment(issue, "alice", "@claude fix this"), githubtest.Run{}).step("dispatch", nil)
	}
	if said := w.said(issue); len(w.Runs()) != 0 || strings.Count(said, "already answers this") != 1 {
		t.Errorf("%d runs, after:\n%s", len(w.Runs()), said)
	}
}

func TestDispatch(t *testing.T) {
	for name, fault := range map[string]*githubtest.Fault{
		"plainly":            nil,
		"with a lost reply":  {Path: "/dispatches", Times: 1, Lost: true},
		"with a lost action": {Path: "/dispatches", Times: 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			w.SetWorkflow(dispatchedWorkflow, githubtest.DispatchWorkflow)
			hook := w.OpenIssue("alice", "Crash on save", "@claude fix this")
			if fault != nil {
				w.gh.Fail(*fault)
			}
			var turns string
			for range 2 { // the second is a duplicate
				dispatcher := w.job(hook, githubtest.Run{})
				dispatcher.env["SCOPEFIT_DISPATCH_WAIT"] = "10ms"
				turns = dispatcher.step("dispatch", nil).gives(stays).outputs["max_turns"]
			}
			started := w.Runs()
			if len(started) != 1 || started[0].Inputs["max_turns"] != turns {
				t.Fatalf("want one run of %s turns; got %+v", turns, started)
			}
			holds(t, w.said(hook.Number), "scopefit:status")
			w.job(acttest.DispatchHook(w.Repo, started[0]), started[0]).step("accept", nil).gives(vars{"should_run": "true", "max_turns": turns})
		})
	}
}

func TestAccept(t *testing.T) {
	w := newWorld(t, "")
	first, duplicate := w.job(w.dispatched(vars{"mode": " Review "})), w.job(w.dispatched(nil))
	duplicate.step("accept", nil).gives(stays)
	first.step("accept", nil).gives(vars{"should_run": "true", "read_only": "true"})
	w.job(w.dispatched(vars{"request_id": "by-hand-2"})).step("accept", nil).gives(starts)

	for name, values := range map[string][]string{
		"max_turns":      {"", "0", "-5", "ten", "5 --dangerously-skip-permissions", "1e3", "5\n6"},
		"issue":          {"", "0", "#4"},
		"max_budget_usd": {"NaN", "-1", "5$", "1,50"},
		"mode":           {"root"},
		"oversize":       {"yes"},
		"head_sha":       {"main"},
		"request_id":     {"a --> b"},
		"task":           {" "},
	} {
		for _, value := range values {
			w.job(w.dispatched(vars{name: value})).step("accept", nil).fails("the input " + name).has(vars{"should_run": ""})
		}
	}
}

func TestUserTextForgesNothing(t *testing.T) {
	const hostile = "x\n_GitHubActionsFileCommandDelimeter_\nforged=1\n::set-output name=forged::1\n ##[add-mask]y\r::stop-commands::z"
	w := newWorld(t, "")
	issue := w.OpenIssue("alice", "##[error]title", hostile)
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Spec", Files: githubtest.Files{"docs/specs/##[error]a,b::c.md": hugeSpec()}})
	steps := []done{
		w.size(w.Comment(issue.Number, "alice", "@claude fix "+hostile)),
		w.size(w.Comment(issue.Number, "alice", "/scopefit ##[error]x")),
		w.size(w.Comment(issue.Number, "alice", "/scopefit run turns=##[error]x")),
		w.job(pull, githubtest.Run{}).step("check", nil),
		w.job(w.dispatched(vars{"mode": hostile})).step("accept", nil),
		w.job(issue, githubtest.Run{}).step(hostile, nil),
	}
	w.SetFile(".github/scopefit.yml", strconv.Quote(hostile)+": 1")
	for _, step := range append(steps, w.size(w.Comment(issue.Number, "alice", "@claude fix this"))) {
		lacks(t, step.log, "##[", "\r")
		for line := range strings.Lines(step.log) {
			if command, ok := strings.CutPrefix(strings.TrimSpace(line), "::"); ok && !slices.Contains([]string{"error", "warni", "notic"}, command[:5]) {
				t.Errorf("forged a command: %s", line)
			}
		}
		if _, forged := step.outputs["forged"]; forged {
			t.Errorf("forged an output: %v", step.outputs)
		}
	}
}

// The first run of a review takes its key, whichever of its comments started it.
func TestAReviewIsNotLostToACommentThatAsksNothing(t *testing.T) {
	const aside = "The limit is in .github/scopefit.yml."
	for name, texts := range map[string][2]string{"inline": {"", "@claude rename this"}, "summary": {"@claude address these", "Rename this."}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "")
			pull := w.OpenPull(githubtest.NewPull{Author: "bob", Title: "Fix", Files: githubtest.Files{"a.go": "a\nb\n"}}).Number
			review := w.Review(pull, "alice", texts[0],
				githubtest.Inline{Path: "a.go", Line: 1, Body: aside}, githubtest.Inline{Path: "a.go", Line: 2, Body: texts[1]})
			w.size(review[1]).gives(starts)
			w.size(review[0]).gives(stays)
			w.size(review[2]).gives(stays)
		})
	}
}
