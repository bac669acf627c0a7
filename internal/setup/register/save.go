package register

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/text/doc"
	"github.com/scopefit/scopefit/internal/workspace"
)

const (
	keyFile = "scopefit.pem"
	envFile = "scopefit.env"
)

// Files are where an App's credentials are saved.
type Files struct {
	Key    string `json:"private_key_file"`
	Env    string `json:"env_file"`
	apiURL string
}

// FilesIn names the files in a folder, and checks that they can be created.
func FilesIn(dir, apiURL string) (Files, error) {
	f := Files{filepath.Join(dir, keyFile), filepath.Join(dir, envFile), apiURL}
	return f, cmp.Or(checkCreatable(f.Key), checkCreatable(f.Env))
}

// Save writes the private key and the settings for serve, so that only their owner can read them.
func (f Files) Save(r github.Registration) error {
	return errors.Join(workspace.CreateSecret(f.Key, r.PrivateKey), workspace.CreateSecret(f.Env, serveSettings(r, f.apiURL)))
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
	settings := fmt.Sprintf("SCOPEFIT_APP_ID=%d\nSCOPEFIT_PRIVATE_KEY_FILE=%s\nSCOPEFIT_WEBHOOK_SECRET=%s\n", r.ID, keyFile, r.WebhookSecret)
	if apiURL != "" {
		settings += "SCOPEFIT_GITHUB_API_URL=" + apiURL + "\n"
	}
	return settings
}

// Created is a new App, as create-app prints it.
type Created struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
	URL  string `json:"url"`
	Files
}

// Report says what was saved, and what is left to do.
func (c Created) Report() doc.Doc {
	return doc.Doc{
		doc.Lines(fmt.Sprintf("Registered the App %s (id %d), and saved %s and %s.", c.Slug, c.ID, c.Key, c.Env)),
		setup.Section("Next",
			"Start the server from that folder: set -a; . ./"+envFile+"; scopefit serve",
			"Install the App on your repositories: "+c.URL+"/installations/new",
			"In each of them, run: scopefit init --dispatch --app "+c.Slug),
	}
}
