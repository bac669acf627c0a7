package transcript_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/test/property"
)

// noisy is a failing command, five times over, whose output changes only as the format says.
func noisy(format string) []call {
	return each(5, func(i int) []call { return []call{fails("./repro", "boom\n"+fmt.Sprintf(format, i+1))} })
}

func step(i int) call { return edit("a.go", fmt.Sprint("v", i), fmt.Sprint("v", i+1)) }

func TestLoops(t *testing.T) {
	failing := fails("npm test", "FAIL login.test.js\n1 failed, 8 passed")
	for name, tc := range map[string]struct {
		calls []call
		want  string
	}{
		"one failing command":       {times(4, failing), "repeat"},
		"one succeeding command":    {times(4, sh("git status", "clean")), "repeat"},
		"one file read on and on":   {times(12, read("a.go", "package a")), "repeat"},
		"an edit that never fits":   {times(4, edit("a.go", "x", "y").refused("String to replace not found")), "repeat"},
		"a denied call":             {times(4, sh("git push", "").denied()), "repeat"},
		"a failure behind a pipe":   {each(5, func(i int) []call { return []call{step(i), sh("go test ./... | tail", "--- FAIL: TestA")} }), "repeat"},
		"edits that change nothing": {each(5, func(i int) []call { return []call{step(i), failing} }), "repeat"},
		"reading between failures":  {each(4, func(i int) []call { return []call{failing, read(fmt.Sprint(i), "x")} }), "repeat"},
		"one file between searches": {each(6, func(i int) []call { return []call{read("a.go", "x"), sh(fmt.Sprint("grep x", i), "")} }), "repeat"},
		"described anew each time": {each(4, func(i int) []call {
			c := fails("make", "no rule")
			c.input["description"], c.input["timeout"] = fmt.Sprint("try ", i), 1000*i
			return []call{c}
		}), "repeat"},
		"go's timings":               {noisy("FAIL\texample.com/a\t0.0%d3s"), "repeat"},
		"pytest's timings":           {noisy("=== 1 failed in 1.%d2s ==="), "repeat"},
		"jest's timings":             {noisy("Time:        2.%d s"), "repeat"},
		"milliseconds":               {noisy("✕ logs in (%d1 ms)"), "repeat"},
		"minutes and seconds":        {noisy("real\t1m%d.250s"), "repeat"},
		"clock times":                {noisy("2026-12-01T10:00:0%dZ error"), "repeat"},
		"bracketed times":            {noisy("[10:15:3%d] error"), "repeat"},
		"addresses":                  {noisy("<Foo object at 0x7f3a2c%d4d90>"), "repeat"},
		"process ids":                {noisy("worker pid=412%d died"), "repeat"},
		"temporary files":            {noisy("cannot open /tmp/tmpab%dxq/x"), "repeat"},
		"request ids":                {noisy("id 3f2b8c1e-aaaa-bbbb-cccc-12345678901%d"), "repeat"},
		"polling with a bad token":   {times(4, fails("gh run view 7", "HTTP 401: Bad credentials")), "repeat"},
		"sleeping before tests":      {times(5, sh("sleep 1", ""), failing), "cycle"},
		"a network that stays down":  {times(6, fails("npm ci", "npm ERR! ECONNRESET")), "repeat"},
		"two steps":                  {times(3, read("a.go", "x"), failing), "cycle"},
		"three steps":                {times(3, read("a.go", "x"), sh("grep y", "z"), sh("ls", "a.go")), "cycle"},
		"seven steps":                {times(3, each(7, func(i int) []call { return []call{read(fmt.Sprint(i), "x")} })...), "cycle"},
		"a parallel batch":           {times(3, read("a", "1"), read("b", "2").inParallel(), read("c", "3").inParallel()), "cycle"},
		"after honest work":          {slices.Concat(each(30, func(i int) []call { return []call{step(i)} }), times(4, failing)), "repeat"},
		"an edit and its undoing":    {times(2, edit("a.go", "x", "y"), edit("a.go", "y", "x")), "undo"},
		"undoing, with tests":        {times(2, edit("a.go", "x", "y"), fails("go test", "A"), edit("a.go", "y", "x"), fails("go test", "B")), "undo"},
		"two versions of whole file": {times(2, write("a.go", "one"), write("a.go", "two")), "undo"},
		"too many steps":             {each(501, func(i int) []call { return []call{step(i)} }), "too_many_steps"},

		"three tries":             {times(3, failing), ""},
		"a flaky test":            {append(times(3, failing), sh("npm test", "9 passed")), ""},
		"a network that recovers": {append(times(4, fails("npm ci", "npm ERR! ETIMEDOUT")), sh("npm ci", "ok")), ""},
		"fewer failures each time": {each(9, func(i int) []call {
			return []call{step(i), fails("pytest", fmt.Sprintf("%d failed in 0.5s", 9-i))}
		}), ""},
		"a moving error":            {noisy("main.go:%d2:10: undefined"), ""},
		"another value":             {noisy("expected 10, got %d"), ""},
		"another test":              {noisy("FAIL: test_case_%d"), ""},
		"green after each edit":     {each(12, func(i int) []call { return []call{step(i), sh("go test ./...", "ok")} }), ""},
		"status after each edit":    {each(12, func(i int) []call { return []call{step(i), sh("git status -s", "M a.go")} }), ""},
		"edits by sed":              {each(12, func(i int) []call { return []call{sh(fmt.Sprintf("sed -i s/a/b/ f%d", i), ""), sh("ls", "f")} }), ""},
		"one edit in many files":    {each(12, func(i int) []call { return []call{edit(fmt.Sprint(i, ".go"), "old", "new")} }), ""},
		"a swap in two files":       {[]call{edit("a", "x", "y"), edit("b", "y", "x"), edit("c", "x", "y"), edit("d", "y", "x")}, ""},
		"a debug line, taken out":   {[]call{edit("a.go", "x", "x; print"), failing, edit("a.go", "x; print", "x"), step(1)}, ""},
		"three ideas, each undone":  {each(3, func(i int) []call { return []call{edit("a", "x", fmt.Sprint(i)), edit("a", fmt.Sprint(i), "x")} }), ""},
		"a file that grows":         {each(8, func(i int) []call { return []call{write("a.go", fmt.Sprint(i))} }), ""},
		"searches that find naught": {each(12, func(i int) []call { return []call{fails(fmt.Sprint("grep name", i), "")} }), ""},
		"a log that grows":          {each(8, func(i int) []call { return []call{read("out.txt", fmt.Sprintf("took %ds", i))} }), ""},
		"one call twice in a reply": {[]call{failing, failing.inParallel(), failing.inParallel(), failing.inParallel()}, ""},
		"subagents read one file":   {times(6, read("README.md", "x").bySubagent()), ""},
		"paging through a site": {each(8, func(i int) []call {
			return []call{{tool: "mcp__browser__next", output: "ok"}, {tool: "mcp__browser__snapshot", output: fmt.Sprint("page ", i)}}
		}), ""},
		"waiting for checks":       {times(20, fails("gh pr checks 12", "build pending")), ""},
		"waiting for a run":        {times(20, sh("sleep 30 && gh run view 7 --json status", "in_progress")), ""},
		"waiting for a server":     {times(10, sh("sleep 2", ""), fails("curl localhost:3000", "curl: (7) Connection refused")), ""},
		"waiting for health":       {times(10, fails("curl -sf http://localhost/health", "")), ""},
		"waiting for a pod":        {times(10, sh("kubectl get pods", "web Pending")), ""},
		"waiting for a file":       {times(10, sh("sleep 5; cat out.txt", "working")), ""},
		"waiting for a background": {times(10, call{tool: "BashOutput", input: object{"bash_id": "1"}, output: "running"}), ""},
		"waiting through MCP":      {times(10, call{tool: "mcp__github_ci__get_ci_status", output: "pending"}), ""},
	} {
		t.Run(name, func(t *testing.T) {
			v := judge(t, stream(tc.calls, capped()), transcript.Attempt{})
			if got := kinds(v); got != tc.want || v.Run.Loop != (tc.want != "") {
				t.Errorf("found %q, want %q: %v", got, tc.want, v.Run.Findings)
			}
		})
	}
}

func TestLoopIsOneFindingWithItsEvidence(t *testing.T) {
	v := judge(t, stream(append([]call{step(0)}, times(9, read("src/a.go", "x"))...), capped()), transcript.Attempt{})
	if want := "[the same Read call gave the same result 9 times, from step 2 (src/a.go)]"; fmt.Sprint(v.Run.Findings) != want {
		t.Errorf("got %v, want %s", v.Run.Findings, want)
	}
}

func TestNewResultsAreNeverALoop(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		calls := rapid.SliceOfN(rapid.SampledFrom([]call{sh("ls", ""), fails("go test", ""), read("a", "")}), 1, 40).Draw(rt, "calls")
		for i := range calls {
			calls[i].output += fmt.Sprint(i, " items")
		}
		if v := judge(t, stream(calls, capped()), transcript.Attempt{}); v.Run.Loop {
			rt.Fatal(v.Run.Findings)
		}
	})
}
