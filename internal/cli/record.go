package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

type recordFlags struct {
	transcript.Attempt
	ledger, mode, repo string
	sources            []string
}

func (a *app) recordCommand() *cobra.Command {
	var f recordFlags
	cmd := &cobra.Command{
		Use:   "record FILE",
		Short: "Judge a finished Claude Code run and add it to a ledger",
		Long: `Record reads a Claude Code execution file, as a JSON array or a stream, and says
how the run ended, what it cost, whether it looped, whether its last message is
borne out, and what should follow: done, extend, retry or stop.

FILE may be - for standard input. A file that is missing, empty or cut off is a
run that is incomplete. Findings never change the exit status. With --ledger,
a resumed session is added to the run that it continues.`,
		Example: `  claude -p "Fix the login bug" --max-turns 40 --output-format stream-json --verbose > run.jsonl
  scopefit record run.jsonl --max-turns 40 --ledger runs.jsonl --repo .
  scopefit record resumed.jsonl --max-turns 20 --ledger runs.jsonl`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("give one execution file, or - for standard input; see 'scopefit record --help'")
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return a.record(args[0], f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.ledger, "ledger", "", "ledger `file` to add the run to")
	flags.IntVar(&f.Run.MaxTurns, "max-turns", 0, "the cap that this attempt ran with")
	flags.BoolVar(&f.CapGiven, "fixed-cap", false, "a person chose the cap, so never extend it")
	flags.Float64Var(&f.BudgetUSD, "max-budget-usd", 0, "`dollars` that the run was given, for all attempts; without it, the config's budget bounds only a further attempt")
	flags.StringVar(&f.mode, "mode", "", "ask, review, plan or implement (default implement)")
	flags.IntVar(&f.Run.Attempt, "attempt", 0, "which attempt at the run this is (default: as --ledger has its session, else 1)")
	flags.IntVar(&f.Run.Issue, "issue", 0, "`number` of the issue that the run worked on")
	flags.StringVar(&f.repo, "repo", "", "working tree `dir` to hold the agent's claims against")
	flags.StringArrayVar(&f.sources, "source", nil, "document `file` to hold the agent's claims against; may be repeated")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) record(file string, f recordFlags) error {
	run, err := f.run()
	if err != nil {
		return err
	}
	cfg, err := a.config(cmp.Or(f.repo, "."))
	if err != nil {
		return err
	}
	digest, err := a.digest(file, cfg)
	if err != nil {
		return err
	}
	if f.ledger != "" && !cfg.Ledger.Enabled() {
		a.warn("the config says \"ledger: off\", so the run is not recorded")
		f.ledger = ""
	}
	run.Ceiling = policy.Ceiling(cfg).MaxTurns
	run.Run.Attempt, run.Previous = a.placeInRun(f.ledger, digest, run.Run.Attempt)
	verdict := transcript.Judge(digest, run, cfg)
	verdict.Run.At = cmp.Or(verdict.Run.At, time.Now().UTC().Truncate(time.Second))
	if f.ledger != "" {
		if err := ledger.AppendFile(f.ledger, verdict.Run); err != nil {
			a.warn("the run is not recorded: " + err.Error())
		}
	}
	if a.asJSON {
		return a.json().Encode(recordedAs(verdict))
	}
	_, err = fmt.Fprint(a.stdout, verdict.Report().Terminal())
	return err
}

// run checks the flags and reads what they name.
func (f recordFlags) run() (run transcript.Attempt, err error) {
	run = f.Attempt
	switch {
	case run.Run.Attempt < 0:
		return run, errors.New("--attempt counts from 1")
	case run.Run.MaxTurns < 0 || run.Run.Issue < 0 || !(run.BudgetUSD >= 0 && run.BudgetUSD <= runs.MaxDollars):
		return run, errors.New("--max-turns, --max-budget-usd and --issue take a positive number")
	}
	run.Run.Predicted.MaxTurns = run.Run.MaxTurns
	if f.mode != "" {
		if run.Run.Mode, err = agent.ParseMode(f.mode); err != nil {
			return run, err
		}
	}
	if f.repo != "" {
		if err := workspace.CheckDirectory(f.repo); err != nil {
			return run, err
		}
		run.Repo = workspace.FS(f.repo)
	}
	for _, path := range f.sources {
		content, err := text.Lossy(workspace.ReadInput(path, transcript.MaxSourceBytes))
		if err != nil {
			return run, err
		}
		run.Sources = append(run.Sources, transcript.Source{Path: path, Text: content})
	}
	return run, nil
}

func (a *app) digest(path string, cfg config.Config) (transcript.Digest, error) {
	file, err := a.open(path)
	if errors.Is(err, fs.ErrNotExist) {
		a.warn(path + " does not exist; a run that is cancelled or times out leaves no file")
		return transcript.Digest{}, nil
	}
	if err != nil {
		return transcript.Digest{}, err
	}
	defer file.Close()
	digest, err := transcript.Read(file, cfg)
	if err != nil {
		return digest, fmt.Errorf("%s: %w", path, err)
	}
	for _, warning := range digest.Warnings {
		a.warn(path + ": " + warning)
	}
	return digest, nil
}

// placeInRun finds the attempt's number, unless one is given, and the entry of
// the attempt before it.
func (a *app) placeInRun(ledgerFile string, digest transcript.Digest, given int) (attempt int, previous *runs.Run) {
	attempt = given
	if ledgerFile != "" {
		entries, warnings, _ := ledger.ReadFile(ledgerFile) // writing will report a file that is unusable
		a.warnAll(warnings)
		attempt = cmp.Or(given, ledger.AttemptOf(entries, digest.Session(), digest.File()))
		previous = ledger.Before(entries, digest.Session(), attempt)
	}
	if attempt > 1 && previous == nil {
		a.warn("no earlier attempt of this session is in a --ledger, so turns are those of this attempt alone")
	}
	return attempt, previous
}

// recorded is the JSON of a verdict: the ledger's entry, and what stays out of it.
type recorded struct {
	runs.Run
	Consistent    bool                 `json:"consistent"`
	Findings      []transcript.Finding `json:"findings"`
	FailedCalls   transcript.Failures  `json:"failed_calls"`
	AllowTools    []string             `json:"allow_tools"`
	SessionID     string               `json:"session_id"`
	ExtraTurns    int                  `json:"extra_turns"`
	RetryAfter    float64              `json:"retry_after_seconds,omitempty"`
	BudgetLeftUSD float64              `json:"budget_left_usd,omitempty"`
}

func recordedAs(v transcript.Verdict) recorded {
	return recorded{
		Run: v.Run, Consistent: v.Consistent(), FailedCalls: v.Failures,
		Findings: append([]transcript.Finding{}, v.Findings...), AllowTools: append([]string{}, v.AllowTools...),
		SessionID: v.SessionID, ExtraTurns: v.ExtraTurns, RetryAfter: v.RetryAfter.Seconds(), BudgetLeftUSD: v.BudgetLeftUSD,
	}
}
