package ledger_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/scopefit/scopefit/internal/audit/usage"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/text"
)

const imported = `{"mode":"implement","turns":12,"outcome":"success","max_turns":40}`

func parse(t *testing.T, content string) []runs.Run {
	t.Helper()
	entries, warnings, err := ledger.Parse(strings.NewReader(content))
	if err != nil || warnings != nil {
		t.Fatal(err, warnings)
	}
	return entries
}

func utf16(s string) string {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
	return wide
}

func TestLinesAsPeopleWriteThem(t *testing.T) {
	want := []runs.Run{{Mode: "implement", Turns: 12, Outcome: "success", MaxTurns: 40}}
	for _, content := range []string{
		imported, "\ufeff\r\n " + imported + " \r\n\r\n", utf16(imported + "\r\n"),
		`{"Mode":" Implement","turns":"12","outcome":"SUCCESS ","max_turns":40.0,"time":"","cost_usd":null,"note":"é"}`,
	} {
		if diff := cmp.Diff(want, parse(t, content)); diff != "" {
			t.Errorf("%q:\n%s", content, diff)
		}
	}
}

func TestDamagedLinesAreSkippedWithTheirCause(t *testing.T) {
	with := func(field string) string { return strings.TrimSuffix(imported, "}") + "," + field + "}" }
	for line, want := range map[string]string{
		imported[:30]:                       "one object a line",
		"<<<<<<< HEAD":                      "one object a line",
		`{"turns":3}`:                       `needs "mode"`,
		with(`"v":2`):                       "upgrade scopefit",
		with(`"turns":-1`):                  "whole numbers",
		with(`"turns":1.5`):                 "whole numbers",
		with(`"max_turns":1e30`):            "whole numbers",
		with(`"mode":"dance"`):              "dance",
		with(`"outcome":"fine"`):            "use success",
		with(`"cost_usd":-3`):               "cost_usd",
		with(`"issue":"three"`):             `"issue"`,
		with(`"loop":"no"`):                 `"loop" is a JSON string`,
		with(`"time":"1/2/26"`):             "write it like",
		with(`"next":"panic"`):              `"next"`,
		with(`"issue":-1`):                  "negative",
		with(`"tokens":{"m":{"input":-1}}`): `"tokens"`,
		with(`"branch":"` + strings.Repeat("x", 501) + `"`): "over 500 characters",
		strings.Repeat("x", ledger.MaxLineBytes+1):          "over the limit",
	} {
		entries, warnings, err := ledger.Parse(strings.NewReader(imported + "\n" + line + "\n" + imported))
		if err != nil || len(entries) != 2 || len(warnings) != 1 || !strings.HasPrefix(warnings[0], "line 2 skipped") || !strings.Contains(warnings[0], want) {
			t.Errorf("%.80s: %d entries, %v, %v; want %q", line, len(entries), warnings, err, want)
		}
	}
	if _, warnings, _ := ledger.Parse(strings.NewReader(strings.Repeat("x\n", 1000))); len(warnings) != 11 || warnings[10] != "990 more lines skipped" {
		t.Errorf("a file of damaged lines gave %d warnings", len(warnings))
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte("x"), len(p))), nil }

func TestTooLargeALedgerIsRefused(t *testing.T) {
	if _, _, err := ledger.Parse(endless{}); !errors.Is(err, text.TooLargeError{Limit: ledger.MaxBytes}) {
		t.Error(err)
	}
	if _, _, err := ledger.Parse(strings.NewReader(strings.Repeat(imported+"\n", ledger.MaxEntries+1))); !errors.Is(err, ledger.ErrTooLong) {
		t.Error(err)
	}
}

