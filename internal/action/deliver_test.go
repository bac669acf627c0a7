//go:build integration

package action_test

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/acttest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// A workshop is a repository with a real remote, whose dispatched jobs a test takes step by step.
type workshop struct{ *installation }

func newWorkshop(t *testing.T) workshop {
	w := newWorld(t, "")
	w.Commit(githubtest.DefaultBranch, files{"save.go": "broken\n", "go.sum": "1\n", "CLAUDE.md": "Trusted.\n"})
	w.OpenIssue("bob", "Crash on save", "")
	return workshop{&installation{world: w, runner: acttest.New(t, w.gh, w.Repo)}}
}

// checkedOut is a job on an issue, after its checkout.
func (w workshop) checkedOut(issue int) *job {
	j := w.job(w.dispatched(vars{"issue": strconv.Itoa(issue), "request_id": strconv.Itoa(len(w.Runs()))}))
	j.env["GITHUB_WORKSPACE"], j.env["GITHUB_SERVER_URL"] = w.runner.Checkout(), w.runner.URL
	j.env["GITHUB_SHA"] = strings.TrimSpace(w.runner.Git("rev-parse", "main"))
	return j
}

func (w workshop) prepared(issue int) *job {
	j := w.checkedOut(issue)
	j.step("prepare", nil).gives(nil)
	return j
}

func (j *job) leaves(changes files) *job {
	for path, content := range changes {
		j.w.write(filepath.Join(j.env["GITHUB_WORKSPACE"], path), content)
	}
	return j
}

// ends runs the record step on an attempt.
func (j *job) ends(a attempt) done {
	path := filepath.Join(j.env["RUNNER_TEMP"], "claude-execution-output.json")
	j.w.write(path, a.ExecutionFile())
	return j.step("record", vars{"execution_file": path})
}

func basic(token string) string {
	return base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
}

func (j *job) succeeds() done {
	j.record(acttest.Succeeds, 3, "Done.", nil).gives(vars{"next": "done"})
	return j.step("deliver", nil)
}

func TestIntegrationWhatSetUpStepsLeaveIsNotCommitted(t *testing.T) {
	w := newWorkshop(t)
	j := w.checkedOut(1).leaves(files{"gha-creds-1f.json": "secret", "build/out [1].o": "x", "go.sum": "2\n"})
	j.step("prepare", nil).gives(vars{"branch": workBranch})
	j.leaves(files{"save.go": "fixed\n"}).commitsAll().succeeds().gives(vars{"branch": workBranch})
	w.changes("save.go")
}

func TestIntegrationAPullRequestGivesTheAgentNoSettings(t *testing.T) {
	w := newWorkshop(t)
	theirs := files{"CLAUDE.md": "Untrusted.\n", ".mcp.json": "{}", ".claude/settings.json": "{}", "feature.go": "1\n"}
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Head: "feature", Files: theirs}).Number
	j := w.prepared(pull)
	dir := j.env["GITHUB_WORKSPACE"]
	if found, _ := filepath.Glob(filepath.Join(dir, ".[cm]*")); len(found) > 0 || w.read(filepath.Join(dir, "CLAUDE.md")) != "Trusted.\n" {
		t.Errorf("the agent finds the pull request's settings: %v", found)
	}
	j.leaves(files{"feature.go": "2\n"}).succeeds().gives(vars{"branch": "feature", "pull_request_url": "https://github.com/acme/app/pull/2"})
	want := w.Files("main")
	maps.Copy(want, theirs)
	if want["feature.go"] = "2\n"; !maps.Equal(w.Files("feature"), want) {
		t.Errorf("the pull request has %v", w.Files("feature"))
	}
}

