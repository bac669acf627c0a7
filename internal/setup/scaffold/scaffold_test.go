package scaffold_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/setup/doctor"
	"github.com/scopefit/scopefit/internal/setup/scaffold"
	"github.com/scopefit/scopefit/internal/workflow"
)

const oldWorkflow = ".github/workflows/claude.yml"

// eachSetUp runs init, in both shapes, on an empty repository and on one for
// each workflow in testdata. It then deletes the old workflow, as init asks.
func eachSetUp(t *testing.T, check func(t *testing.T, repo fstest.MapFS)) {
	olds, _ := filepath.Glob("testdata/*.yml")
	for _, old := range append(olds, "") {
		for shape, dispatched := range map[string]bool{"no server": false, "dispatched": true} {
			t.Run(shape+"/"+old, func(t *testing.T) {
				repo := repoWith(t, old)
				initialise(t, repo, dispatched)
				delete(repo, oldWorkflow)
				check(t, repo)
			})
		}
	}
}

func repoWith(t *testing.T, old string) fstest.MapFS {
	t.Helper()
	if old == "" {
		return fstest.MapFS{}
	}
	data, err := os.ReadFile(old)
	if err != nil {
		t.Fatal(err)
	}
	return fstest.MapFS{oldWorkflow: {Data: data}}
}

func initialise(t *testing.T, repo fstest.MapFS, dispatched bool) scaffold.Plan {
	t.Helper()
	plan := scaffold.NewPlan()
	if err := plan.AddGitHub(repo, scaffold.Options{Action: "acme/sizer@v1", Dispatched: dispatched, Config: config.Default()}); err != nil {
		t.Fatal(err)
	}
	write(repo, plan)
	return plan
}

func write(repo fstest.MapFS, plan scaffold.Plan) {
	for _, file := range plan.Files {
		if file.Change != setup.Keep {
			repo[file.Path] = &fstest.MapFile{Data: []byte(file.New)}
		}
	}
}

func TestWhatInitWritesPassesDoctor(t *testing.T) {
	eachSetUp(t, func(t *testing.T, repo fstest.MapFS) {
		cfg, err := config.Parse(config.Path, repo[config.Path].Data)
		for _, finding := range doctor.Examine(doctor.Setup{Repo: repo, Config: cfg, ConfigError: err}).Findings {
			t.Errorf("%+v", finding)
		}
	})
}

