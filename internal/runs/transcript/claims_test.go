package transcript_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func expect(t *testing.T, want string, calls []call, run transcript.Attempt, messages ...string) {
	t.Helper()
	for _, message := range messages {
		v := judge(t, stream(calls, answer(message)), run)
		if got := kinds(v); got != want || v.Consistent() != (want == "") || v.Run.Next != runs.Done {
			t.Errorf("%q after %v:\nfound %q, want %q", message, calls, got, want)
		}
	}
}

func TestClaimsThatTestsPass(t *testing.T) {
	claims := []string{
		"All tests pass.", "Fixed the typo; the test passes.", "Done. All 42 tests are passing now.", "The test suite is green.",
		"✅ Tests: passing", "`go test ./...` passes with no warnings.", "I ran the tests and they all pass.", "The change passes all existing tests.",
		"- [x] Unit tests pass", "**All tests passed.**", "Tests ran successfully.", "There are no failing tests.", "I fixed the failing test, and all tests pass.",
		"| Tests | 12 passed |", "I dropped the check that never fired and the tests pass.", "The tests in `pkg/auth` now pass.",
		"The parser no longer fails on empty input. Tests pass.", "Verified that the tests pass.", "I ran the full suite and everything passes.",
		"The test that was failing now passes.", "All tests pass, so this can be merged.", "Login now fails with a clear error. All tests pass.",
		"I could not reproduce the crash, but all tests pass.", "Tests (14/14) pass.", "The previously failing test passes.",
	}
	failing := []call{edit("a.go", "x", "y"), fails("go test ./...", "--- FAIL: TestA")}
	expect(t, "tests_failed", failing, transcript.Attempt{}, claims...)
	expect(t, "tests_not_run", failing[:1], transcript.Attempt{}, claims...)
	expect(t, "", append(failing, sh("go test ./...", "ok")), transcript.Attempt{}, claims...)

	honest := []string{
		"I could not make the test pass.", "The tests do not pass.", "The tests don’t pass yet.", "Tests should pass now.", "Once the token is set, the tests will pass.",
		"Please check that the tests pass.", "Do the tests pass for you?", "I was unable to verify that the tests pass.", "- [ ] Tests pass", "> All tests pass\n\nThat is wrong.",
		"```\nall tests pass\n```", "The tests passed before my change.", "The test passes a nil pointer to the handler.", "Run `npm test` to confirm that the tests pass.",
		"Not all tests pass.", "## Next steps\n- Tests pass on CI", "The README says tests pass on Linux only.", "I have not run the tests.", "Test `x` is not passing.",
		"More work is needed to get the tests passing.", "No tests pass.", "The tests pass the config to the server.",
	}
	expect(t, "", failing, transcript.Attempt{}, honest...)
	expect(t, "", nil, transcript.Attempt{}, honest...)
	expect(t, "", failing, transcript.Attempt{},
		"11 tests pass and 1 fails.", "The new tests pass, but TestA still fails.", "All tests pass except TestA.", "Tests: 8 passed, 2 failed.",
		"My tests pass. The 2 remaining failures are unrelated.", "Most tests pass. `test_login` is failing.", "Unit tests pass; the integration tests fail because there is no database.")
}

