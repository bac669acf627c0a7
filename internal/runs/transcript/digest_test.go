package transcript_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/test/property"
)

func captured(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile("../../../testdata/claude-code/" + name + ".jsonl")
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// asArray is the form of claude-code-action's execution file.
func asArray(stream []byte, indent string) []byte {
	var entries []json.RawMessage
	for line := range bytes.Lines(stream) {
		entries = append(entries, line)
	}
	array, _ := json.MarshalIndent(entries, "", indent)
	return array
}

func TestCapturedStreams(t *testing.T) {
	type answers struct {
		Outcome agent.Outcome
		Turns   int
		Loop    bool
		Next    runs.Next
	}
	for line := range bytes.Lines(captured(t, "streams")) {
		var tc struct {
			Stream string
			Expect answers
		}
		if err := json.Unmarshal(line, &tc); err != nil {
			t.Fatal(err)
		}
		t.Run(tc.Stream, func(t *testing.T) {
			file := captured(t, "stream/"+tc.Stream)
			v := judge(t, file, transcript.Attempt{})
			if got := (answers{v.Run.Outcome, v.Run.Turns, v.Run.Loop, v.Run.Next}); got != tc.Expect || !v.Consistent() {
				t.Errorf("got %+v and %v, want %+v", got, v.Findings, tc.Expect)
			}
			if want := runs.RoundDollars(0.008 * float64(tc.Expect.Turns)); *v.Run.CostUSD != want {
				t.Errorf("cost %v, want %v", *v.Run.CostUSD, want)
			}
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(file)
			for form, other := range map[string][]byte{
				"array":         asArray(file, "  "),
				"flat array":    asArray(file, ""),
				"UTF-16":        wide,
				"BOM and CRLF":  append([]byte("\ufeff"), bytes.ReplaceAll(file, []byte("\n"), []byte("\r\n\r\n"))...),
				"stderr too":    bytes.ReplaceAll(file, []byte("\n"), []byte("\nWarning: {odd\n")),
				"a broken line": slices.Concat([]byte(`{"type":"user","message":{"content":"cut`+"\n"), file),
			} {
				if diff := cmp.Diff(v.Run, judge(t, other, transcript.Attempt{}).Run); diff != "" {
					t.Errorf("%s:\n%s", form, diff)
				}
			}
		})
	}
}

func TestCutOffAnywhere(t *testing.T) {
	whole := captured(t, "stream/success")
	for _, file := range [][]byte{whole, asArray(whole, "  ")} {
		turns := 0
		for length := 0; length < len(file)-3; length += 97 {
			e := judge(t, file[:length], transcript.Attempt{}).Run
			if e.Outcome != agent.Incomplete || e.Turns < turns || e.CostUSD != nil && *e.CostUSD == 0 {
				t.Fatalf("cut at %d: %+v", length, e)
			}
			turns = e.Turns
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	for _, file := range []string{"# A README\n", `{"name":"package"}`, "\x00\x01\x02PNG"} {
		if _, err := transcript.Read(strings.NewReader(file), config.Default()); !errors.Is(err, transcript.ErrNotExecution) {
			t.Errorf("%q: %v", file, err)
		}
	}
}

func TestFinalMessageSurvivesAnyChunking(t *testing.T) {
	property.Check(t, func(rt *rapid.T) {
		message := "x" + rapid.StringOf(rapid.RuneFrom([]rune("\"\\{}[]\n\r\x01 aé😀"))).Draw(rt, "message")
		d := digest(t, iotest.OneByteReader(bytes.NewReader(stream(nil, answer(message)))), config.Default())
		if d.FinalMessage != message {
			rt.Fatalf("got %q", d.FinalMessage)
		}
	})
}

func TestLongOutputsKeepTheirEndAndTheirIdentity(t *testing.T) {
	for shift := range 8 { // moves the cuts across every byte of an escape
		padding := strings.Repeat("x", shift) + strings.Repeat("\x01\\", 20_000)
		calls := each(4, func(i int) []call {
			return []call{sh("pytest", fmt.Sprint(padding, "case ", i, padding, " \n1 failed"))}
		})
		if got := kinds(judge(t, stream(calls, answer("Tests pass.")), transcript.Attempt{})); got != "tests_failed" {
			t.Errorf("shifted by %d: found %q", shift, got)
		}
	}
}

// A heapWatcher notes the live heap each time it has passed on 8 MB.
type heapWatcher struct {
	io.Reader
	sinceLast int
	peak      uint64
}

func (w *heapWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if w.sinceLast += n; w.sinceLast > 8<<20 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		w.sinceLast, w.peak = 0, max(w.peak, stats.HeapAlloc)
	}
	return n, err
}

func TestOneHugeOutputTakesLittleMemory(t *testing.T) {
	head, tail, _ := bytes.Cut(stream([]call{read("a", "HERE")}, capped()), []byte("HERE"))
	parts, megabyte := []io.Reader{bytes.NewReader(head)}, strings.Repeat(`a line\n`, 1<<17)
	for range 64 {
		parts = append(parts, strings.NewReader(megabyte))
	}
	watcher := &heapWatcher{Reader: io.MultiReader(append(parts, bytes.NewReader(tail))...)}
	if d := digest(t, watcher, config.Default()); d.Outcome() != agent.MaxTurns || watcher.peak > 24<<20 {
		t.Errorf("outcome %s with %d MB in use", d.Outcome(), watcher.peak>>20)
	}
}

func TestAnEntryOfCountlessValuesIsSkipped(t *testing.T) {
	file := slices.Concat([]byte(`{"type":"assistant","message":{"content":[`+strings.Repeat("{},", 300_000)+"{}]}}\n"), stream(work(2), capped()))
	if d := digest(t, bytes.NewReader(file), config.Default()); d.Turns != 2 || len(d.Warnings) != 1 {
		t.Errorf("%d turns, with the warnings %q", d.Turns, d.Warnings)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(stream([]call{edit("a.go", "x", "y"), fails("cd x && npm test 2>&1 <<E\nE", "1 failed in 2s")}, answer("Updated `b.go`; tests pass. The limit is 3.")))
	f.Add(asArray(stream(times(4, sh("git push", "").denied()), capped()), " "))
	f.Fuzz(func(t *testing.T, file []byte) {
		if _, err := transcript.Read(bytes.NewReader(file), config.Default()); err == nil {
			first := judge(t, file, transcript.Attempt{}).Run
			judge(t, file, transcript.Attempt{Previous: &first})
		}
	})
}

func FuzzClaims(f *testing.F) {
	f.Add("sed -i s/a/b/ a.go && bash -c 'npm test' > \"o\"", "1 failed in 1m3s", "## Changes\n- `a.go`: fixed f(), and all tests pass. The limit is 3 MB.")
	f.Fuzz(func(t *testing.T, command, output, message string) {
		judge(t, stream([]call{sh(command, output)}, answer(message)), transcript.Attempt{Sources: []transcript.Source{{Path: "a.md", Text: output}}})
	})
}
