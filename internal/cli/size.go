package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/policy"
	"github.com/scopefit/scopefit/internal/runs/ledger"
	"github.com/scopefit/scopefit/internal/sizing"
	"github.com/scopefit/scopefit/internal/spec/named"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/workspace"
)

type sizeFlags struct {
	title, body, comment string
	mode, model          string
	workflow, job        string
	thread               int
	githubTools          bool
	repo, ledger         string
	batch, explain       bool
	rules                ruleFlags
}

func (a *app) sizeCommand() *cobra.Command {
	var f sizeFlags
	cmd := &cobra.Command{
		Use:   "size [FILE | - | ISSUE_URL]",
		Short: "Choose a request's mode and turns, and say whether it is too big",
		Long: `Size reads a request and prints its mode, its cap on turns and whether it fits
one run, with the reasons. The request is Markdown whose first line is the
title, from a file or standard input; or an issue's URL; or --title and --body.

An issue is fetched with SCOPEFIT_GITHUB_TOKEN, GH_TOKEN or GITHUB_TOKEN if one
is set; for an Enterprise Server, set GH_HOST and GH_ENTERPRISE_TOKEN. It is sized
with its repository's own config, files and ledger, unless flags give others.

If SCOPEFIT_SIZE_MODEL names a model, it is sent the title and the start of the
body, and says how big the issue is. That needs ANTHROPIC_API_KEY.

With --batch, each line of the input is a JSON object with id, title and body,
and optionally comment, mode, thread and github_tools. Each gives one line of
JSON: its result, or its id and an error.`,
		Example: `  scopefit size --title "Fix the crash when a profile has no name"
  scopefit size issue.md --explain --repo . --ledger runs.jsonl
  scopefit size https://github.com/acme/app/issues/12 --comment "why?"
  scopefit size --workflow review.yml --event pull_request --changed docs/a.md --explain
  scopefit size --batch < issues.jsonl`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New(`size takes one file or URL; for words, use --title "…", and for many requests, --batch`)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.size(cmd.Context(), strings.Join(args, ""), f)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.title, "title", "", "the request's title")
	flags.StringVar(&f.body, "body", "", "the request's body, in Markdown")
	flags.StringVar(&f.comment, "comment", "", "size this comment on the issue, rather than the issue itself")
	flags.StringVar(&f.mode, "mode", "", "ask, review, plan or implement (default: from the text)")
	flags.IntVar(&f.thread, "thread", 0, "how many messages the thread has")
	flags.BoolVar(&f.githubTools, "github-tools", false, "the run has GitHub tools")
	flags.StringVar(&f.repo, "repo", "", "count the files that the request covers in this `directory`")
	flags.StringVar(&f.ledger, "ledger", "", "learn the cap from the runs in this `file`")
	flags.StringVar(&f.model, "model", "", "learn from this model's runs, where the ledger has enough")
	flags.StringVar(&f.workflow, "workflow", "", "learn from the runs of the workflow with this file `name` (default: from runs that were requested)")
	flags.StringVar(&f.job, "job", "", "learn from the runs of the job with this `id` only")
	flags.BoolVar(&f.batch, "batch", false, "size each line of a JSON Lines file or of standard input")
	flags.BoolVar(&f.explain, "explain", false, "show the arithmetic under both profiles, which rules apply, and how to slice an oversized issue")
	a.addJSONFlag(cmd)
	f.rules.register(flags)
	for _, single := range []string{"title", "body", "comment", "explain"} {
		cmd.MarkFlagsMutuallyExclusive("batch", single)
	}
	return cmd
}

func (a *app) size(ctx context.Context, source string, f sizeFlags) error {
	adviser, err := bot.AdviserFromEnv(a.getenv)
	if err != nil {
		return err
	}
	if looksLikeURL(source) && !f.batch && f.title == "" && f.body == "" {
		return a.sizeIssue(ctx, source, f, adviser)
	}
	cfg, err := a.config(cmp.Or(f.repo, "."))
	if err != nil {
		return err
	}
	req, err := a.sizeSetting(ctx, f, cfg)
	if err != nil {
		return err
	}
	if f.batch {
		return a.sizeBatch(ctx, cmp.Or(source, "-"), cmp.Or(f.repo, "."), req, cfg, adviser)
	}
	if req.Event != "" && source+f.title+f.body+f.comment == "" {
		req.Now = time.Now()
		req = req.Unasked(cfg)
		return a.printSize(req, policy.Decide(req, agent.Limits{}, cfg), cfg, f)
	}
	if err := a.readRequest(source, f, &req.Request); err != nil {
		return err
	}
	decision, err := a.sizeSources(specIn(cmp.Or(f.repo, "."), cfg), adviser, cfg).Decide(ctx, &req, agent.Limits{}, cfg)
	if err != nil {
		return err
	}
	return a.printSize(req, decision, cfg, f)
}