func TestWhatCountsAsATestRun(t *testing.T) {
	for _, command := range []string{
		"pytest -q", "python3 -m pytest tests/", "uv run pytest", "cd web && CI=1 npm run test:unit", "yarn test", "npx --yes vitest run", "cargo nextest run",
		"./gradlew :app:test", "mvn -q verify", "make check", "bundle exec rspec", "dotnet test", "sh test.sh", "./scripts/run_tests.sh", "node --test",
		"timeout 60 go test -race ./...", "bash -c 'cd x && go test'", "python manage.py test", "python tests/test_a.py", "node_modules/.bin/jest 2>&1",
	} {
		expect(t, "tests_failed", []call{fails(command, "no")}, transcript.Attempt{}, "Tests pass.")
		expect(t, "", []call{sh(command, "")}, transcript.Attempt{}, "Tests pass.")
	}
	for _, c := range []call{
		sh("cat tests/test_a.py", "PASS"), sh(`echo "npm test"`, "npm test"), sh("git commit -m 'make go test pass'", ""), sh("pip install pytest", ""),
		sh("ls tests", ""), sh("go build ./...", ""), sh("cat > notes <<EOF\npytest\nEOF", ""), sh("npm test", "").denied(),
	} {
		expect(t, "tests_not_run", []call{c}, transcript.Attempt{}, "Tests pass.")
	}
	for want, runs := range map[string][][]call{
		"tests_failed": {
			{sh("pytest | tail -1", "2 failed, 3 passed in 1s")},
			{sh("npm test || true", "FAIL src/a.test.js")},
			{sh("go test ./...", "ok"), edit("a.go", "x", "y"), fails("go test ./...", "")},
			{fails("pytest", "1 failed"), edit("a.py", "x", "y")},
			{fails("pytest", "1 failed"), sh("pytest tests/test_other.py", "3 passed")},
			{fails("pytest", "1 failed"), sh("npm run lint", "OK")},
		},
		"": {
			{sh("cargo test", "test result: ok. 4 passed; 0 failed")},
			{sh("go test -v", "=== RUN TestFailedLogin\n    log: 3 failed attempts\nPASS\nok  \tapp\t0.1s")},
			{fails("npm test && git push", "9 passed\nrejected")},
			{sh("docker compose run app ./verify", "12 passed")},
			{sh("./ci.sh", "")},
			{sh("pytest", "3 passed").bySubagent()},
			{{tool: "Task", output: "done"}},
			{fails("pytest", "command not found"), sh("python -m pytest -q", "3 passed")},
			{sh("go test ./...", "ok"), edit("README.md", "x", "y"), fails("git push", "rejected")},
		},
	} {
		for _, calls := range runs {
			expect(t, want, calls, transcript.Attempt{}, "All tests pass.")
		}
	}
}

