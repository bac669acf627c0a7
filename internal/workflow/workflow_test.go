package workflow_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/workflow"
)

const dispatched = `name: Claude
run-name: "scopefit #${{ inputs.issue }} ${{ inputs.request_id }}"
on:
  workflow_dispatch:
    inputs:
      issue: {required: true}
      request_id:
      max_turns: {type: number, default: 40}
      mode: {type: choice, options: [fix, review]}
permissions: read-all
jobs:
  agent:
    runs-on: # ours
      - self-hosted
      - linux
    permissions: {contents: write}
    concurrency:
      group: scopefit-${{ inputs.issue }}
      queue: max
    steps:
      - &node
        uses: actions/setup-node@v4
      - uses: anthropics/claude-code-action@v1
        with:
          Claude_Args: |
            --model opus
            --max-turns 5
  other:
    steps: [*node]
`

func parse(t *testing.T, src string) workflow.Workflow {
	t.Helper()
	w, err := workflow.Parse("w.yml", []byte(src))
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestParse(t *testing.T) {
	wide := []byte{0xff, 0xfe}
	for _, u := range utf16.Encode([]rune(dispatched)) {
		wide = append(wide, byte(u), byte(u>>8))
	}
	for name, src := range map[string]string{
		"plain":        dispatched,
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(dispatched, "\n", "\r\n"),
		"UTF-16":       string(wide),
	} {
		t.Run(name, func(t *testing.T) {
			w := parse(t, src)
			agent, other := w.Jobs[0], w.Jobs[1]
			args := agent.Steps[1].With.Get("claude_args")
			for _, c := range []struct {
				what      string
				got, want any
			}{
				{"inputs", w.Inputs, []workflow.Input{
					{Name: "issue", Type: "string", Required: true, Line: 6},
					{Name: "request_id", Type: "string", Line: 7},
					{Name: "max_turns", Type: "number", HasDefault: true, Line: 8},
					{Name: "mode", Type: "choice", Options: []string{"fix", "review"}, Line: 9},
				}},
				{"dispatchable", w.Dispatchable, true},
				{"names the request", w.NamesRequest(), true},
				{"queues", w.Queues(), true},
				{"runner", agent.RunsOn.Text, "[self-hosted, linux]"},
				{"write includes read", agent.Permissions.Grants("contents", "read"), true},
				{"a job's permissions replace the workflow's", agent.Permissions.Grants("issues", "read"), false},
				{"inherited read", other.Permissions.Grants("issues", "read"), true},
				{"inherited write", other.Permissions.Grants("issues", "write"), false},
				{"line inside a block", args.Args()[1].Line, 27},
				{"alias written out", other.Steps[0].YAML(), "uses: actions/setup-node@v4\n"},
			} {
				if diff := cmp.Diff(c.want, c.got); diff != "" {
					t.Errorf("%s (-want +got):\n%s", c.what, diff)
				}
			}
		})
	}
}

func TestBareDispatch(t *testing.T) {
	for _, on := range []string{"workflow_dispatch", "[push, workflow_dispatch]", "{workflow_dispatch: }"} {
		w := parse(t, "run-name: request_id\nconcurrency: one\non: "+on)
		if !w.Dispatchable || w.NamesRequest() || w.Queues() {
			t.Errorf("on: %s: dispatchable %v, names the request %v, queues %v", on, w.Dispatchable, w.NamesRequest(), w.Queues())
		}
	}
}

func TestAnswers(t *testing.T) {
	const (
		claude = "uses: anthropics/claude-code-action@v1"
		gate   = `if: "contains(github.event.comment.body, '@claude')"`
	)
	for _, c := range []struct {
		name, on, job string
		want          bool
	}{
		{"tag mode", "issue_comment", "steps: [{" + claude + "}]", true},
		{"a fork of the action", "issue_comment", "steps: [{uses: acme/Claude-Code-Action@main}]", true},
		{"another event", "pull_request", "steps: [{" + claude + "}]", false},
		{"edits only", "{issue_comment: {types: [edited]}}", "steps: [{" + claude + "}]", false},
		{"one type, no list", "{issue_comment: {types: created}}", "steps: [{" + claude + "}]", true},
		{"another phrase", "issue_comment", "steps: [{" + claude + ", with: {trigger_phrase: /ai}}]", false},
		{"computed phrase", "issue_comment", "steps: [{" + claude + ", with: {trigger_phrase: '${{ vars.P }}'}}]", true},
		{"prompt for every comment", "issue_comment", "steps: [{" + claude + ", with: {prompt: triage}}]", false},
		{"prompt behind the phrase", "issue_comment", gate + ", steps: [{" + claude + ", with: {prompt: go}}]", true},
		{"switched off", "issue_comment", "if: '${{ false }}', steps: [{" + claude + "}]", false},
		{"reusable workflow", "issue_comment", gate + ", uses: acme/ci/.github/workflows/ai.yml@v1", true},
		{"no agent", "issue_comment", gate + ", steps: [{run: echo}]", false},
	} {
		w := parse(t, fmt.Sprintf("on: %s\njobs: {a: {%s}}", c.on, c.job))
		if got := w.Answers("issue_comment", "@Claude"); got != c.want {
			t.Errorf("%s: Answers = %v, want %v", c.name, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x]\n")
	for i := range 40 {
		bomb = fmt.Appendf(bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for src, want := range map[string]string{
		"":                                       "not a workflow",
		"- a list":                               "not a workflow",
		"on: push\njobs:\n\ta":                   "w.yml:3: not valid YAML",
		"on: &self [*self]":                      "alias",
		string(bomb):                             "alias",
		strings.Repeat("#", workflow.MaxBytes+1): "over the limit",
	} {
		_, err := workflow.Parse("w.yml", []byte(src))
		if err == nil || !strings.HasPrefix(err.Error(), "w.yml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.30q) = %v, want an error with %q", src, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(dispatched))
	f.Fuzz(func(t *testing.T, src []byte) {
		w, err := workflow.Parse("w.yml", src)
		if err != nil {
			return
		}
		w.Answers("issue_comment", "@claude")
		for _, job := range w.Jobs {
			for _, step := range job.Steps {
				step.With.Get("claude_args").Args()
				if step.Uses.Text != "" && step.YAML() == "" {
					t.Errorf("the step at line %d cannot be written again", step.Line)
				}
			}
		}
	})
}
