package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/setup/register"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workspace"
)

// The files that create-app writes.
const (
	appKeyFile = "scopefit.pem"
	appEnvFile = "scopefit.env"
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
	keyPath, envPath := filepath.Join(f.out, appKeyFile), filepath.Join(f.out, appEnvFile)
	if err := cmp.Or(checkCreatable(keyPath), checkCreatable(envPath)); err != nil {
		return err
	}
	flow := register.Flow{GitHub: client, Manifest: manifest, Save: func(r github.Registration) error {
		return errors.Join(workspace.CreateSecret(keyPath, r.PrivateKey), workspace.CreateSecret(envPath, serveSettings(r, apiURL)))
	}}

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
		a.warn(fmt.Sprintf("%s and %s are inside the checkout %s; do not commit them", appKeyFile, appEnvFile, top))
	}
	return a.printApp(createdApp{created.ID, created.Slug, created.URL, keyPath, envPath})
}

// checkCreatable tries a file out beforehand, since GitHub gives the credentials only once.
func checkCreatable(path string) error {
	err := workspace.CreateSecret(path, "")
	switch {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s exists, and may belong to another App; move it away, or name another folder with --out", path)
	case err != nil:
		return fmt.Errorf("%w; name a folder that you can write to with --out", err)
	}
	return os.Remove(path)
}

// serveSettings uses no quotes, so that a shell, systemd and docker --env-file all read it alike.
func serveSettings(r github.Registration, apiURL string) string {
	settings := fmt.Sprintf("SCOPEFIT_APP_ID=%d\nSCOPEFIT_PRIVATE_KEY_FILE=%s\nSCOPEFIT_WEBHOOK_SECRET=%s\n", r.ID, appKeyFile, r.WebhookSecret)
	if apiURL != "" {
		settings += "SCOPEFIT_GITHUB_API_URL=" + apiURL + "\n"
	}
	return settings
}

type createdApp struct {
	ID      int64  `json:"id"`
	Slug    string `json:"slug"`
	URL     string `json:"url"`
	KeyFile string `json:"private_key_file"`
	EnvFile string `json:"env_file"`
}

func (a *app) printApp(created createdApp) error {
	if a.asJSON {
		return outside(a.json().Encode(created))
	}
	_, err := fmt.Fprintf(a.stdout, `Registered the App %[1]s (id %[2]d), and saved %[3]s and %[4]s.

Next:
  - Start the server from that folder: set -a; . ./%[5]s; scopefit serve
  - Install the App on your repositories: %[6]s/installations/new
  - In each of them, run: scopefit init --dispatch --app %[1]s
`, text.Printable(created.Slug), created.ID, created.KeyFile, created.EnvFile, appEnvFile, text.Printable(created.URL))
	return outside(err)
}