func TestIntegrationWorkSurvivesARefusedPush(t *testing.T) {
	t.Run("the branch has moved", func(t *testing.T) {
		w := newWorkshop(t)
		slow, quick := w.prepared(1), w.prepared(1)
		quick.leaves(files{"quick.go": "1\n"}).succeeds().gives(nil)
		spare := slow.leaves(files{"slow.go": "1\n"}).succeeds().gives(nil).outputs["branch"]
		w.changes("quick.go")
		holds(t, w.Files(spare)["slow.go"], "1")
		holds(t, w.said(1), "has moved", spare)
	})
	t.Run("it changes a workflow", func(t *testing.T) {
		w := newWorkshop(t)
		w.prepared(1).leaves(files{"save.go": "fixed\n", ".github/workflows/ci.yml": "on: push\n"}).succeeds().gives(nil)
		w.changes("save.go")
		holds(t, w.said(1), "`.github/workflows` were left out")
	})
	for name, since := range map[string]files{"cleanly": {}, "and so has the same line": {"save.go": "rival\n"}} {
		t.Run("the default branch's workflows have changed "+name, func(t *testing.T) {
			w := newWorkshop(t)
			j := w.prepared(1).leaves(files{"save.go": "fixed\n"})
			w.Commit(githubtest.DefaultBranch, since)
			w.SetWorkflow("ci.yml", "on: push\n")
			w.runner.Checkout()
			j.succeeds().gives(vars{"branch": workBranch})
			holds(t, w.Files(workBranch)["save.go"], "fixed")
			lacks(t, w.said(1), "left out", "Not all")
			if len(since) == 0 {
				w.changes("save.go")
			}
		})
	}
	t.Run("the token cannot push", func(t *testing.T) {
		w := newWorkshop(t)
		j := w.prepared(1).leaves(files{"save.go": "fixed\n"})
		j.env["INPUT_GITHUB_TOKEN"] = w.gh.ActionsToken("contents:read", "issues:write")
		j.succeeds().fails("contents: write")
		holds(t, w.said(1), "Not all of the work could be saved", "Done.")
	})
}

func TestIntegrationWhereADraftCannotBeOpened(t *testing.T) {
	w := newWorkshop(t)
	w.Configure(githubtest.Settings{NoPullsByActions: true})
	w.prepared(1).leaves(files{"a.go": "1\n"}).succeeds().gives(vars{"pull_request_url": ""})
	holds(t, w.said(1), "/compare/main..."+workBranch)

	w.Configure(githubtest.Settings{NoDrafts: true})
	w.prepared(1).leaves(files{"b.go": "1\n"}).succeeds().gives(vars{"pull_request_url": "https://github.com/acme/app/pull/2"})
}

func TestIntegrationABranchStartsAfreshOnceItsPullRequestIsClosed(t *testing.T) {
	w := newWorkshop(t)
	w.prepared(1).leaves(files{"rejected.go": "1\n"}).succeeds().gives(nil)
	w.CloseIssue(2, "alice")
	w.prepared(1).leaves(files{"better.go": "1\n"}).succeeds().gives(vars{"pull_request_url": "https://github.com/acme/app/pull/3"})
	w.changes("better.go")
}

func TestIntegrationARunThatChangedNothingSaysWhy(t *testing.T) {
	t.Run("denied tools", func(t *testing.T) {
		w := newWorkshop(t)
		j := w.prepared(1)
		j.record(acttest.IsDenied, 3, "I could not install it.", nil)
		j.step("deliver", nil).gives(vars{"branch": ""})
		holds(t, w.said(1), "changed nothing", "were denied", "npm install", "allowed_tools")
		w.hasBranches("main")
	})
	t.Run("a set-up step failed", func(t *testing.T) {
		w := newWorkshop(t)
		j := w.checkedOut(1).leaves(files{"half-installed": "1"})
		j.step("deliver", vars{"request": j.step("accept", nil).outputs["request"]}).fails("did not start")
		holds(t, w.said(1), "a step before it failed")
		w.hasBranches("main")
	})
	t.Run("unreadable arguments", func(t *testing.T) {
		w := newWorkshop(t)
		j := w.checkedOut(1)
		j.step("prepare", vars{"claude_args": `--model "opus`}).fails("never closed")
		j.step("deliver", nil).fails("did not start")
		holds(t, w.said(1), "never closed")
	})
}

func TestIntegrationACancelledRunKeepsItsWork(t *testing.T) {
	w := newWorkshop(t)
	j := w.prepared(1).leaves(files{"save.go": "half\n", ".git/index.lock": ""})
	j.env["SCOPEFIT_JOB_STATUS"] = "cancelled"
	j.step("record", nil).gives(vars{"next": "stop"})
	j.step("deliver", nil).has(vars{"branch": workBranch})
	holds(t, w.said(1), "was cancelled")
}