func TestAppendKeepsWhatIsThereAndAddsAnAttemptOnce(t *testing.T) {
	e := runs.Run{ID: "a", Attempt: 1, Mode: "ask", Outcome: "success", Turns: 3}
	for _, content := range []string{imported, imported + "\r\n", utf16(imported + "\n"), imported + "\n" + imported[:20]} {
		once, changed, err := ledger.AppendLines([]byte(content), e)
		if entries, _, _ := ledger.Parse(bytes.NewReader(once)); err != nil || !changed || len(entries) != 2 || entries[1].ID != "a" {
			t.Errorf("%q became %q: %v", content, once, err)
		}
		if _, changed, err := ledger.AppendLines(once, e); changed || err != nil {
			t.Errorf("%q took the attempt twice: %v", content, err)
		}
	}
	if _, changed, err := ledger.AppendLines(nil, runs.Run{Mode: "ask"}); changed || err == nil {
		t.Error("an entry that no reader would take was written")
	}
}

const mixed = `
{"id":"a","attempt":1,"session":"s","file":"1","time":"2026-12-01","mode":"implement","turns":10,"max_turns":10,"outcome":"max_turns","next":"extend","cost_usd":1}
{"id":"b","attempt":1,"session":"t","file":"2","time":"2026-12-01","mode":"ask","turns":2,"outcome":"api_error","next":"retry"}
{"id":"a","attempt":2,"session":"s","file":"3","time":"2026-12-02","mode":"implement","turns":13,"max_turns":15,"extended":true,"outcome":"success","next":"done","cost_usd":1.5}
{"id":"a","attempt":1,"session":"s","file":"1","time":"2026-12-01","mode":"implement","turns":10,"max_turns":10,"outcome":"max_turns","cost_usd":1}
{"time":"2026-12-02","mode":"implement","turns":31,"max_turns":30,"outcome":"max_turns","cost_usd":0.1}
{"time":"2026-12-02T10:00:00+0100","mode":"implement","turns":8,"outcome":"success","cost_usd":"0.2"}
{"time":"2026-12-03","mode":"implement","turns":9,"outcome":"success","loop":true}
{"mode":"implement","turns":7,"outcome":"success","denials":{"Bash":1,"Edit":1}}
`

func TestAttemptOf(t *testing.T) {
	for _, tc := range []struct {
		session, file string
		want          int
	}{{"s", "1", 1}, {"s", "3", 2}, {"s", "new", 1}, {"t", "new", 2}, {"t", "2", 1}, {"u", "new", 1}, {"", "", 1}} {
		if got := ledger.AttemptOf(parse(t, mixed), tc.session, tc.file); got != tc.want {
			t.Errorf("%+v: got %d", tc, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(mixed))
	f.Add([]byte(utf16(imported)))
	f.Fuzz(func(t *testing.T, content []byte) {
		entries, _, _ := ledger.Parse(bytes.NewReader(content))
		for _, e := range entries {
			if _, err := e.Line(); err != nil {
				t.Errorf("read an entry that cannot be written: %v", err)
			}
		}
		usage, counted := usage.Summarize(entries, usage.ByIssue, time.Time{}, 0.9, nil), 0
		for _, bucket := range usage.Histogram {
			counted += bucket.Runs
		}
		if counted != usage.Total.Runs || len(usage.Histogram) > 12 {
			t.Errorf("%d buckets hold %d of %d runs", len(usage.Histogram), counted, usage.Total.Runs)
		}
	})
}

func TestCountsAsASpreadsheetWritesThem(t *testing.T) {
	const start = `{"mode":"ask","outcome":"success",`
	want := parse(t, start+`"v":1,"predicted":{"max_turns":50},"turns":12,"issue":7,"run_id":19000000001,"duration_ms":9000,"denials":{"Bash":2},"tokens":{"m":{"input":1400000,"cache_read":2500000}}}`)
	got := parse(t, start+`"v":1.0,"predicted":{"max_turns":5E1},"turns":12.0,"issue":"7","run_id":19000000001.0,"duration_ms":9000.00,"denials":{"Bash":2.0},"tokens":{"m":{"input":1400000.0,"output":null,"cache_read":2.5E+06}}}`)
	if diff := cmp.Diff(want, got); diff != "" || got[0].Tokens["m"].Input != 1_400_000 {
		t.Errorf("%+v\n%s", got, diff)
	}
}
