package action

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/job"
)

func TestClaudeArgs(t *testing.T) {
	const reading = "--allowedTools Read,Glob,Grep,LS"
	const editing = reading + " --permission-mode acceptEdits"
	for name, c := range map[string]struct {
		own    string
		launch job.Launch
		want   string
	}{
		"the old cap gives way": {
			"--max-turns 5 -d --verbose\r\n--max-turns=6 --max-budget-usd 9", job.Launch{TagMode: true, BudgetUSD: 2},
			"-d --verbose " + editing + " --max-turns=40 --max-budget-usd=2.00",
		},
		"a comment hides nothing": {
			"# why\n--model opus # it's good\n--add-dir a#b", job.Launch{TagMode: true, Model: "sonnet"},
			"--model opus --add-dir 'a#b' " + editing + " --max-turns=40",
		},
		"the request's model and effort replace the workflow's": {
			"--model=opus --effort max --fallback-model haiku", job.Launch{TagMode: true, Model: "sonnet", Chosen: agent.Limits{Model: "haiku", Effort: "low"}},
			"--model haiku --effort low " + editing + " --max-turns=40",
		},
		"system prompts are joined": {
			`--append-system-prompt "Don't \"guess\"."`, job.Launch{TagMode: true, Notes: []string{"Be brief."}},
			`--append-system-prompt 'Don'\''t "guess". Be brief.' ` + editing + " --max-turns=40",
		},
		"our plugin joins the workflow's settings and plugins": {
			"--settings own.json --plugin-dir own", job.Launch{TagMode: true, Plugin: "/a b/ours"},
			"--settings own.json --plugin-dir own " + editing + " '--plugin-dir=/a b/ours' --max-turns=40",
		},
		"implementing": {
			`--allowed-tools "Bash(npm run a,b) WebFetch"`, job.Launch{TestCommand: "cd web && go test -race ./...", Resume: "abc"},
			"--allowedTools 'Read,Glob,Grep,LS,Edit(./**),Bash(git add:*),Bash(git commit:*),Bash(git mv:*),Bash(git rm:*),Bash(git restore:*)," +
				"Bash(cd web:*),Bash(go test:*),Bash(npm run a,b),WebFetch' --permission-mode acceptEdits --resume abc --max-turns=40",
		},
		"reading": {
			"--allowedTools 'Bash(npm:*)'", job.Launch{Mode: agent.Ask, TestCommand: "make test"},
			"--allowedTools 'Read,Glob,Grep,LS,Bash(make test:*),Bash(npm:*)' --permission-mode default --disallowedTools " +
				"'Edit,MultiEdit,Write,NotebookEdit,Bash(git add:*),Bash(git commit:*),Bash(git push:*),Bash(git rm:*)' --max-turns=40",
		},
		"reading a fork": {
			"--dangerously-skip-permissions --allowedTools Bash Write WebFetch",
			job.Launch{Mode: agent.Review, Fork: true, TestCommand: "make test", Tools: []string{"mcp__github__get_issue", "mcp__github__create_issue"}},
			reading + ",mcp__github__get_issue,WebFetch --permission-mode default --disallowedTools " +
				"'Edit,MultiEdit,Write,NotebookEdit,Bash(git add:*),Bash(git commit:*),Bash(git push:*),Bash(git rm:*)' --max-turns=40",
		},
	} {
		own, err := agent.ParseArgs(c.own)
		if err != nil {
			t.Fatal(err)
		}
		c.launch.Own = own.Words()
		if c.launch.MaxTurns = 40; c.launch.String() != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, c.launch, c.want)
		}
	}
}

// Whatever the workflow's own arguments, ours come last and mean what they say.
func FuzzClaudeArgs(f *testing.F) {
	for _, seed := range []string{"--model x # c", `--a "b\"c" 'd' e\ f`, "--max-turns 3 --allowedTools A,B(c d", "'", "a\\\nb \\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, own string) {
		parsed, err := agent.ParseArgs(own)
		if err != nil {
			return
		}
		args := job.Launch{Own: parsed.Words(), MaxTurns: 7, TestCommand: own}.String()
		again, err := agent.ParseArgs(args)
		if err != nil || strings.Contains(args, "\n") || again.Limits().MaxTurns != 7 {
			t.Errorf("%q gave %q (%v)", own, args, err)
		}
	})
}

func FuzzLoggable(f *testing.F) {
	f.Add("a\r::b\n\u00a0 ::c ###[[d]\n:::e")
	f.Fuzz(func(t *testing.T, text string) {
		for line := range strings.FieldsFuncSeq(loggable(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
			if strings.HasPrefix(strings.TrimSpace(line), "::") || strings.Contains(line, "##[") {
				t.Errorf("%q leaves the command %q", text, line)
			}
		}
	})
}