func TestIntegrationAnInterruptCostsNeitherWorkNorAnswer(t *testing.T) {
	w := newWorkshop(t)
	j := w.prepared(1).leaves(files{"save.go": "fixed\n"})
	var interrupt context.CancelFunc
	j.ctx, interrupt = context.WithCancel(t.Context())
	w.gh.OnCall(func(githubtest.Call) { interrupt() })
	j.record(acttest.Succeeds, 3, "Mended the codec.", nil)
	j.step("deliver", nil).gives(vars{"branch": workBranch})
	holds(t, w.said(1), "Mended the codec.")
	holds(t, w.lastRecord(), `"outcome":"success"`)
}

func TestIntegrationRecordKeepsTheAnswerBeforeItWritesTheLedger(t *testing.T) {
	w := newWorkshop(t)
	j := w.prepared(1)
	var delivered sync.Once
	w.gh.OnCall(func(call githubtest.Call) {
		if call.Method == http.MethodPut { // as if record were killed here
			delivered.Do(func() { j.step("deliver", nil) })
		}
	})
	j.record(acttest.Succeeds, 3, "Mended the codec.", nil)
	holds(t, w.said(1), "Mended the codec.")
}

func TestIntegrationContentInLFSIsUploaded(t *testing.T) {
	w := newWorkshop(t)
	w.SetFile(".gitattributes", "*.bin filter=lfs -text\n")
	j := w.prepared(1)
	j.git("lfs", "install", "--local")
	j.leaves(files{"model.bin": "first"}).commitsAll().leaves(files{"model.bin": "second"}).succeeds().gives(vars{"branch": workBranch})
	for _, content := range []string{"first", "second"} {
		holds(t, w.runner.InLFS(fmt.Sprintf("%x", sha256.Sum256([]byte(content)))), content)
	}
}

func TestIntegrationTagModesCommentIsPutRight(t *testing.T) {
	const failed = "**Claude encountered an error after 2m 1s** —— [View job](%s)\n\n---\n- [x] Read the codec"
	t.Run("in a review's thread, after an extension", func(t *testing.T) {
		w := newWorkshop(t)
		pull := w.OpenPull(githubtest.NewPull{Author: "bob", Head: "feature", Files: files{"feature.go": "1\n"}}).Number
		w.runner.Checkout()
		j := w.asked(w.Review(pull, "alice", "", githubtest.Inline{Path: "feature.go", Line: 1, Body: "@claude rename this"})[1])
		reply := func(author, run string) int64 {
			body := fmt.Sprintf(failed, "https://github.com/acme/app/actions/runs/"+run)
			return w.Review(pull, author, "", githubtest.Inline{Path: "feature.go", Line: 1, Body: body})[1].Event().Comment.ID
		}
		run := j.env["GITHUB_RUN_ID"]
		quoted, anotherRuns, ours := reply("bob", run), reply(github.ActionsLogin, run+"0"), reply(github.ActionsLogin, run)
		j.ends(attempt{End: acttest.HitsCap, Turns: 20}).gives(vars{"next": "extend"})
		j.succeeds().gives(nil)
		lacks(t, w.CommentByID(ours).Body, "error")
		holds(t, w.CommentByID(ours).Body, "finished", "- [x] Read the codec")
		if w.CommentByID(quoted).Edits+w.CommentByID(anotherRuns).Edits > 0 {
			t.Error("another comment was edited")
		}
	})
	t.Run("that it is still working", func(t *testing.T) {
		w := newWorkshop(t)
		j := w.asked(w.Comment(1, "alice", "@claude fix this"))
		w.Comment(1, github.ActionsLogin, `Claude Code is working… <img src="spinner" />`+"\n\n[View job run](https://github.com/acme/app/actions/runs/"+j.env["GITHUB_RUN_ID"]+")")
		j.step("record", nil)
		j.step("deliver", nil).fails("did not finish")
		lacks(t, w.said(1), "is working", "spinner")
	})
}

func TestIntegrationAnotherBotsPullRequestStaysDistrusted(t *testing.T) {
	w := newWorkshop(t)
	pull := w.OpenPull(githubtest.NewPull{Author: "renovate[bot]", Head: workBranch, Files: files{"go.sum": "2\n"}}).Number
	dir, hook := w.runner.Checkout(), w.Comment(pull, "alice", "@claude fix the build")
	j := w.job(hook, w.runOn(hook))
	j.env["GITHUB_WORKSPACE"], j.env["GITHUB_SERVER_URL"] = dir, w.runner.URL
	inputs := vars{"request": j.step("size", nil).gives(starts).outputs["request"], "test_command": "go test ./..."}
	lacks(t, j.step("prepare", inputs).gives(vars{"restrict_untrusted_prs": "true"}).outputs["claude_args"], "You may run")
}

