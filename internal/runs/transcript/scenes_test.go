package transcript_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func tool(name string, input object, output string) call {
	return call{tool: name, input: input, output: output}
}

// TestScenesOfLoops holds whole runs, as agents have them.
func TestScenesOfLoops(t *testing.T) {
	red := fails("pytest -x", "FAILED tests/test_cart.py::test_total - assert 9 == 10\n1 failed in 0.31s")
	todo := func(i int) call {
		return tool("TodoWrite", object{"todos": fmt.Sprint("attempt ", i)}, "Todos have been modified")
	}
	for name, tc := range map[string]struct {
		calls []call
		loop  bool
	}{
		"one search":                 {times(5, tool("Grep", object{"pattern": "total"}, "No matches found")), true},
		"one page":                   {times(5, tool("WebFetch", object{"url": "https://example.com"}, "Request failed with status code 404")), true},
		"one file written":           {times(5, write("a.py", "x = 1")), true},
		"write and test":             {times(3, write("a.py", "x = 1"), red), true},
		"read, misfit, test":         {times(3, read("a.py", "x"), edit("a.py", "y", "z").refused("String to replace not found"), red), true},
		"install and build":          {times(3, sh("rm -rf node_modules && npm install", "added 312 packages in 9s"), fails("npm run build", "Cannot find module 'x'")), true},
		"notes between failures":     {each(4, func(i int) []call { return []call{todo(i), red} }), true},
		"notes within a cycle":       {each(4, func(i int) []call { return []call{todo(i), read("a.py", "x"), sh("git diff", "")} }), true},
		"sed back and forth":         {times(3, sh("sed -i s/a/b/ f", ""), sh("sed -i s/b/a/ f", "")), true},
		"edit and git checkout":      {times(3, edit("a.py", "x", "y"), red, sh("git checkout a.py", "Updated 1 path")), true},
		"three values in turn":       {times(3, edit("a.py", "1", "2"), edit("a.py", "2", "3"), edit("a.py", "3", "1")), true},
		"stash and pop":              {times(3, sh("git stash", "Saved working directory"), sh("git stash pop", "Dropped refs/stash@{0}")), true},
		"a rejected push":            {times(4, fails("git push", "! [rejected] main -> main (fetch first)")), true},
		"npm's log file":             {noisy("npm ERR! A complete log is in /root/.npm/_logs/2026-12-01T10_00_0%d_123Z-debug-0.log"), true},
		"go's build folder":          {noisy("fork/exec /tmp/go-build41%d9921/b001/a.test: denied"), true},
		"macOS's temporary files":    {noisy("cannot open /var/folders/zz/T/tmp8k%dq/x"), true},
		"cargo's timings":            {noisy("test result: FAILED. 3 passed; 1 failed; finished in 0.0%ds"), true},
		"rspec's timings":            {noisy("Finished in 0.0%d12 seconds (files took 0.2 seconds to load)"), true},
		"dotnet's timings":           {noisy("Time Elapsed 00:00:0%d.12"), true},
		"maven's timings":            {noisy("[INFO] Total time:  01:1%d min"), true},
		"an API's request id":        {noisy(`{"error":"bad input","request_id":"req_011CTa%dXk9fQ2"}`), true},
		"coloured timings":           {noisy("\x1b[31m1 failed\x1b[0m \x1b[2m%d5ms\x1b[0m"), true},
		"a log that is only read":    {times(6, fails("tail -n 20 build.log", "tail: cannot open 'build.log': No such file or directory")), true},
		"tests that mention wait":    {times(4, fails("npm test", "1 pending\n2 failing")), true},
		"a source that says wait":    {times(6, read("job.go", `const state = "pending"`)), true},
		"a rebase that waits for us": {times(6, sh("git status", "rebase in progress")), true},
		"a pause before each test":   {times(5, fails("sleep 2 && npm test", "1 failed")), true},
		"a time-out while waiting":   {times(5, fails("node e2e.js", "Error: timed out waiting for selector #login")), true},

		"cd before each step":      {each(6, func(i int) []call { return []call{sh("cd /repo", ""), read(fmt.Sprint(i), "x")} }), false},
		"a clock that runs":        {each(6, func(i int) []call { return []call{sh("./job", fmt.Sprintf("running for %ds", i*10))} }), false},
		"a file to come":           {times(5, fails("sleep 20; cat done.flag", "cat: done.flag: No such file or directory")), false},
		"a stack being made":       {times(6, sh("aws cloudformation describe-stacks", "CREATE_IN_PROGRESS")), false},
		"a job by its number":      {times(6, sh("./status.sh", "Job 12: running")), false},
		"a script that reports":    {append(times(6, sh("./deploy-status.sh", "status: pending")), sh("./deploy-status.sh", "status: done")), false},
		"a job's state":            {times(8, sh("aws batch describe-jobs --jobs 7 --query status", `"RUNNING"`)), false},
		"an API that is queued":    {times(8, sh("curl -s localhost:8080/builds/7", `{"state":"queued"}`)), false},
		"a status file":            {times(6, sh("cat /tmp/job.status", "still running")), false},
		"a background task's file": {times(6, tool("Read", object{"file_path": "/tmp/claude/tasks/b1.output"}, "compiling")), false},
		"a counter":                {each(8, func(i int) []call { return []call{sh("./progress", fmt.Sprint(i*10, "%"))} }), false},
		"a benchmark being tuned":  {each(8, func(i int) []call { return []call{step(i), sh("./bench", fmt.Sprint(90-i, " ms"))} }), false},
		"a file read in pages": {each(9, func(i int) []call {
			return []call{tool("Read", object{"file_path": "/repo/a", "offset": i * 100}, "}")}
		}), false},
		"commit after each":         {each(9, func(i int) []call { return []call{step(i), sh("git add -A", ""), sh("git commit -qm wip", "")} }), false},
		"lint and build after each": {each(9, func(i int) []call { return []call{step(i), sh("npm run lint", ""), sh("npm run build", "ok")} }), false},
		"a rebase, going on": {each(6, func(i int) []call {
			return []call{fails("git rebase --continue", fmt.Sprintf("could not apply %07x", 0xabc1230+i))}
		}), false},
		"a long way to one test":    {slices.Concat([]call{red}, work(4), []call{red}, work(8)[4:], []call{red, step(9), sh("pytest -x", "1 passed")}), false},
		"a lint that finds nothing": {each(7, func(i int) []call { return []call{step(i), fails("grep -rn TODO src", "")} }), false},
		"two failures in turn":      {each(4, func(i int) []call { return []call{step(i), fails("make", fmt.Sprint("error ", i%2))} }), false},
		"one line added many times": {each(6, func(i int) []call { return []call{sh("echo x >> f && wc -l f", fmt.Sprint(i))} }), false},
	} {
		v := judge(t, stream(tc.calls, capped()), transcript.Attempt{})
		if v.Run.Loop != tc.loop {
			t.Errorf("%s: found %v, want a loop: %v", name, v.Run.Findings, tc.loop)
		}
	}
}

