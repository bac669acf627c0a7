package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/job"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/joblog"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// capPatience is how long the agent waits for all of cap's calls together.
const capPatience = 20 * time.Second

// capFile holds the output request of the job's latest cap step.
const capFile = "cap.txt"

// cap sets the limits of a run that the workflow has already decided on.
func (s *step) cap(ctx context.Context) error {
	in, err := s.capInput()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, capPatience)
	defer cancel()
	found, err := s.capConfig(ctx)
	in.Config = found.Config
	if err != nil || found.Broken != nil {
		return s.capWithoutConfig(ctx, in, found.Broken, err)
	}
	return s.showCap(in, job.Cap(ctx, s.github, in))
}

// showCap sets the step's outputs. A refusal is an error too, so that no check passes on work that was not done.
func (s *step) showCap(in job.CapInput, result job.CapResult) error {
	if result.ForkPull != 0 { // GitHub's list of runs will not say so
		fmt.Fprintln(s.out, joblog.ForkNote(result.ForkPull))
	}
	for _, warning := range result.Warnings {
		s.annotate("warning", warning, map[string]string{"title": "scopefit"})
	}
	shouldRun := result.Skip == "" && result.Refusal.IsZero()
	if result.Skip != "" {
		s.annotate("notice", joblog.NotRun+result.Skip, map[string]string{"title": "scopefit"})
	}
	mode := result.Capped.Run.Mode
	s.log.Info("Decided", "should_run", shouldRun, "reason", result.Reason, "mode", mode, "max_turns", result.MaxTurns)
	s.summary(result.Summary.Markdown())
	s.output("should_run", strconv.FormatBool(shouldRun))
	s.output("reason", result.Reason)
	if result.MaxTurns > 0 { // else the workflow's fallback applies
		s.output("max_turns", strconv.Itoa(result.MaxTurns))
	}
	s.output("mode", string(mode))
	s.output("claude_args", s.withReminders(in, result).String())
	s.output("model", result.Capped.Limits.Model)
	s.output("since", result.Since)
	s.output("new_files", result.NewFiles)
	s.passToRecord(result.Capped)
	if !result.Refusal.IsZero() {
		return VerdictError{errors.New(joblog.NotRun + result.Refusal.Message())}
	}
	return nil
}

func (s *step) capInput() (in job.CapInput, err error) {
	in = job.CapInput{Origin: s.origin(), Log: s.log, EarlierSteps: s.capsSoFar()}
	// Outside a matrix these may be missing, and stay zero.
	in.Leg, _ = strconv.Atoi(s.Getenv("SCOPEFIT_LEG"))
	in.Legs, _ = strconv.Atoi(s.Getenv("SCOPEFIT_LEGS"))
	written := s.Getenv("INPUT_CLAUDE_ARGS") // GetInput would trim it
	if in.Args, err = agent.ParseArgs(written); in.Args.String() != written {
		return in, usagef("the input claude_args cannot be read: %w", err)
	}
	s.warn("claude_args may not be read as it was meant", err)

	// A value that is no limit states nothing, as for the flags.
	_ = in.Inputs.Set("max_turns", cmp.Or(s.GetInput("max_turns"), s.Getenv("CLAUDE_CODE_MAX_TURNS")))
	_ = in.Inputs.Set("model", s.GetInput("model"))
	_ = in.Env.Set("model", s.Getenv(workflow.ModelVariable))
	_ = in.Env.Set("effort", s.Getenv(workflow.EffortVariable))

	switch mode := strings.ToLower(s.GetInput("mode")); mode {
	case "", "auto":
	case string(sizing.Triage), string(sizing.OpenEnded), string(job.Asked):
		in.Kind = sizing.JobKind(mode)
	default:
		if in.Mode, err = agent.ParseMode(mode); err != nil {
			return in, usagef("the input mode is %q; use ask, review, plan, implement, request, triage or open-ended",
				text.Truncate(mode, 40))
		}
	}
	if pull := s.GetInput("pull_request"); pull != "" {
		if in.Pull, err = strconv.Atoi(strings.TrimPrefix(pull, "#")); err != nil || in.Pull <= 0 {
			return in, usagef("the input pull_request is %q; give the pull request's number", text.Truncate(pull, 40))
		}
	}
	if in.Step, err = s.agentStep(); err != nil {
		return in, err
	}
	if in.Resize, err = s.boolInput("resize"); err != nil {
		return in, err
	}
	in.Observe, err = s.boolInput("observe")
	return in, err
}

// agentStep gathers what the agent can do from the inputs, and from the settings that the checkout gives Claude Code.
func (s *step) agentStep() (step policy.Step, err error) {
	if settings, err := os.Open(filepath.Join(s.workspace(), ".claude", "settings.json")); err == nil {
		const maxBytes = 1 << 20
		content, _ := io.ReadAll(io.LimitReader(text.NewReader(settings), maxBytes)) // a part is no JSON, and so counts as unseen
		_ = settings.Close()                                                         // only read
		step.Tools = agent.SettingsTools(string(content))
	}
	if step.CanEdit, err = s.optionalBool("can_edit"); err != nil {
		return step, err
	}
	step.CanPush, err = s.optionalBool("can_push")
	return step, err
}

// optionalBool is nil for an input that is not given.
func (s *step) optionalBool(name string) (*bool, error) {
	value, err := s.boolInput(name)
	if s.GetInput(name) == "" {
		return nil, err
	}
	return &value, err
}

func (s *step) boolInput(name string) (bool, error) {
	switch value := s.GetInput(name); strings.ToLower(value) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0", "":
		return false, nil
	default:
		return false, usagef("the input %s is %q; use true or false", name, text.Truncate(value, 40))
	}
}

// capOutput is the output request of a cap step. Its key tells it from a ticket, which record takes in the same input.
type capOutput struct {
	Capped *job.Capped `json:"capped"`
}

// passToRecord sets the output request, and keeps a copy for a record step that is not given it.
func (s *step) passToRecord(c job.Capped) {
	c.Step = s.capsSoFar() + 1
	c.Limits.Model = "" // it may be a secret, which the runner cannot mask in encoded text
	if left, err := os.Stat(s.usualExecutionFile()); err == nil {
		c.Leftover = left.ModTime().UnixNano()
	}
	word := encode(capOutput{&c})
	s.output("request", word)
	if s.Getenv("RUNNER_TEMP") != "" { // else nothing would clear it away
		_, err := s.writeTemp(capFile, []byte(word))
		s.warn("record will need the output request", err)
	}
}

// capsSoFar counts the job's cap steps that have ended.
func (s *step) capsSoFar() int {
	if earlier := s.capped(); earlier != nil {
		return earlier.Step
	}
	return 0
}

// capped is what a cap step said of the run to record, or nil if none sized it.
func (s *step) capped() *job.Capped {
	word := s.GetInput("request")
	if path, err := s.tempFile(capFile); word == "" && err == nil {
		saved, _ := os.ReadFile(path) // there is none unless cap has run
		word = string(saved)
	}
	output, _ := decode[capOutput]("request", word) // reading it as a ticket reports any error
	return output.Capped
}

// usualExecutionFile is where claude-code-action writes, even in the releases that do not output it.
func (s *step) usualExecutionFile() string {
	return filepath.Join(s.Getenv("RUNNER_TEMP"), "claude-execution-output.json")
}