// A specReader sizes the spec that some work asks to have built, if any.
type specReader = func(context.Context, policy.Work) (sizing.Spec, error)

// specIn reads specs from the checkout that holds dir.
func specIn(dir string, cfg config.Config) specReader {
	if root, ok := workspace.Root(dir); ok {
		dir = root
	}
	return func(ctx context.Context, w policy.Work) (sizing.Spec, error) {
		features, err := named.Find(ctx, named.Checkout{Dir: dir}, w.Request, cfg)
		return named.Size(features, cfg), err
	}
}

// sizeSources only warn of a spec that cannot be read, since a size without it is still worth having.
func (a *app) sizeSources(readSpec specReader, adviser *bot.Adviser, cfg config.Config) bot.Sources {
	return bot.Sources{
		Spec: func(ctx context.Context, w policy.Work) (sizing.Spec, error) {
			spec, err := readSpec(ctx, w)
			if err != nil {
				a.warn("sizing without the spec that is named: " + err.Error())
			}
			return spec, nil
		},
		Opinion: func(ctx context.Context, w policy.Work) (sizing.Opinion, error) {
			return adviser.Opinion(ctx, w.Request, cfg), nil
		},
	}
}

func (a *app) printSize(req policy.Work, decision policy.Decision, cfg config.Config, f sizeFlags) error {
	result := decision.Summary()
	var slices []slice.Slice
	if f.explain && result.Oversize {
		req.History = req.LikeRuns(cfg)
		slices = slice.Propose(req.Request, cfg)
	}
	working := ""
	if f.explain {
		working = "\n" + decision.Size.Worksheet().Terminal()
		if len(slices) > 0 {
			working += "\nProposed slices\n" + slice.Text(slices)
		}
		if rules := (doc.Doc{decision.RulesReport()}).Terminal(); rules != "" {
			working += "\n" + rules
		}
	}
	if a.asJSON || !isTerminal(a.stderr) { // to a person it would only repeat the result
		result.Log(a.decisionLog())
	}
	if !a.asJSON {
		fmt.Fprint(a.stdout, decision.Report().Terminal(), working)
		return nil
	}
	fmt.Fprint(a.stderr, working)
	return a.json().Encode(struct {
		policy.Summary
		Slices []slice.Slice `json:"slices,omitempty"`
	}{result, slices})
}

// decisionLog takes the log line of each decision, when the output is for a program.
func (a *app) decisionLog() *slog.Logger { return slog.New(slog.NewJSONHandler(a.stderr, nil)) }

// sizeSetting returns a request with everything but its text.
func (a *app) sizeSetting(ctx context.Context, f sizeFlags, cfg config.Config) (req policy.Work, err error) {
	req.Workflow, req.Job = f.workflow, f.job
	req.Request = sizing.Request{Comment: f.comment, Thread: f.thread, GitHubTools: f.githubTools, Model: f.model}
	if f.thread < 0 {
		return req, errors.New("--thread is a count of messages; give 0 or more")
	}
	if f.mode != "" {
		if req.Mode, err = agent.ParseMode(f.mode); err != nil {
			return req, fmt.Errorf("--mode: %w", err)
		}
	}
	if f.repo != "" {
		tree, err := workspace.List(ctx, f.repo)
		if err != nil {
			return req, fmt.Errorf("--repo: %w", err)
		}
		req.Files = survey.SourcePaths(tree.Paths, cfg.Survey)
	}
	if f.ledger != "" {
		entries, warnings, err := ledger.ReadFile(f.ledger)
		if err != nil {
			return req, fmt.Errorf("--ledger: %w", err)
		}
		a.warnAll(warnings)
		req.Ledger = entries
	}
	return f.rules.apply(req)
}
