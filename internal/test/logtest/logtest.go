// Package logtest makes up job logs in the forms that GitHub's runner and the
// releases of claude-code-action print.
package logtest

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// A Form is what a range of releases prints.
type Form int

// The forms.
const (
	Current    Form = iota // from v1.0.66: the init message and the result, with a count of denials
	DenialList             // v1.0.16 to v1.0.65: the denials as a list
	FullOutput             // up to v1.0.15, or show_full_output: every message
	Beta                   // as FullOutput, with no mode, and max_turns for an input
	Earliest               // as Beta, with cost_usd
)

// A Step is a step of claude-code-action. The zero value is a free success in tag mode.
type Step struct {
	Form    Form
	Args    string // claude_args; in the beta forms, max_turns
	Prompt  string // the input, which makes it agent mode
	Comment string // what a stranger wrote, which tag mode prints
	Pull    int

	Declines  string // the line with which the step ends before the agent starts
	Cancelled bool   // the agent starts and leaves no result

	Model   string // default claude-sonnet-5-5
	Subtype string // default success
	IsError bool
	Turns   int
	Cost    float64
	Denials int
}

// A Log is one job's log as it is being written.
type Log struct {
	now time.Time
	out strings.Builder
}

// Job begins a log.
func Job(name string, at time.Time) *Log {
	l := &Log{now: at.UTC()}
	l.out.WriteString("\ufeff")
	return l.Print("Current runner version: '2.336.0'\n##[group]GITHUB_TOKEN Permissions\nContents: read\n##[endgroup]\nComplete job name: " + name).Wait(2 * time.Second)
}

func (l *Log) String() string { return l.out.String() }

// Masked is the log of a job that has a secret in JSON.
func (l *Log) Masked() string { return strings.NewReplacer("{", "***", "}", "***").Replace(l.String()) }

// Wait lets time pass.
func (l *Log) Wait(d time.Duration) *Log {
	l.now = l.now.Add(d)
	return l
}

// Print adds what a process prints: the runner stamps each line.
func (l *Log) Print(output string) *Log {
	for line := range strings.SplitSeq(output, "\n") {
		l.write(line)
	}
	return l
}

// write stamps only the first line.
func (l *Log) write(message string) {
	l.now = l.now.Add(37300 * time.Nanosecond)
	fmt.Fprintf(&l.out, "%s %s\n", l.now.Format("2006-01-02T15:04:05.0000000Z"), message)
}

// Header adds the folded part that opens a step, with pairs of input and value. Empty ones are left out.
func (l *Log) Header(step string, inputs ...string) *Log {
	l.Print("##[group]Run " + step + "\nwith:")
	for i := 0; i < len(inputs); i += 2 {
		if inputs[i+1] != "" {
			l.write("  " + inputs[i] + ": " + inputs[i+1])
		}
	}
	return l.Print("##[endgroup]")
}

// Checkout adds actions/checkout.
func (l *Log) Checkout(repository string) *Log {
	return l.Header("actions/checkout@v6", "repository", repository).Print("Syncing repository: " + repository).Wait(time.Second)
}

// Record adds scopefit's record step, with what it printed.
func (l *Log) Record(output string) *Log {
	l.Header("acme/limits@v1", "command", "record").Header(`rm -rf "$GITHUB_WORKSPACE/.cache"`, "INPUT_COMMAND", "record")
	return l.Wait(time.Second).Print(output)
}

// Agent adds a step of claude-code-action that an event started.
func (l *Log) Agent(event string, s Step) *Log {
	mode, action, argsInput := "tag", "anthropics/claude-code-action@v1", "claude_args"
	if s.Prompt != "" {
		mode = "agent"
	}
	if s.Form >= Beta {
		action, argsInput = "anthropics/claude-code-action@beta", "max_turns"
	}
	l.Header(action, "anthropic_api_key", "***", "prompt", s.Prompt, argsInput, s.Args, "trigger_phrase", "@claude")
	l.Header("bun run ${GITHUB_ACTION_PATH}/src/entrypoints/run.ts", "PROMPT", s.Prompt).Wait(time.Second)
	if s.Form < Beta {
		l.Print(fmt.Sprintf("Auto-detected mode: %s for event: %s", mode, event)).Wait(time.Second)
		l.Print(fmt.Sprintf("Mode: %s\nContext prompt: %s\nTrigger result: %t", mode, cmp.Or(s.Prompt, "NO PROMPT"), s.Declines == ""))
	}
	if mode == "tag" && s.Pull != 0 {
		l.Print(fmt.Sprintf("Successfully fetched PR #%d data", s.Pull))
	}
	if s.Comment != "" {
		l.Wait(time.Second).Print("===== FINAL PROMPT =====\n" + s.Comment + "\n=======================")
		l.Print("===== USER REQUEST =====\n" + s.Comment + "\n========================")
	}
	if s.Declines != "" {
		return l.Print(s.Declines).Wait(time.Second)
	}
	l.Wait(8 * time.Second).Print("Running Claude with prompt from file: /home/runner/work/_temp/claude-prompts/claude-prompt.txt")
	if s.Form == Current {
		l.Print("SDK options: {\n  \"systemPrompt\": {\n    \"type\": \"preset\"\n  }\n}")
	}
	l.Wait(time.Second).Print(fmt.Sprintf("{\n  \"type\": \"system\",\n  \"subtype\": \"init\",\n  \"model\": %q\n}", cmp.Or(s.Model, "claude-sonnet-5-5")))
	if s.Form >= FullOutput {
		l.Print(fmt.Sprintf("{\n  \"type\": \"user\",\n  \"message\": {\n    \"type\": \"result\",\n    \"total_cost_usd\": 500,\n    \"content\": %q\n  }\n}", s.Comment))
	}
	l.Wait(s.duration())
	if s.Cancelled {
		return l.Print("##[error]The operation was canceled.")
	}
	l.Print(s.Result() + "\nLog saved to /home/runner/work/_temp/claude-execution-output.json")
	if s.Form == Current && s.Pull != 0 {
		l.Header("bun run ${GITHUB_ACTION_PATH}/src/entrypoints/post-buffered-inline-comments.ts", "PR_NUMBER", fmt.Sprint(s.Pull))
	}
	return l.Wait(time.Second)
}

func (s Step) duration() time.Duration { return time.Duration(s.Turns+1) * 6 * time.Second }

// Result is the step's result as the action prints it.
func (s Step) Result() string {
	fields := []string{
		`"type": "result"`, fmt.Sprintf(`"subtype": %q`, cmp.Or(s.Subtype, "success")), fmt.Sprintf(`"is_error": %t`, s.IsError),
		fmt.Sprintf(`"duration_ms": %d`, s.duration().Milliseconds()), fmt.Sprintf(`"num_turns": %d`, s.Turns),
	}
	denial := "\n    {\n      \"tool_name\": \"Bash\",\n      \"tool_input\": {\n        \"tool_name\": \"Read\"\n      }\n    },"
	switch s.Form {
	case Earliest:
		fields = append(fields, fmt.Sprintf(`"cost_usd": %v`, s.Cost))
	case Current:
		fields = append(fields, fmt.Sprintf(`"total_cost_usd": %v`, s.Cost), fmt.Sprintf(`"permission_denials_count": %d`, s.Denials))
	default:
		fields = append(fields, fmt.Sprintf(`"total_cost_usd": %v`, s.Cost), `"permission_denials": [`+strings.TrimSuffix(strings.Repeat(denial, s.Denials), ",")+"\n  ]")
	}
	return "{\n  " + strings.Join(fields, ",\n  ") + "\n}"
}
