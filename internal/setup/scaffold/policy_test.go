package scaffold_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/scaffold"
	"github.com/scopefit/scopefit/internal/workflow"
)

func TestAReadOnlyJobWithAnIDTokenOnlySignsIn(t *testing.T) {
	const old = `on: issue_comment
jobs:
  claude:
    steps:
      - uses: actions/checkout@v5
      - {name: install, run: npm ci}
      - {name: tools, uses: ./.github/actions/auth}
      - {name: role, id: role, run: echo "arn=x" >>"$GITHUB_OUTPUT"}
      - {name: sign in, uses: acme/cloud@v1, with: {role-to-assume: "${{ steps.role.outputs.arn }}"}}
      - {name: key, run: echo "ANTHROPIC_API_KEY=$(cloud get key)" >>"$GITHUB_ENV"}
      - {name: build, uses: acme/gradle@v1}
      - {uses: anthropics/claude-code-action@v1, with: {use_bedrock: true}}`
	want := map[string][]string{
		"implement": {"install", "tools", "role", "sign in", "key", "build", "go test ./..."},
		"answer":    {"role", "sign in", "key"},
	}
	for _, dispatched := range []bool{false, true} {
		repo := fstest.MapFS{oldWorkflow: {Data: []byte(old)}, "go.mod": {Data: []byte("module x")}}
		written, err := workflow.Parse("new.yml", []byte(initialise(t, repo, dispatched).Files[0].New))
		if err != nil {
			t.Fatal(err)
		}
		got := map[string][]string{}
		for job, step := range written.Steps() {
			if name := cmp.Or(step.With.Get("test_command").Text, step.Name); name != "" {
				got[job.ID] = append(got[job.ID], name)
			}
		}
		for job, steps := range want {
			if !slices.Equal(got[job], steps) {
				t.Errorf("%s runs %q, want %q", job, got[job], steps)
			}
		}
	}
}

func TestInitFollowsARepositoryThatPins(t *testing.T) {
	commit := "@" + strings.Repeat("a", 40)
	for _, action := range []string{"actions/checkout", "anthropics/claude-code-action"} {
		repo := fstest.MapFS{oldWorkflow: {Data: []byte("on: issue_comment\njobs: {a: {steps: [{uses: " + action + commit + "}]}}")}}
		plan := scaffold.NewPlan()
		err := plan.AddGitHub(repo, scaffold.Options{Action: "acme/scopefit@v1", Config: config.Default()})
		if err == nil || !strings.Contains(err.Error(), "--action acme/scopefit@COMMIT") {
			t.Errorf("with a tag: %v", err)
		}
		if err := plan.AddGitHub(repo, scaffold.Options{Action: "acme/scopefit" + commit, Config: config.Default()}); err != nil {
			t.Fatal(err)
		}
		write(repo, plan)
		files, _ := workflow.Load(repo, "").Files()
		if len(files) < 2 {
			t.Fatal("no workflow was written")
		}
		for _, w := range files {
			for _, step := range w.Steps() {
				if !workflow.Pinned(step.Uses.Text) {
					t.Errorf("%s uses %s", w.Path, step.Uses.Text)
				}
			}
		}
	}
}
