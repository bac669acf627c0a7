package scaffold_test

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/config"
)

func TestInitSaysWhatChanges(t *testing.T) {
	const agent = "uses: anthropics/claude-code-action@v1"
	for name, c := range map[string]struct {
		on, job         string
		said            []string
		written, absent []string
	}{
		"a command with a fixed task": {
			job:  "steps: [{" + agent + ", with: {trigger_phrase: /bot review, prompt: Review.}}]",
			said: []string{"'scopefit adopt' sets its limits", "secret ANTHROPIC_API_KEY"}, absent: []string{"/bot review"},
		},
		"a job that answers nobody": {
			on: "schedule", job: "runs-on: self-hosted, steps: [{" + agent + ", with: {use_bedrock: true}}]",
			said: []string{"'scopefit adopt' sets its limits"}, absent: []string{"self-hosted", "use_bedrock"},
		},
		"guards and pins": {
			job: `if: "contains(github.event.comment.body, '@claude') && github.actor == 'ann'", needs: gate, permissions: {contents: read, issues: write},
				steps: [{uses: actions/checkout@v4.2.2, with: {persist-credentials: false}}, {` + agent + `}]`,
			said: []string{
				"tests github.actor == 'ann':", "the job's needs", "checkout@v4.2.2", "persist-credentials", "Claude App",
				"permission contents: write, in implement and report", "permission actions: write, in size", "permission pull-requests: write",
			},
		},
		"a fork from before v1": {
			job:  "steps: [{uses: acme/claude-code-action@beta}]",
			said: []string{"acme/claude-code-action@beta: the new"}, absent: []string{"@beta"},
		},
		"a runner of one's own": {
			job:  "runs-on: [self-hosted, linux], steps: [{" + agent + "}]",
			said: []string{"anyone who opens an issue now starts the job size there", "anyone who opens a pull request the jobs of both scopefit-specs"},
		},
		"an expression after a dropped flag": {
			job:  `steps: [{id: lock, run: ./lock}, {` + agent + `, with: {claude_args: "--model ${{ inputs.llm }} ${{ steps.lock.outputs.flags }}"}}]`,
			said: []string{"argument --model: it uses inputs.llm"}, written: []string{"claude_args: ${{ steps.lock.outputs.flags }}"},
		},
		"an expression after tools": {
			job:     `steps: [{` + agent + `, with: {claude_args: "--allowedTools Read ${{ vars.GUARD }}"}}]`,
			written: []string{"claude_args: --allowedTools Read ${{ vars.GUARD }}"}, absent: []string{"allowed_tools"},
		},
		"a rule with no quotes": {
			job:  `steps: [{` + agent + `, with: {claude_args: "--allowedTools Bash(make lint),Bash(git diff --stat),Edit --verbose"}}]`,
			said: []string{`from "Bash(git diff" on`}, written: []string{"allowed_tools: Bash(make lint)\n", "claude_args: --verbose"}, absent: []string{"Bash(git", "--stat"},
		},
		"a sign-in that cannot move": {
			job:  `steps: [{name: AWS, if: inputs.go, uses: aws/login@v4, with: {role-to-assume: r}}, {` + agent + `, with: {use_bedrock: true}}]`,
			said: []string{`Put the step "AWS" back`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			on := "on: " + c.on
			if c.on == "" {
				on += "issue_comment"
			}
			repo := fstest.MapFS{oldWorkflow: {Data: []byte(on + "\njobs: {old: {" + strings.ReplaceAll(c.job, "\t", " ") + "}}")}}
			plan := initialise(t, repo, false)
			said := strings.Join(slices.Concat(plan.NotCarried, plan.Widened, plan.Next), "\n")
			written := plan.Files[0].New + string(repo[config.Path].Data)
			for _, want := range c.said {
				if !strings.Contains(said, want) {
					t.Errorf("want %q in:\n%s", want, said)
				}
			}
			for _, s := range slices.Concat(c.written, c.absent) {
				if got := strings.Contains(written, s); got != slices.Contains(c.written, s) {
					t.Errorf("%q written: %t", s, got)
				}
			}
		})
	}
}
