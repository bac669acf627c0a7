package hook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/test/testbin"
)

// BenchmarkProcess times the hook as Claude Code meets it: as a whole process,
// in a repository with a config, beside a transcript of 50 MB.
func BenchmarkProcess(b *testing.B) {
	dir := b.TempDir()
	transcript := filepath.Join(dir, "transcript.jsonl")
	save(b, transcript, strings.Repeat(`{"type":"user"}`+"\n", 50<<20/16))
	save(b, filepath.Join(dir, ".github/scopefit.yml"), "turns: {max: 150}\n")
	write := func(path, content string) func(int) object {
		return func(int) object {
			return object{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": object{"file_path": filepath.Join(dir, path), "content": content}}
		}
	}
	testRun := func(lines int) func(int) object {
		return func(i int) object {
			event := batch(i, "go test ./...", fmt.Sprint("Exit code 1\n", strings.Repeat("--- FAIL: TestA (0.02s)\n", lines), i, " failed"))
			event["hook_event_name"] = "PostToolBatch"
			return event
		}
	}
	for _, bc := range []struct {
		name  string
		event func(i int) object
	}{
		{"source file", write("main.go", green)},
		{"source file of 1 MB", write("main.go", strings.Repeat(unreadable, 8))},
		{"Markdown that is no spec", write("README.md", green)},
		{"prompt", func(int) object { return object{"hook_event_name": "UserPromptSubmit", "prompt": "Fix the login bug"} }},
		{"tool call with 3 KB of output", testRun(125)},
		{"tool call with 30 KB of output", testRun(1250)},
		{"spec of 6 KB", write("spec-a.md", green)},
		{"spec of 125 KB", write("spec-a.md", unreadable)},
	} {
		b.Run(bc.name, func(b *testing.B) {
			binary, home := testbin.Scopefit(b), b.TempDir()
			var times []time.Duration
			var processor time.Duration
			for b.Loop() {
				event := bc.event(len(times))
				event["session_id"], event["cwd"], event["transcript_path"] = "session", dir, transcript
				in, _ := json.Marshal(event)
				var stderr strings.Builder
				cmd := exec.Command(binary, "hook")
				cmd.Env, cmd.Stdin, cmd.Stderr = []string{"HOME=" + home, "SCOPEFIT_MAX_TURNS=200"}, bytes.NewReader(in), &stderr
				start := time.Now()
				if _, err := cmd.Output(); err != nil || stderr.Len() > 0 {
					b.Fatal(err, &stderr)
				}
				times = append(times, time.Since(start))
				processor += cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
			}
			slices.Sort(times)
			b.ReportMetric(processor.Seconds()*1000/float64(len(times)), "cpu-ms")
			b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
			b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
		})
	}
}
