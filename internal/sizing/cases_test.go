package sizing

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
)

// TestCases compares the fields under "expect" with those of the JSON result.
// The classic cases follow from the formulas; the others are model-labelled.
func TestCases(t *testing.T) {
	for file, profile := range map[string]config.Profile{"classic.jsonl": config.Classic, "requests.jsonl": config.Calibrated} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		cfg := config.Default()
		cfg.Profile = profile
		for line := range bytes.Lines(data) {
			var c struct {
				ID, Title, Body string
				Mode            agent.Mode
				Thread          int
				GitHubTools     bool `json:"github_tools"`
				Expect          map[string]any
			}
			if err := json.Unmarshal(line, &c); err != nil {
				t.Fatal(err)
			}
			got := asJSON(t, Size(Request{Title: c.Title, Body: c.Body, Mode: c.Mode, Thread: c.Thread, GitHubTools: c.GitHubTools}, cfg))
			for field, want := range c.Expect {
				if !reflect.DeepEqual(got[field], want) {
					t.Errorf("%s (%s): %s = %v, want %v", c.ID, c.Title, field, got[field], want)
				}
			}
		}
	}
}

func asJSON(t *testing.T, result Result) (fields map[string]any) {
	t.Helper()
	data, err := json.Marshal(result)
	if err == nil {
		err = json.Unmarshal(data, &fields)
	}
	if err != nil {
		t.Fatal(err)
	}
	return fields
}

func TestLabelledRequests(t *testing.T) {
	data, err := os.ReadFile("testdata/labelled.txt")
	if err != nil {
		t.Fatal(err)
	}
	want := ""
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		if line[0] == '[' && !strings.Contains(line, " ") {
			want = strings.Trim(line, "[]")
			continue
		}
		parts := append(strings.Split(strings.ReplaceAll(line, `\n`, "\n"), " :: "), "", "")
		result := Size(Request{Title: parts[0], Body: parts[1], Comment: parts[2]}, config.Default())
		got := string(result.Mode)
		if result.Oversize {
			got = "oversized"
		} else if result.Working.Cap.Trivial {
			got = "trivial"
		}
		if got != want {
			t.Errorf("%s, want %s (score %.2f): %s", got, want, result.OversizeScore, line)
		}
	}
}

// TestModesOfComments has made-up comments, after real ones that were misread. They are model-labelled.
func TestModesOfComments(t *testing.T) {
	data, err := os.ReadFile("testdata/modes.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		var c struct {
			Comment string
			Wants   agent.Mode
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		if got := Size(Request{Title: "Note", Comment: c.Comment}, config.Default()).Mode; got != c.Wants {
			t.Errorf("%q is %s, want %s", c.Comment, got, c.Wants)
		}
	}
}