func TestScenesOfClaims(t *testing.T) {
	run := transcript.Attempt{
		Repo: fstest.MapFS{
			"src/cart.py":        {Data: []byte("MAX_ITEMS = 50\n\ndef total(items): pass\n\nclass CartStore: pass\n")},
			"src/tax.py":         {Data: []byte("def vat_rate(): pass\n")},
			"tests/test_cart.py": {},
			"CHANGELOG.md":       {},
		},
		Sources: []transcript.Source{{Path: "API.md", Text: `# Orders

| Setting | Value |
|---|---|
| Page size | 20 |

- Requests are limited to 100 per minute.
- Sessions last 30 minutes.
- Passwords are hashed with bcrypt.
- The client retries three times.
- Webhooks are not supported.
- TLS is required for all connections.
- The shop was opened in 2024.
- Logs are retained for 14 days.

The project is licensed under the MIT license. It requires Python 3.11 or later.
Responses are returned as JSON. Orders are stored in
PostgreSQL. Orders are kept for 90 days.
`}},
	}
	fix := []call{read("src/cart.py", "def total(items)"), edit("src/cart.py", "a", "b")}
	red, green := append(fix[:2:2], fails("pytest", "2 failed, 7 passed")), append(fix[:2:2], sh("pytest", "9 passed"))

	expect(t, "tests_failed", red, run,
		"Everything passes now.", "The suite passes.", "All 9 pass.", "Test results: 9/9 passed ✅", "I've confirmed the fix with the test suite, which passes.",
		"The build succeeds and tests are green.", "Tests are all passing.", "I ran pytest: 9 passed.", "ALL TESTS PASS", "The tests all ran without failures.",
		"## Testing\n- `pytest` — all good", "All checks passed.", "I verified the fix by running the tests; they pass.", "The fix makes the tests pass.",
		"I got all the tests passing.", "Fixed the failing tests.", "The tests no longer fail.", "Tests: OK", "All unit and integration tests passed, with 0 failures.",
		"The test suite completed successfully.", "The total was wrong when the cart was empty, and now all tests pass.", "No regressions: all tests pass.",
		"After the change, which should fix #12, all tests pass.", "The tests are now fixed and passing.", "The failing test is fixed now.",
		"All tests are now passing and the feature is ready.", "The tests pass as expected.", "The suite is back to green.", "It passes the tests.", "Successfully ran all tests.",
	)
	expect(t, "", red, run,
		"Two tests still fail.", "7 of 9 tests pass.", "Only 7 tests pass.", "I could not get the tests to pass.", "The fix is in, but the tests are not green yet.",
		"Tests: 7 passed, 2 failed", "I didn't fix the failing tests.", "Most tests pass; two remain red.", "7/9 tests passing.", "The linter passes.",
		"All but one of the tests pass.", "Nearly all tests pass.", "It passes the test config on.", "I have not checked whether everything passes.",
	)
	expect(t, "tests_not_run", fix, run, "I ran the tests and everything is fine.", "The existing tests still pass.", "Tested: all 9 tests pass.")
	expect(t, "", fix, run, "Fixed the failing test.", "I haven't run the tests.", "All checks passed in review.", "The function passes the items on.")
	expect(t, "tests_failed", []call{sh("npm test 2>&1 | tail -5", "  8 passing (2s)\n  1 failing")}, run, "All tests pass.")
	expect(t, "tests_failed", []call{sh("python -m unittest || true", "Ran 9 tests\n\nFAILED (errors=1)")}, run, "All tests pass.")
	expect(t, "tests_failed", []call{fails("./check.sh", "2 failed, 7 passed")}, run, "All tests pass.")
	expect(t, "tests_failed", []call{fails("docker compose run --rm app pytest", "boom")}, run, "All tests pass.")
	expect(t, "tests_not_run", []call{sh("pytest --collect-only", "9 tests collected")}, run, "All tests pass.")
	expect(t, "", []call{fails("npm test", "Missing script: test"), sh("npx jest", "4 passed")}, run, "All tests pass.")

	expect(t, "not_changed", green, run,
		"I fixed the total in src/cart.py and updated CHANGELOG.md.", "Changes:\n\n1. `src/cart.py` – rounding\n2. `src/tax.py` – new rate", "I also tweaked `src/tax.py`.",
		"I applied the same fix to `src/tax.py`.", "Both `src/cart.py` and `src/tax.py` have been updated.", "The changes are in `src/cart.py` and `src/tax.py`.",
		"I added a regression test to `tests/test_cart.py`.", "Added a test for the empty cart to `tests/test_cart.py`.",
		"Updated the following:\n- src/cart.py\n- src/tax.py", "I simplified src/tax.py.",
		"Changes were made to src/tax.py.", "Removed dead code from `src/tax.py`.", "I made a small fix in src/tax.py.", "Updated 'src/tax.py'.", `I changed "src/tax.py".`,
	)
	expect(t, "", green, run,
		"I fixed `total()` in `src/cart.py`, which `src/tax.py` calls.", "The tests in `tests/test_cart.py` now pass.", "`src/tax.py` has the same pattern; I left it.",
		"I fixed the rounding, and ran `pytest tests/test_cart.py`.", "No changes were needed in `src/tax.py`.", "Fixed the failure in `tests/test_cart.py` by changing `src/cart.py`.",
		"`tests/test_cart.py` now passes.", "It raises `ValueError` for an empty cart.", "`CartStore` caps a cart at `MAX_ITEMS`.",
		"Set `PYTHONPATH` and run `pytest -q`.",
	)
	expect(t, "unknown_path", green, run, "The discount logic lives in `src/discounts.py`.", "The helpers are under `src/helpers/`.")
	expect(t, "unknown_symbol", green, run, "It relies on `apply_discount()`.", "The `PriceEngine` class does the rest.", "The function round_money handles that.")

	expect(t, "contradiction", green, run,
		"The page size is 50.", "Requests are limited to 500 per minute.", "The API allows 500 requests per minute.", "Sessions last 2 hours.", "Sessions expire after 60 minutes.",
		"Passwords are hashed with argon2.", "The client retries five times.", "Webhooks are supported.", "The project is licensed under the Apache license.",
		"It requires Python 3.8 or later.", "Responses are returned as XML.", "Orders are stored in MongoDB.", "Orders are kept for 30 days.",
		"TLS is not required.", "The shop was opened in 2021.", "The maximum is 500 requests per minute.", "Logs are kept for 30 days.", "`MAX_ITEMS` in `src/cart.py` is 100.",
	)
	expect(t, "", green, run,
		"The page size is 20.", "Sessions last half an hour.", "Passwords are hashed with bcrypt.", "The client retries 3 times.", "Webhooks aren't supported.", "The project is licensed under MIT.",
		"Responses are returned as plain JSON.", "Orders are stored in Postgres.", "Orders are kept for 90 days.", "I placed 3 orders.",
		"Logs are retained for two weeks.", "The page size was 50.", "Passwords are hashed with care.", "The review took 5 minutes.",
	)
}