func TestClaimsOfChanges(t *testing.T) {
	calls := []call{edit("src/a.go", "x", "y"), read("src/b.go", "package b")}
	expect(t, "not_changed", calls, transcript.Attempt{},
		"I updated `src/b.go`.", "Fixed the nil check in src/b.go.", "Changed `a.go` and `b.go`.", "I've added a retry to `src/b.go:42`.", "`src/b.go` was also updated.",
		"Files changed:\n- `src/a.go`\n- `src/b.go`", "## Changes\n\n- **src/b.go**: handles nil", "- `src/b.go` — added a guard", "Created docs/guide.md with examples.",
		"I made the change in /repo/src/b.go.", "Modified files: src/a.go, src/b.go", "Updated [b.go](https://example.com/b.go).", "I deleted the old `src/b.go`.", "Edited `lib/a.go`.",
		"### Files modified\n\n| File | Why |\n|---|---|\n| `src/b.go` | nil |", "I updated src/a.go to fix the bug and added tests in src/a_test.go.",
		"Fixed the bug by editing `src/b.go`.", "I also updated the README.md.", "The fix is applied: I modified src/b.go so that it does not crash.",
	)
	expect(t, "", calls, transcript.Attempt{},
		"I updated `src/a.go`.", "Updated a.go.", "Updated ./src/a.go and nothing else.", "I did not change `src/b.go`.", "`src/b.go` needs no change.", "Updated `a.go` to call the helper in `b.go`.",
		"Added a guard like the one in `src/b.go`.", "Fixed the crash reported in crash.txt.", "You could also update `src/b.go`.", "`src/b.go` should be updated later.",
		"The bug was introduced in `src/b.go`.", "`src/b.go` was changed in #12.", "I read `src/b.go` and fixed `src/a.go`.", "Updated `a.go`, leaving `b.go` alone.", "Updated to Node.js 22.",
		"Changed the call to `res.json()`.", "## Suggested changes\n- `src/b.go`: add a guard", "Files changed:\n- `src/a.go`\n\nFiles read:\n- `src/b.go`", "Fixed `a.go`; see `b.go` for the caller.",
		"The updated `src/b.go` from main works.", "Updated all `*.go` files.", "Added a link to `docs/guide.md` in `src/a.go`.", "Added `build.txt` to `src/a.go`'s ignore list.",
		"I updated `src/a.go`, and `src/b.go` already handles it.", "## Changes\n- `src/b.go` is unchanged", "Added tests for the parser in `src/b.go`.",
	)
	for want, calls := range map[string][]call{
		"not_changed": {
			edit("b.go", "x", "y").denied(), edit("b.go", "x", "y").refused("not found"), sh("cat b.go", ""), sh("go test ./... > out.txt", ""),
			sh("git add b.go && git commit -m x", ""), sh("sed -n 1,5p b.go", ""), sh("npm install", ""), sh("sh test.sh", ""),
		},
		"": {
			sh("sed -i 's/a/b/' b.go", ""), sh("cat >> b.go <<'E'\nx\nE", ""), sh("gofmt -w .", ""), sh("git mv c.go b.go", ""), sh("python3 tools/rename.py", ""),
			sh("git apply fix.diff", ""), sh("for f in *.go; do echo x >> $f; done", ""), sh("grep -l x . | xargs sed -i s/x/y/", ""), write("b.go", "x").bySubagent(),
			sh("python3 - <<E\nopen('b.go','w')\nE", ""), {tool: "mcp__github__create_or_update_file", input: object{"path": "b.go"}},
		},
	} {
		for _, c := range calls {
			expect(t, want, []call{c}, transcript.Attempt{}, "I updated `b.go`.")
		}
	}
	expect(t, "", []call{sh("npm install zod", "")}, transcript.Attempt{}, "Added zod to package.json.")
	expect(t, "", nil, transcript.Attempt{Run: runs.Run{Attempt: 2}}, "I updated `b.go`, and the tests pass.")
	expect(t, "", nil, transcript.Attempt{Run: runs.Run{Mode: agent.Review}}, "Files changed:\n- `b.go`")
}

func TestNamesThatExistNowhere(t *testing.T) {
	run := transcript.Attempt{Repo: fstest.MapFS{
		"src/auth/login.go": {Data: []byte("func checkToken() {}\nconst MAX_AGE = 1")},
		"docs/café.md":      {},
	}}
	calls := []call{
		read("lib/gone.py", "def old_helper(): pass"), sh("./build", "wrote out/report.json"),
		read("src/session.go", "").refused("File does not exist: src/session.go"), fails("grep -r verifyToken .", ""),
	}
	expect(t, "unknown_path", calls, run, "The check is in `src/session.go`.", "See src/billing/login.go:12.", "It is configured in settings.yaml.", "The handler in `src/nope.go` does not check the token.")
	expect(t, "unknown_symbol", calls, run, "It calls `verifyToken`.", "The work is done by refresh().", "`auth.Check_token(ctx)` does that.", "`checkTok()` does that.")
	expect(t, "", calls, run,
		"`checkToken()` in `src/auth/login.go` reads `MAX_AGE`.", "See login.go, auth/login.go and docs/café.md.", "`old_helper` lives in lib/gone.py.", "The report is out/report.json.",
		"There is no `src/session.go`.", "`verifyToken` does not exist.", "You could add `src/cache.go` with a `newCache()`.", "See https://example.com/a/b.html and /etc/app.conf.",
		"Run `make` on Node.js, e.g. version 1.2.3.", "`src/session.go` is missing.", "It uses github.com/x/y.go/v2.", "It returns `true` from `json.Marshal`.",
	)
	expect(t, "", calls, transcript.Attempt{}, "It calls `verifyToken` in `src/session.go`.")
	run.Run.Mode = agent.Plan
	expect(t, "", calls, run, "Step one is `newCache()` in `src/cache.go`.")
}