func TestIntegrationADispatchedModelAndTheWorkflowsBudgetHoldForBothSteps(t *testing.T) {
	w := newWorkshop(t)
	j := w.job(w.dispatched(vars{"model": "haiku:low"}))
	j.env["GITHUB_WORKSPACE"], j.env["GITHUB_SERVER_URL"], j.env["ANTHROPIC_MODEL"] = w.runner.Checkout(), w.runner.URL, "opus"
	inputs := vars{"request": j.step("accept", nil).gives(nil).outputs["request"], "model": "sonnet", "claude_args": "--max-budget-usd 3"}
	holds(t, j.step("prepare", inputs).gives(nil).outputs["claude_args"], "--model haiku --effort low", "--max-budget-usd=3.00")
	holds(t, j.record(acttest.HitsCap, 20, "", nil).outputs["claude_args"], "--model haiku --effort low", "--max-budget-usd=2.80")
	holds(t, j.env["ANTHROPIC_MODEL"], "haiku")
}

func TestIntegrationDeliverAlone(t *testing.T) {
	w := newWorkshop(t)
	j := w.checkedOut(1).leaves(files{"save.go": "fixed\n"})
	file, token := filepath.Join(t.TempDir(), "run.json"), j.env["INPUT_GITHUB_TOKEN"]
	w.write(file, attempt{Turns: 2, Say: "Fixed with " + token + ".\n/scopefit run"}.ExecutionFile())
	for range 2 { // a second step finds it all done
		j.step("deliver", vars{"execution_file": file}).gives(vars{"pull_request_url": "https://github.com/acme/app/pull/2"})
	}
	w.changes("save.go")
	if said := w.said(1); strings.Count(said, "Fixed with") != 1 || strings.Contains(said, token) || strings.Contains(said, "\n/scopefit run") {
		t.Errorf("said %s", said)
	}
}

// Git cannot have a branch and a folder of branches by one name.
func TestIntegrationWorkSurvivesABranchNamedScopefit(t *testing.T) {
	w := newWorkshop(t)
	j := w.prepared(1)
	w.runner.Git("update-ref", "refs/heads/scopefit", "main")
	spare := j.leaves(files{"save.go": "fixed\n"}).succeeds().gives(nil).outputs["branch"]
	holds(t, w.Files(spare)["save.go"], "fixed")
	holds(t, w.said(1), "/compare/main..."+spare)
}

// Tag mode refuses a pull request that was pushed to after the request, as it is by the run before.
func TestIntegrationAFollowUpThatWaitedOnAPullRequestStillRuns(t *testing.T) {
	w := newWorkshop(t)
	pull := w.OpenPull(githubtest.NewPull{Author: "bob", Head: "feature", Files: files{"feature.go": "1\n"}}).Number
	w.runner.Checkout() // which gives the head its real commit
	hook := w.Comment(pull, "alice", "@claude add a test too")
	run := w.runOn(hook)
	request := vars{"request": w.job(hook, run).step("size", nil).gives(starts).outputs["request"]}
	agentJob := func() *job {
		j := w.job(hook, run)
		j.env["GITHUB_WORKSPACE"], j.env["GITHUB_SERVER_URL"] = w.runner.Checkout(), w.runner.URL
		return j
	}
	agentJob().step("prepare", request).gives(vars{"prompt": ""})

	w.Push(pull, "claude[bot]", files{"feature.go": "2\n"})
	j := agentJob()
	holds(t, j.step("prepare", request).gives(nil).outputs["prompt"], "add a test too")
	// claude-code-action deletes this file and checks the base's out, which must still work.
	w.must(exec.Command("git", "-C", j.env["GITHUB_WORKSPACE"], "checkout", "origin/main", "--", "CLAUDE.md").Run())
	j.leaves(files{"feature_test.go": "1\n"}).succeeds().gives(vars{"branch": "feature"})
	holds(t, w.Files("feature")["feature.go"], "2")
	holds(t, w.said(pull), "Done.")
}
