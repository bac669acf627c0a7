package event

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func samples(tb testing.TB) map[string][]byte {
	tb.Helper()
	paths, err := filepath.Glob("../../testdata/github/webhooks/*.json")
	if err != nil || len(paths) == 0 {
		tb.Fatalf("no sample payloads: %v", err)
	}
	payloads := map[string][]byte{}
	for _, path := range paths {
		if payloads[filepath.Base(path)], err = os.ReadFile(path); err != nil {
			tb.Fatal(err)
		}
	}
	return payloads
}

func TestEverySampleParsesAndSurvivesTheQueue(t *testing.T) {
	for file, payload := range samples(t) {
		name, _, _ := strings.Cut(file, ".")
		parsed, err := Parse(name, payload)
		if err != nil {
			t.Errorf("%s: %v", file, err)
		}
		if guessed, _ := Parse("", payload); parsed.Issue.Number != 0 && guessed.Name != name {
			t.Errorf("%s was taken for %s", file, guessed.Name)
		}
		var stored Event
		slim, _ := json.Marshal(parsed)
		if err := json.Unmarshal(slim, &stored); err != nil || !cmp.Equal(parsed, stored) {
			t.Errorf("%s: %v\n%s", file, err, cmp.Diff(parsed, stored))
		}
	}
}

const repository = `"repository":{"id":1,"name":"shop","owner":{"login":"acme"},"custom_properties":{"teams":["a","b"]}}`

func TestNullsAndADeletedFork(t *testing.T) {
	e, err := Parse(PullRequest, []byte(`{"action":"opened",`+repository+`,"sender":null,
		"pull_request":{"number":3,"body":null,"user":null,"head":{"repo":null},"base":{"repo":{"id":1}}}}`))
	if err != nil || !e.Pull.Fork || !e.Issue.IsPull || !e.Sender.IsNobody() {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestBrokenPayloads(t *testing.T) {
	for payload, want := range map[string]string{
		``:                     "not a JSON object",
		`null`:                 "not a JSON object",
		`{"action":`:           "not valid JSON",
		`{"issue":"seven"}`:    `not a GitHub issue_comment event: "issue" is a JSON string`,
		"{\n\n,}":              "not valid JSON on line 3",
		`{"action":"created"}`: `has no "repository"`,
		`{"action":"created","issue":{"number":1},` + repository + `}`: `has no "comment"`,
	} {
		if _, err := Parse(IssueCommented, []byte(payload)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", payload, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(WorkflowRun, []byte(`{"action":"completed","workflow_run":{"id":1},`+repository+`}`))
	f.Add("", []byte(`{"action":"created","issue":{"number":1},"comment":{"id":2},`+repository+`}`))
	f.Fuzz(func(t *testing.T, name string, payload []byte) {
		e, err := Parse(name, payload)
		if err == nil && e.RuledOut() == "" && e.Name != InstallationChange && e.Run == nil && e.Issue.Number <= 0 {
			t.Errorf("an event about nothing got through: %+v", e)
		}
	})
}
