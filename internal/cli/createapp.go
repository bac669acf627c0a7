package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/setup/register"
	"github.com/scopefit/scopefit/internal/workspace"
)

type createAppFlags struct {
	url, org, out, apiURL string
}

func (a *app) createAppCommand() *cobra.Command {
	var f createAppFlags
	cmd := &cobra.Command{
		Use:   "create-app --url URL",
		Short: "Register the server's GitHub App, and save its key and secret",
		Long: `Register a private GitHub App with the permissions and events that the server
needs. It prints the address of a page on this machine, from which you confirm
the App on GitHub, and waits for up to an hour.

The private key is saved as scopefit.pem, and the settings for serve, with the
webhook secret, as scopefit.env. Only you can read them; neither is overwritten.`,
		Example: `  scopefit create-app --url https://scopefit.example.com/webhook --org acme
  scopefit create-app --url https://scopefit.example.com/webhook --out ~/.config/scopefit`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.createApp(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.url, "url", "", "the `URL` at which GitHub will reach the server's /webhook (required)")
	flags.StringVar(&f.org, "org", "", "the `organisation` whose repositories it is for (default: your own account)")
	flags.StringVar(&f.out, "out", ".", "`folder` for the two files")
	flags.StringVar(&f.apiURL, "github-api-url", "", "for Enterprise Server, the API's `URL`: https://HOST/api/v3 (default: $SCOPEFIT_GITHUB_API_URL, else github.com)")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) createApp(ctx context.Context, f createAppFlags) error {
	manifest, err := register.NewManifest(f.url, f.org)
	if err != nil {
		return err
	}
	apiURL := strings.TrimSpace(cmp.Or(f.apiURL, a.getenv("SCOPEFIT_GITHUB_API_URL")))
	client, err := github.New(github.Options{BaseURL: apiURL, Patience: time.Minute})
	if err != nil {
		return err
	}
	files, err := register.FilesIn(f.out, apiURL)
	if err != nil {
		return err
	}
	flow := register.Flow{GitHub: client, Manifest: manifest, Save: files.Save}

	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeoutCause(ctx, time.Hour, errors.New("no App was confirmed within an hour; run create-app again"))
	defer cancel()
	created, err := flow.Run(ctx, func(address string) {
		fmt.Fprintf(a.stderr, "Open this address in a browser on this machine:\n\n    %s\n\nWaiting for GitHub; Ctrl-C gives up.\n", address)
	})
	if err != nil {
		return outside(err)
	}
	if top, ok := workspace.Root(f.out); ok {
		a.warn(fmt.Sprintf("%s and %s are inside the checkout %s; do not commit them", files.Key, files.Env, top))
	}
	result := register.Created{ID: created.ID, Slug: created.Slug, URL: created.URL, Files: files}
	return a.printReport(result, result.Report())
}
