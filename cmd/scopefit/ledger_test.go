package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// Release 2ea6a4f wrote the ledger, with record and then with an audit of the sample logs
// from 22 November on. The JSON beside it is what that release's usage printed.
func TestALedgerOfTheSecondReleaseOpensAndTakesMoreRuns(t *testing.T) {
	const stored = "/cmd/scopefit/testdata/ledger-2ea6a4f.jsonl"
	var want, got any
	released, err := os.ReadFile("testdata/usage-2ea6a4f.json")
	err = errors.Join(err, json.Unmarshal(released, &want))
	err = errors.Join(err, json.Unmarshal(printed(t, []string{"usage", "--ledger", stored, "--json"}), &got))
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}

	before, err := os.ReadFile("testdata/ledger-2ea6a4f.jsonl")
	path := filepath.Join(t.TempDir(), "runs.jsonl")
	if err = errors.Join(err, os.WriteFile(path, before, 0o666)); err != nil {
		t.Fatal(err)
	}
	printed(t, []string{"audit", "--logs", "/testdata/logs", "--since", "2026-11-22", "--ledger=" + path})
	for _, file := range []string{"success.jsonl", "parallel.jsonl"} { // only the second is new
		printed(t, []string{"record", "/testdata/claude-code/stream/" + file, "--issue", "7", "--ledger=" + path})
	}
	after, err := os.ReadFile(path)
	if added, kept := strings.CutPrefix(string(after), string(before)); err != nil || !kept || strings.Count(added, "\n") != 1 {
		t.Errorf("want the old lines and one more: %v\n%s", err, added)
	}
}
