package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/anthropic"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/pack"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

type packFlags struct {
	limits     pack.Limits
	maxTurns   int
	mode, repo string
	strategies []string
}

func (a *app) packCommand() *cobra.Command {
	var f packFlags
	cmd := &cobra.Command{
		Use:   "pack [FILE | -]",
		Short: "Fit a task and its context into one prompt",
		Long: `Reads JSON and prints a prompt that is within the limit and ends with the task, unchanged.

  {"task": "…", "context": {"issue": "…", "comments": ["oldest", "newest"]}, "strategies": ["prune", "cut"]}

Context that does not fit is pruned, ranked against the task, summarised and cut.
Nothing leaves this machine unless SCOPEFIT_SUMMARY_MODEL names a model to write the summaries.`,
		Example: `  scopefit pack --max-tokens 8000 thread.json
  echo '{"task": "Why are uploads retried twice?"}' | scopefit pack --max-tokens 4000 --repo .`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("max-tokens") && f.limits.Tokens < 1 {
				return errors.New("--max-tokens must be 1 or more")
			}
			if min(f.limits.Chars, f.limits.Bytes, f.maxTurns) < 0 {
				return errors.New("--max-chars, --max-bytes and --max-turns cannot be negative")
			}
			if len(args) == 0 && a.interactive() {
				return errors.New("name a JSON file or pipe one in; see 'scopefit pack --help'")
			}
			return a.pack(cmd.Context(), append(args, "-")[0], f)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&f.limits.Tokens, "max-tokens", 0, "limit on the prompt, in tokens (default: pack.max_tokens of the config)")
	flags.IntVar(&f.limits.Chars, "max-chars", 0, "limit on the prompt, in characters")
	flags.IntVar(&f.limits.Bytes, "max-bytes", 0, "limit on the prompt, in bytes")
	flags.IntVar(&f.maxTurns, "max-turns", 0, "turn budget to state in the prompt")
	flags.StringVar(&f.mode, "mode", string(agent.Implement), "use the config's strategies for this mode: ask, review, plan or implement")
	flags.StringVar(&f.repo, "repo", "", "add the best-matching snippets of the checkout in this `directory`")
	flags.StringSliceVar(&f.strategies, "strategies", nil, "strategies in order, overriding the input and the config: passthrough,prune,retrieve,summarise,cut")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) pack(ctx context.Context, file string, f packFlags) error {
	cfg, err := a.config(cmp.Or(f.repo, "."))
	if err != nil {
		return err
	}
	source, err := a.readText(file, pack.MaxInputBytes)
	if err != nil {
		return err
	}
	in, strategies, err := pack.ParseInput(source)
	if err != nil {
		if file == "-" {
			file = "standard input"
		}
		return fmt.Errorf("%s: %w", file, err)
	}
	in.MaxTurns = f.maxTurns
	opts, err := a.packOptions(cfg, f, strategies)
	if err != nil {
		return err
	}
	if f.repo != "" {
		if in.Repo, err = a.searchable(ctx, f.repo, cfg); err != nil {
			return err
		}
	}
	result, err := pack.Pack(ctx, in, opts)
	if err != nil {
		return err
	}
	if result.Usage.Failures > 0 {
		a.warn("the model could not summarise " + text.Count(result.Usage.Failures, "item") + ", so extracts were used; --json gives the cause")
	}
	if a.asJSON {
		return a.json().Encode(result)
	}
	return a.printPrompt(result, opts.Tokens)
}

func (a *app) packOptions(cfg config.Config, f packFlags, strategies []config.Strategy) (pack.Options, error) {
	mode, err := agent.ParseMode(f.mode)
	if err != nil {
		return pack.Options{}, err
	}
	opts := pack.NewOptions(cfg, mode)
	f.limits.Tokens = cmp.Or(f.limits.Tokens, opts.Tokens)
	opts.Limits = f.limits
	if len(f.strategies) > 0 {
		if strategies, err = config.ParseStrategies(f.strategies); err != nil {
			return pack.Options{}, err
		}
	}
	if len(strategies) > 0 {
		opts.Strategies = strategies
	}
	if f.repo != "" && !slices.Contains(opts.Strategies, config.Retrieve) {
		a.warn("--repo has no effect without the retrieve strategy")
	}
	opts.Summariser, err = anthropic.FromEnv(a.getenv)
	return opts, err
}

// searchable lists the files of a checkout that scan does not leave out.
func (a *app) searchable(ctx context.Context, dir string, cfg config.Config) (pack.Repo, error) {
	tree, err := workspace.List(ctx, dir)
	if err != nil {
		return pack.Repo{}, err
	}
	repo := pack.Repo{Read: tree.Read}
	for _, file := range survey.Classify(tree, cfg.Survey) {
		if !file.Kind.IsExcluded() {
			repo.Paths = append(repo.Paths, file.Path)
		}
	}
	if isTerminal(a.stderr) {
		repo.Progress = func(done, total int) {
			const every, eraseLine = 100, "\r\x1b[K"
			if done == total {
				fmt.Fprint(a.stderr, eraseLine)
			} else if done%every == 0 {
				fmt.Fprintf(a.stderr, "\rSearching: %s of %s", text.Commas(done), text.Count(total, "file"))
			}
		}
	}
	return repo, nil
}

// printPrompt adds nothing to the prompt, not even a line end, unless a person is reading.
func (a *app) printPrompt(result pack.Result, limit int) error {
	if isTerminal(a.stdout) {
		result.Prompt += "\n"
	}
	if _, err := fmt.Fprint(a.stdout, result.Prompt); err != nil || !isTerminal(a.stderr) {
		return outside(err)
	}
	fmt.Fprintf(a.stderr, "\n%s\n", result.Summary(limit))
	return nil
}
