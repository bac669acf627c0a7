package transcript_test

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/scopefit/scopefit/internal/test/testbin"
)

// BenchmarkProcess gives the time and peak memory of record and usage as whole
// processes, at two sizes ten times apart.
func BenchmarkProcess(b *testing.B) {
	source := strings.Repeat("  12\tfunc handleRequest(w http.ResponseWriter, r *http.Request) error { return nil }\n", 200)
	log := strings.Repeat("=== RUN   TestLogin/case_12\n    login_test.go:41: got error 7, want none (0.02s)\n", 100)
	for _, shape := range []struct {
		name, command, head, tail string
		piece                     func(i int) []byte
		megabytes                 int
	}{
		{name: "ordinary steps", command: "record --json", megabytes: 200, piece: func(i int) []byte {
			steps := stream([]call{read(fmt.Sprint(i), source), step(i), fails("go test ./...", fmt.Sprint(log, i, " failed"))}, nil)
			return bytes.ReplaceAll(steps, []byte(`"msg`), fmt.Appendf(nil, `"msg%d_`, i))
		}},
		{name: "tiny steps", command: "record --json", megabytes: 200, piece: func(i int) []byte {
			return bytes.ReplaceAll(stream([]call{sh(fmt.Sprint("make part", i), "ok")}, nil), []byte(`"msg`), fmt.Appendf(nil, `"msg%d_`, i))
		}},
		{name: "one output", command: "record --json", megabytes: 200, head: `[{"type":"user","message":{"content":"`, tail: `"}}]`,
			piece: func(int) []byte { return bytes.Repeat([]byte(`a line\n`), 1000) }},
		{name: "ledger", command: "usage --json --ledger", megabytes: 50, piece: func(i int) []byte {
			return fmt.Appendf(nil, `{"v":1,"id":"%016x","attempt":1,"time":"2026-12-01T09:30:00Z","repository":"acme/app","issue":%[1]d,"mode":"implement",`+
				`"model":"claude-opus-5-6","max_turns":90,"outcome":"success","turns":53,"duration_ms":400000,"cost_usd":1.5,"next":"done","reason":"the run finished",`+
				`"tokens":{"claude-opus-5-6":{"input":5000,"output":20000,"cache_read":3000000,"cache_write":90000}}}`+"\n", i)
		}},
	} {
		for _, megabytes := range []int{shape.megabytes / 10, shape.megabytes} {
			b.Run(fmt.Sprint(shape.name, "/", megabytes, "MB"), func(b *testing.B) {
				path := filepath.Join(b.TempDir(), "input")
				fill(b, path, shape.head, shape.tail, megabytes<<20, shape.piece)
				binary := testbin.Scopefit(b)
				for b.Loop() {
					cmd := exec.Command(binary, append(strings.Fields(shape.command), path)...)
					if out, err := cmd.CombinedOutput(); err != nil {
						b.Fatalf("%v: %s", err, out)
					}
					b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
					b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MB")
				}
			})
		}
	}
}

// fill streams the file out, as a child's peak memory starts from its parent's.
func fill(b *testing.B, path, head, tail string, size int, piece func(i int) []byte) {
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	out := bufio.NewWriter(file)
	fmt.Fprint(out, head)
	for i := 0; size > 0; i++ {
		n, err := out.Write(piece(i))
		if size -= n; err != nil {
			b.Fatal(err)
		}
	}
	if fmt.Fprint(out, tail); out.Flush() != nil {
		b.Fatal(out.Flush())
	}
}
