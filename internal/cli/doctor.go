package cli

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/setup/doctor"
	"github.com/scopefit/scopefit/internal/setup/register"
	"github.com/scopefit/scopefit/internal/workspace"
)

func (a *app) doctorCommand() *cobra.Command {
	var repo string
	cmd := &cobra.Command{
		Use:   "doctor [DIR]",
		Short: "Find mistakes in a repository's config and workflows",
		Long: `Find, with file, line and remedy, what makes runs fail, run twice or run
without a limit. An error gives exit status 1; a warning does not.

With a token in GH_TOKEN or GITHUB_TOKEN, it also names the limits of the
owner's shared config that the repository's own config loses.

With SCOPEFIT_APP_ID and the App's private key in the environment, as for
serve, it also asks GitHub for the App's permissions, events and installation.`,
		Example: `  scopefit doctor
  SCOPEFIT_APP_ID=1234 SCOPEFIT_PRIVATE_KEY_FILE=app.pem scopefit doctor --repo acme/shop`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.doctor(cmd.Context(), args, repo) },
	}
	cmd.Flags().StringVar(&repo, "repo", "", "`OWNER/NAME` on which the App should be installed (default: the remote origin)")
	a.addJSONFlag(cmd)
	return cmd
}

func (a *app) doctor(ctx context.Context, args []string, repo string) error {
	dir, err := repositoryDir(args)
	if err != nil {
		return err
	}
	setup := doctor.Setup{Repo: workspace.FS(dir), Name: cmp.Or(repo, originName(ctx, dir))}
	parents, extended := a.parents(dir), map[string]bool{}
	read := parents.Read
	parents.Read = func(p config.Parent) ([]byte, error) {
		extended[strings.ToLower(p.Repo+"/"+p.Path)] = true
		return read(p)
	}
	setup.Config, setup.ConfigError = a.configOver(dir, parents) // its warnings are findings
	if _, err := fs.Stat(setup.Repo, config.Path); err == nil && !extended[sharedRepo+"/"+config.Path] {
		setup.Shared = a.sharedConfig(ctx, dir, setup.Name)
	}
	problems, inFile := errors.AsType[config.Problems](setup.ConfigError)
	if setup.ConfigError != nil && !inFile && a.configFile+a.profile != "" {
		return setup.ConfigError
	}
	// Like the workflows, the config is named from the repository's top.
	fromTop := strings.NewReplacer(filepath.Join(dir, config.Path), config.Path).Replace
	for i := range problems {
		problems[i].File = fromTop(problems[i].File)
	}
	for i, rule := range setup.Config.Rules {
		setup.Config.Rules[i].At.File = fromTop(rule.At.File)
	}

	// When GitHub fails, what the files show is still worth having.
	var appErr error
	setup.App, appErr = a.describeApp(ctx, setup.Name)
	report := doctor.Examine(setup)
	if err := a.printReport(report, report.Doc()); err != nil {
		return err
	}
	if appErr == nil && report.Count(doctor.Error) > 0 {
		return findings(errReported)
	}
	return appErr
}

// sharedRepo holds the config for an owner's repositories.
const sharedRepo = ".github"

// sharedConfig reads the config of the repository's owner. It is nil if there is none, or no token.
func (a *app) sharedConfig(ctx context.Context, dir, name string) *doctor.SharedConfig {
	repo, err := parseRepo(name)
	if err != nil || repo.Name == sharedRepo {
		return nil
	}
	site, err := a.site(ctx, dir, "")
	if err != nil || site.token == "" {
		return nil
	}
	shared := doctor.SharedConfig{Repo: repo.Owner + "/" + sharedRepo}
	var data []byte
	r, err := a.remoteOn(site, event.Repo{Owner: repo.Owner, Name: sharedRepo})
	if err == nil {
		data, err = r.File(ctx, config.Path, "", config.MaxBytes)
	}
	if err == nil {
		parents := a.parents(dir)
		parents.Owner = repo.Owner
		shared.Config, err = config.Load(shared.Repo+"/"+config.Path, data, parents)
	}
	if err == nil {
		return &shared
	}
	if !errors.Is(err, github.ErrNotFound) {
		a.warn("the config was not compared with that of " + shared.Repo + ": " + err.Error())
	}
	return nil
}

// describeApp asks GitHub about the App of the environment, if it names one.
func (a *app) describeApp(ctx context.Context, name string) (*doctor.App, error) {
	client, err := a.appClient()
	if client == nil {
		return nil, err
	}
	var repo event.Repo
	if name == "" {
		a.warn("the App's installation was not checked; name the repository with --repo OWNER/NAME")
	} else if repo, err = parseRepo(name); err != nil {
		return nil, err
	}
	found, err := register.Inspect(ctx, client, repo)
	return found, outside(err)
}

// appClient signs in as serve would with this environment. Without an App
// there, it returns nil.
func (a *app) appClient() (*github.Client, error) {
	var f serveFlags
	if err := a.fromEnvironment(f.define()); err != nil || f.GitHub.AppID == 0 {
		return nil, err
	}
	options, err := (&app{getenv: a.getenv}).serverOptions(f) // free of --config, which may be what is broken
	if err != nil {
		return nil, err
	}
	return github.New(options.GitHub)
}