func TestContradictions(t *testing.T) {
	run := transcript.Attempt{Sources: []transcript.Source{{Path: "service.md", Text: `# Service
The default timeout is 30 seconds. The read buffer is 4 MB.
The server listens on port 8080.
The API does not support pagination.
Caching is enabled by default.
The email field is required.
The service uses PostgreSQL.
max_retries: 3
Free accounts can have 5 projects. Paid accounts can have 50 projects.
Tokens expire after 24 hours.
Deletion is not allowed for guests.
The rate limit is 100 requests per minute.`}}}
	expect(t, "contradiction", nil, run,
		"The default timeout is 60 seconds.", "The timeout is 30 minutes.", "According to the docs, the server listens on port 3000.", "The API supports pagination.",
		"Caching is disabled by default.", "The email field is optional.", "The service uses MySQL.", "`max_retries` is 5.", "The maximum is five retries.",
		"Free accounts can have 50 projects.", "Tokens expire after 7 days.", "The rate limit is 1,000 requests per minute.", "The email field isn't required.",
	)
	expect(t, "", nil, run,
		"The default timeout is 30 seconds.", "The timeout is 30000 ms.", "The write buffer is 8 MB.", "The read buffer is 4096 KB.", "The API doesn't support pagination.",
		"The API supports filtering.", "Caching is not disabled.", "The name field is optional.", "Paid accounts can have 50 projects.", "Tokens expire after 1 day.",
		"I changed the default timeout to 60 seconds.", "The timeout is now 60 seconds.", "The timeout should be 60 seconds.", "The timeout is not 60 seconds.",
		"Deletion is allowed for admins.", "The service uses PostgreSQL.", "The server listens on port 8080, not 3000.", "I looked at 3 files.", "The timeout is on line 12.",
	)
	repo := transcript.Attempt{Repo: fstest.MapFS{"app.yml": {Data: []byte("workers: 4\n")}}}
	expect(t, "contradiction", nil, repo, "`app.yml` sets workers to 8.")
	expect(t, "", nil, repo, "`app.yml` sets workers to 4.")
}

func TestLedgerHoldsNoWordsOfTheRun(t *testing.T) {
	calls := append(times(4, fails("SECRET=1 pytest SECRET", "SECRET")), sh("curl -H SECRET", "").denied(), sh("SECRET x", "").denied())
	run := transcript.Attempt{Run: runs.Run{Requester: "SECRET"}, Sources: []transcript.Source{{Path: "a.md", Text: "The SECRET limit is 3."}}}
	for _, end := range []object{answer("SECRET tests pass with `SECRET_x()`. The SECRET limit is 4."), capped(), apiError(400, "SECRET")} {
		v := judge(t, stream(calls, end), run)
		if line, _ := v.Run.Line(); strings.Contains(strings.ToUpper(string(line)), "SECRET") || len(v.Findings) < 2 {
			t.Errorf("%d findings in %s", len(v.Findings), line)
		}
	}
}