func TestStarterConfigIsTheDefaultsWithABudget(t *testing.T) {
	repo := fstest.MapFS{}
	initialise(t, repo, false)
	got, err := config.Parse(config.Path, repo[config.Path].Data)
	if err != nil {
		t.Fatal(err)
	}
	want := config.Default()
	want.Limits.MaxBudgetUSD = 25
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCarryOver(t *testing.T) {
	for old, c := range map[string]struct {
		before       string
		want, refuse []string // in the agent's workflow or the config
	}{
		"oauth.yml": {
			before: "10 turns (line 47)",
			want: []string{
				"claude_code_oauth_token: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}", "model: claude-sonnet-5-6",
				"Bash(npm run lint),Bash(npm test:*),WebFetch", `--append-system-prompt "Don't touch the migrations."`,
				"uses: actions/setup-node@v4", `NODE_VERSION: "22"`, "environment: agents", "image: postgres:17", "runs-on: ubuntu-24.04",
				"id: own-prepare", "${{ steps.own-prepare.outputs.cache }}", `assignee: "claude-bot"`, "max_budget_usd: 4.5",
			},
			refuse: []string{"ANTHROPIC_API_KEY", "--max-turns 10", "id-token", "echo done", "checkout@v4", " \n"},
		},
		"bedrock.yml": {
			before: "no turn limit (v1 ignores max_turns: 12 on line 37)",
			want: []string{
				`use_bedrock: "true"`, "role-to-assume:", "id-token: write", `AWS_REGION: "us-west-2"`, "runs-on: [self-hosted, linux]",
				"model: us.anthropic.claude-sonnet-4-6", `phrase: "/ai"`, "'/ai')",
			},
			refuse: []string{"ANTHROPIC_API_KEY", "APP_KEY", "warm", "max_turns: 12"},
		},
		"several-jobs.yml": {
			before: "${{ vars.TURNS || 30 }} turns (line 56)",
			want:   []string{"secrets.MAIN_KEY", "working-directory: web", "timeout-minutes: 20", "pnpm install", "ANTHROPIC_BASE_URL", "packages: read", "submodules: recursive"},
			refuse: []string{"TRIAGE_KEY", "haiku", "gh pr checkout", "content=eyes", "use_commit_signing", "develop"},
		},
		"token-in-env.yml": {
			before: "10 turns (line 18)",
			want:   []string{"claude_code_oauth_token: ${{ secrets.T }}", "runs-on: {group: big, labels: [linux]}"},
			refuse: []string{"ANTHROPIC_API_KEY", "opus"},
		},
		"review-only.yml": {
			want:   []string{"secrets.ANTHROPIC_API_KEY"},
			refuse: []string{"code-review", "json-schema", "CLAUDE_CODE_OAUTH_TOKEN"},
		},
		"key-beta.yml": {
			before: "5 turns (line 15)",
			want:   []string{"timeout-minutes: 360", "--mcp-config", "id-token: write", `phrase: "@Claude Bot"`},
			refuse: []string{"experimental_allowed_domains", "matrix.os", "model:"},
		},
		"vertex-beta.yml": {
			before: "30 turns (line 19)",
			want: []string{
				`use_vertex: "true"`, "workload_identity_provider:", "id-token: write", "${{ steps.auth.outputs.project_id }}",
				"claude-code-action@v1", "Bash(make lint),Bash(make a,b)", "timeout-minutes: 45", "NODE_ENV: test", `. # Never push to main.`,
			},
			refuse: []string{"@beta", "custom_instructions"},
		},
	} {
		t.Run(old, func(t *testing.T) {
			repo := repoWith(t, "testdata/"+old)
			plan := initialise(t, repo, false)
			if plan.Before != c.before {
				t.Errorf("old limit %q, want %q", plan.Before, c.before)
			}
			written := plan.Files[0].New + string(repo[config.Path].Data)
			for _, s := range c.want {
				if !strings.Contains(written, s) {
					t.Errorf("%q was not carried over", s)
				}
			}
			written = strings.Replace(written, "model: { description:", "", 1) // a dispatch's input, which sets nothing
			for _, s := range c.refuse {
				if strings.Contains(written, s) {
					t.Errorf("%q was written", s)
				}
			}
		})
	}
}

func TestCarryOverFromAReusableWorkflow(t *testing.T) {
	repo := fstest.MapFS{
		oldWorkflow: {Data: []byte(`
on: issue_comment
jobs:
  claude:
    uses: ./.github/workflows/agent.yml
    secrets: {key: "${{ secrets.REAL_KEY }}"}`)},
		".github/workflows/agent.yml": {Data: []byte(`
on: workflow_call
jobs:
  claude:
    steps:
      - run: echo ${{ github.event.issue.number }}
      - uses: anthropics/claude-code-action@v1
        with: {anthropic_api_key: "${{ secrets.key }}"}`)},
	}
	plan := initialise(t, repo, true)
	said := plan.Files[0].New + strings.Join(plan.Next, "\n")
	for _, want := range []string{"anthropic_api_key: ${{ secrets.REAL_KEY }}", "echo ${{ inputs.issue }}", "Delete " + oldWorkflow} {
		if !strings.Contains(said, want) {
			t.Errorf("want %q in:\n%s", want, said)
		}
	}
}

func TestMovingToAServerKeepsTheSettings(t *testing.T) {
	want := initialise(t, repoWith(t, "testdata/oauth.yml"), true).Files[0]

	repo := repoWith(t, "testdata/oauth.yml")
	initialise(t, repo, false)
	delete(repo, oldWorkflow)
	plan := initialise(t, repo, true)
	if diff := cmp.Diff(want, plan.Files[0]); diff != "" {
		t.Errorf("(-directly +by way of the no-server set):\n%s", diff)
	}
	if next := strings.Join(plan.Next, "\n"); !strings.Contains(next, "Delete .github/workflows/scopefit.yml") {
		t.Errorf("the no-server workflow is to stay:\n%s", next)
	}
}

func TestTestCommand(t *testing.T) {
	for want, repo := range map[string]fstest.MapFS{
		"go test ./...": {"go.mod": {}, "Makefile": {Data: []byte("test:\n")}},
		"pnpm test":     {"package.json": {Data: []byte(`{"scripts": {"test": "vitest"}}`)}, "pnpm-lock.yaml": {}},
		"uv run pytest": {"pyproject.toml": {Data: []byte("[tool.pytest]")}, "uv.lock": {}},
		"":              {"package.json": {Data: []byte(`{"scripts": {"test": "echo no test specified"}}`)}},
	} {
		file := initialise(t, repo, false).Files[0]
		w, err := workflow.Parse(file.Path, []byte(file.New))
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range w.Steps() {
			if got := step.With.Get("test_command").Text; step.Scopefit() == "prepare" && got != want {
				t.Errorf("test command %q, want %q", got, want)
			}
		}
	}
}

// FuzzCarryOver checks that no old workflow makes init write a broken one.
func FuzzCarryOver(f *testing.F) {
	olds, _ := filepath.Glob("testdata/*.yml")
	for _, old := range olds {
		data, _ := os.ReadFile(old)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, old []byte) {
		repo := fstest.MapFS{oldWorkflow: {Data: old}}
		doctor.Examine(doctor.Setup{Repo: repo, Config: config.Default()})
		plan := scaffold.NewPlan()
		if plan.AddGitHub(repo, scaffold.Options{Action: "acme/scopefit@v1", Config: config.Default()}) != nil {
			return
		}
		w, err := workflow.Parse("new.yml", []byte(plan.Files[0].New))
		if err != nil || w.Runs("deliver") == 0 {
			t.Errorf("%v in:\n%s", err, plan.Files[0].New)
		}
	})
}
