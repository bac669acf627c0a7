package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/scopefit/scopefit/internal/anthropic"
	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/server"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/workspace"
)

// maxKeyBytes is many times the size of a private key.
const maxKeyBytes = 64 << 10

type serveFlags struct {
	server.Options
	key, keyFile  string
	retentionDays uint16
	sizeQuestions uint32
	logLevel      slog.Level
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	var check bool
	settings := f.define()
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Receive GitHub's webhooks, size each request and start its run",
		Long: `Receive GitHub's webhooks, size each request and start its run.

Each flag but --check has an environment variable: --webhook-secret is
SCOPEFIT_WEBHOOK_SECRET, and so on. Use those for secrets, since other users of
the machine can see flags. --config and --profile override the config of every
repository. Logs are JSON lines on standard error.`,
		Example: `  SCOPEFIT_WEBHOOK_SECRET=… scopefit serve --app-id 12345 --private-key-file app.pem
  SCOPEFIT_WEBHOOK_SECRET=… SCOPEFIT_GITHUB_TOKEN=… scopefit serve --addr :8080
  scopefit serve --check`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := a.fromEnvironment(settings); err != nil {
				return err
			}
			if check {
				return outside(server.Check(cmd.Context(), f.Addr))
			}
			return a.serve(cmd.Context(), f)
		},
	}
	cmd.Flags().AddFlagSet(settings)
	cmd.Flags().BoolVar(&check, "check", false, "start nothing; exit 0 if the server on --addr is ready, else 3")
	return cmd
}

func (f *serveFlags) define() *pflag.FlagSet {
	flags := databaseFlag(&f.Database)
	flags.StringVar(&f.Addr, "addr", "127.0.0.1:8080", "`address` for /webhook, /healthz and /readyz")
	flags.StringVar(&f.Secret, "webhook-secret", "", "the `secret` that GitHub signs with (required)")
	flags.StringVar(&f.PreviousSecret, "webhook-secret-previous", "", "a second `secret` to accept while you change it")
	flags.Int64Var(&f.GitHub.AppID, "app-id", 0, "the GitHub App's `id`")
	flags.StringVar(&f.keyFile, "private-key-file", "", "the App's private key `file`")
	flags.StringVar(&f.key, "private-key", "", "the App's private key itself, as `PEM`")
	flags.StringVar(&f.GitHub.Token, "github-token", "", "a `token`, in place of an App")
	flags.StringVar(&f.GitHub.BaseURL, "github-api-url", github.DefaultBaseURL, "the API's `URL`; for Enterprise Server, https://HOST/api/v3")
	flags.IntVar(&f.WritesPerMinute, "writes-per-minute", store.WritesPerMinute, "writes to GitHub for each installation; 0 turns pacing off")
	flags.DurationVar(&f.Bot.DispatchWait, "dispatch-wait", bot.DefaultDispatchWait, "how long to look for a run after an unclear reply before dispatching again, and to wait on a cancel before forcing it")
	flags.DurationVar(&f.ReconcileEvery, "reconcile-every", store.DefaultWatchEvery, "how often to look at an issue that has a request under way")
	flags.StringVar(&f.AdminAddr, "admin-addr", "127.0.0.1:9090", "`address` for the dashboard and /metrics")
	flags.StringVar(&f.AdminToken, "admin-token", "", "`token` for the admin address; required off loopback")
	flags.StringSliceVar(&f.AdminHosts, "admin-hosts", nil, "host `names` by which the admin address may be reached")
	flags.Uint16Var(&f.retentionDays, "retention-days", 90, "`days` to keep requests and failed work")
	flags.Uint32Var(&f.sizeQuestions, "size-questions-per-day", 2000, "the most `questions` that this process puts to SCOPEFIT_SIZE_MODEL in a day; 0 for no limit")
	flags.TextVar(&f.logLevel, "log-level", slog.LevelInfo, "`level`: debug, info, warn or error")
	return flags
}

func databaseFlag(location *string) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.StringVar(location, "db", "scopefit.db", "an SQLite `file` or a postgres:// URL")
	return flags
}

// fromEnvironment sets each flag that was not given from its SCOPEFIT_ variable.
func (a *app) fromEnvironment(flags *pflag.FlagSet) (err error) {
	kinds := map[string]string{"duration": "a duration such as 90s or 2m", "Level": "debug, info, warn or error", "stringSlice": "a list with commas"}
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "SCOPEFIT_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		// A value that came from a file often ends in a line break. Only a secret may own its spaces.
		value := strings.TrimRight(a.getenv(name), "\r\n")
		if !strings.Contains(flag.Name, "secret") {
			value = strings.TrimSpace(value)
		}
		if flag.Changed || value == "" || flag.Value.Set(value) == nil {
			return
		}
		kind, ok := kinds[flag.Value.Type()]
		if !ok {
			kind = "a whole number"
		}
		err = errors.Join(err, fmt.Errorf("%s is %q, and must be %s", name, value, kind))
	})
	return err
}

func (a *app) serve(ctx context.Context, f serveFlags) error {
	options, err := a.serverOptions(f)
	if err != nil {
		return err
	}
	s, err := server.New(options, slog.New(slog.NewJSONHandler(a.stderr, &slog.HandlerOptions{Level: f.logLevel})))
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.
	return outside(s.Run(ctx))
}

func (a *app) serverOptions(f serveFlags) (_ server.Options, err error) {
	if f.key != "" && f.keyFile != "" {
		return f.Options, errors.New("both SCOPEFIT_PRIVATE_KEY and SCOPEFIT_PRIVATE_KEY_FILE are set: keep one")
	}
	if strings.Contains(f.keyFile, "PRIVATE KEY") {
		return f.Options, errors.New("SCOPEFIT_PRIVATE_KEY_FILE holds a key, not a file name: use SCOPEFIT_PRIVATE_KEY for that")
	}
	if f.keyFile != "" {
		if f.key, err = workspace.ReadInput(f.keyFile, maxKeyBytes); err != nil {
			return f.Options, fmt.Errorf("SCOPEFIT_PRIVATE_KEY_FILE: %w", err)
		}
	}
	if f.Bot.Summariser, err = anthropic.FromEnv(a.getenv); err != nil {
		return f.Options, err
	}
	if f.Bot.Adviser, err = bot.AdviserFromEnv(a.getenv); err != nil {
		return f.Options, err
	}
	if f.Bot.Adviser != nil {
		f.Bot.Adviser.DailyLimit = int(f.sizeQuestions)
	}
	f.GitHub.PrivateKey = []byte(f.key)
	f.Retention = time.Duration(f.retentionDays) * 24 * time.Hour

	if a.configFile != "" || a.profile != "" {
		given, err := a.config(".")
		if err != nil {
			return f.Options, err
		}
		f.Bot.Adjust = func(cfg *config.Config) {
			if a.configFile != "" {
				*cfg = given
			}
			cfg.Profile = given.Profile
		}
	}
	return f.Options, nil
}