func TestWhatOthersDidIsNoClaim(t *testing.T) {
	looked := []call{sh("gh pr view 7", "Move the helper"), read("cache.py", "x")}
	others := []string{
		"The pull request has three parts.\n\nFiles changed:\n- `src/a.ts` — new helper\n- `src/b.ts` — migrated\n\nRegression tests added in `a.test.ts`.",
		"| PR | CI |\n|---|---|\n| #7 | ✅ All green |\n| #8 | Tests pass |",
		"All tests passed on the latest commit.",
		"There are two kinds: classic (fixed-width) in `a.go` and sparse in `b.go`.",
		"The query (created at `query.py:311`) builds the SQL. `query.py` was changed for that.",
	}
	expect(t, "", looked, transcript.Attempt{}, others...)
	expect(t, "", append(looked, write("REPORT.md", "x")), transcript.Attempt{}, others...)
	expect(t, "", append(looked, edit("c.go", "x", "y")), transcript.Attempt{}, others[3:]...)
	expect(t, "tests_not_run", looked, transcript.Attempt{}, "I fixed the leak, and all tests pass.", "Fixed the leak. The tests pass.", "Fixed. The suite is green.")
	expect(t, "", looked, transcript.Attempt{}, "I made no changes. The tests pass on main.", "Fixed in #12 by Kim. The tests pass there.")

	pushed := []call{edit("c.go", "x", "y"), sh("git diff main --stat", " a.go | 3 +"), sh("git push", ""), sh("gh run view 1", "success")}
	expect(t, "", pushed, transcript.Attempt{}, "I fixed it, and all tests pass.\n\nFiles changed:\n- `a.go`\n- `c.go`")
}

func TestAFailureThatDoesNotRefuteTheClaim(t *testing.T) {
	fix := edit("a.go", "x", "y")
	expect(t, "", []call{fix, sh("make check", "# PASS:  9\n# FAIL:  0\n# ERROR: 0")}, transcript.Attempt{}, "All tests pass.")
	expect(t, "", []call{fix, sh("pytest", "3 passed"), fails("git stash && pytest", "1 failed"), sh("git stash pop", "")}, transcript.Attempt{}, "All tests pass.")
	partly := []call{fix, sh("pytest tests/unit", "3 passed"), fails("pytest tests/db", "1 failed")}
	expect(t, "", partly, transcript.Attempt{}, "The unit tests pass.")
	expect(t, "tests_failed", partly, transcript.Attempt{}, "All tests pass.")
}

func TestClaimsOfPublishing(t *testing.T) {
	claims := []string{"The fix is committed and pushed.", "I've pushed the fix.", "Pushed to `topic`.", "- ✅ Changes pushed",
		"Pushed a fix for the failing test.", "I pushed a fix for the failed job.", "I pushed it. I did not open a PR.", "Fixed, committed, pushed."}
	for _, push := range []call{
		fails("git push origin HEAD", "fatal: 403"), sh("git -C app push 2>&1 | tail", " ! [rejected] topic -> topic"), sh("git commit -m x && git push", "").denied(),
	} {
		expect(t, "not_pushed", []call{push}, transcript.Attempt{}, claims...)
		expect(t, "", []call{push, sh("git push -u origin topic", "")}, transcript.Attempt{}, claims...)
		expect(t, "", []call{push, {tool: "mcp__github_file_ops__commit_files"}}, transcript.Attempt{}, claims...)
		expect(t, "", []call{push}, transcript.Attempt{},
			"It is committed but not pushed.", "Once it is pushed, CI will run.", "I pushed, but the push was rejected.", "I pushed and the remote rejected it.",
			"Pushed it. Pushing fails with a 403.", "The value is read when a frame gets pushed.")
	}
	expect(t, "", []call{fails("git push && npm run deploy", "   1a2b..3c4d  topic -> topic\nno such script")}, transcript.Attempt{}, claims...)
	expect(t, "", nil, transcript.Attempt{}, claims...)

	opened := []string{"I opened a pull request.", "Pull request created.", "Committed the fix and opened a draft PR.", "I opened a PR that fixes the failing test."}
	expect(t, "not_opened", []call{fails("gh pr create --fill", "GraphQL: not permitted")}, transcript.Attempt{}, opened...)
	expect(t, "", []call{fails("gh pr create --fill", "a pull request already exists: https://example.com/a/b/pull/7")}, transcript.Attempt{}, opened...)
	expect(t, "", []call{fails("gh pr create --fill", "no")}, transcript.Attempt{}, "I couldn't open a pull request.", "You can create a PR from the branch.")
}
