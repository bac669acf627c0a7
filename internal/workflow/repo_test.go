package workflow_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/workflow"
)

// A countingFS notes which files are opened.
type countingFS struct {
	files  fstest.MapFS
	opened []string
}

func (c *countingFS) Open(name string) (fs.File, error) {
	c.opened = append(c.opened, name)
	return c.files.Open(name)
}

func files(contents map[string]string) *countingFS {
	all := fstest.MapFS{}
	for name, content := range contents {
		all[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return &countingFS{files: all}
}

func read(t *testing.T, repo *workflow.Repo, name string) workflow.Workflow {
	t.Helper()
	w, err := repo.Read(name)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestAgentsAreFoundWhereverTheyAreWritten(t *testing.T) {
	const agent = "runs: {steps: [{uses: anthropics/claude-code-action@v1}]}"
	repo := workflow.Load(files(map[string]string{
		".github/workflows/a.yml":                     "jobs: {a: {steps: [{uses: Acme/Shop/tools/ai/fix@main}, {run: claude -p Hi}, {uses: ./made/later}]}}",
		".github/workflows/b.yaml":                    "jobs: {b: {steps: [{uses: anthropics/claude-code-base-action@beta}, {uses: acme/other/ai@v1}]}}",
		".github/workflows/broken.yml":                "jobs: [",
		".github/actions/x/y/action.yaml":             agent,
		".github/actions/x/node_modules/z/action.yml": agent,
		"tools/ai/fix/action.yml":                     agent,
		"ai/action.yml":                               agent,
	}), "acme/shop")
	var got []string
	for _, found := range repo.Agents() {
		got = append(got, found.Workflow.Path)
	}
	want := []string{".github/workflows/a.yml", ".github/workflows/b.yaml", ".github/actions/x/y/action.yaml", "tools/ai/fix/action.yml"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if _, unread := repo.Files(); len(unread) != 1 || unread[0].File != ".github/workflows/broken.yml" {
		t.Errorf("unread: %v", unread)
	}
}

func TestClaudeCommands(t *testing.T) {
	for script, want := range map[string]int{
		"~/.local/bin/claude -p Tidy":                     1,
		`"$HOME/.local/bin/claude" --print Tidy`:          1,
		"git diff |claude --model opus \\\n  -p":          1,
		"timeout 60 npx -y @anthropic-ai/claude-code -p":  1,
		"mkdir out && claude -p One; x=$(claude -p Two)":  2,
		"# claude -p\necho 'claude -p'; mkdir claude -p":  0,
		"claude --version; cp -r .claude -p /tmp/.claude": 0,
	} {
		if got := (workflow.Step{Run: workflow.Value{Text: script}}).ClaudeCommands(); got != want {
			t.Errorf("%q: got %d, want %d", script, got, want)
		}
	}
}

func TestCallsAreFollowedOnceAndOnlyWhenNeeded(t *testing.T) {
	fsys := files(map[string]string{
		"w.yml":            "on: issue_comment\njobs: {a: {steps: [{uses: ./outer, with: {word: /ai}}, {uses: ./outer}]}}",
		"outer/action.yml": "runs: {steps: [{uses: ./outer}, {uses: ./inner, with: {phrase: '${{ inputs.word }}'}}]}\ninputs: {word: {default: /bot}}",
		"inner/action.yml": "runs: {steps: [{uses: anthropics/claude-code-action@v1, with: {trigger_phrase: '${{ inputs.phrase }}'}}]}",
	})
	w := read(t, workflow.Load(fsys, ""), "w.yml")
	if w.Answers("issues", "/ai") || len(fsys.opened) != 1 {
		t.Errorf("for an event that it does not hear, it opened %q", fsys.opened)
	}
	for phrase, want := range map[string]bool{"/ai": true, "/bot": true, "@claude": false} {
		if got := w.Answers("issue_comment", phrase); got != want {
			t.Errorf("answers %s: %t", phrase, got)
		}
	}
	if len(fsys.opened) != 3 {
		t.Errorf("opened %q", fsys.opened)
	}
}

func TestCallsThatMultiplyStayBounded(t *testing.T) {
	contents := map[string]string{"a60/action.yml": "runs: {steps: [{run: claude -p Hi}]}"}
	for i := range 60 {
		contents[fmt.Sprintf("a%d/action.yml", i)] = fmt.Sprintf("runs: {steps: [{uses: ./a%d}, {uses: ./a%[1]d}]}", i+1)
	}
	w := read(t, workflow.Load(files(contents), ""), "a0/action.yml")
	if n := len(w.Jobs[0].Steps[0].Agents()); n == 0 || n > 100 {
		t.Errorf("%d agents", n)
	}
}

func TestOnlyTheOwnersActionsAreReadElsewhere(t *testing.T) {
	repo := workflow.Load(files(map[string]string{
		"w.yml": "jobs: {a: {steps: [{uses: actions/checkout@v5}, {uses: acme/tools/ai@v2}]}}",
	}), "acme/shop")
	var asked []string
	repo.OpenOther = func(owner, name, ref string) fs.FS {
		asked = append(asked, owner, name, ref)
		return files(map[string]string{"ai/action.yaml": "runs: {steps: [{uses: anthropics/claude-code-action@v1}]}"})
	}
	steps := read(t, repo, "w.yml").Jobs[0].Steps
	if len(steps[0].Agents()) != 0 || len(steps[1].Agents()) != 1 || strings.Join(asked, " ") != "acme tools v2" {
		t.Errorf("asked for %q", asked)
	}
}

func TestADispatchCarriesOnlyDeclaredInputs(t *testing.T) {
	w := parse(t, `on: {workflow_dispatch: {inputs: {Issue: , head_sha: , model: {required: true}, region: {required: true}, tier: }}}`)
	if diff := cmp.Diff(map[string]string{"Issue": "7", "model": ""}, workflow.Dispatch{Issue: 7}.InputsFor(w)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if unmet := w.UnmetInputs(); len(unmet) != 1 || unmet[0].Name != "region" {
		t.Errorf("unmet: %v", unmet)
	}
}
