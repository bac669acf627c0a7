//go:build integration

package register_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/setup/register"
	"github.com/scopefit/scopefit/internal/test/browsertest"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

// The command's own tests play the browser; this shows that a real one goes the same way.
func TestIntegrationInChromium(t *testing.T) {
	manifest, err := register.NewManifest("https://scopefit.example.test", "acme")
	if err != nil {
		t.Fatal(err)
	}
	var saved github.Registration
	flow := register.Flow{
		GitHub: githubtest.New(t, githubtest.Options{}).Client(""), Manifest: manifest,
		Save: func(r github.Registration) error { saved = r; return nil },
	}
	b := browsertest.Start(t)
	b.Emulate(900, 560, "light")
	_, err = flow.Run(t.Context(), func(address string) {
		b.Visit(address)
		b.Screenshot("offer.png")
		b.Holds(`document.querySelector("button").click()`)
		b.Await(`document.querySelector("a.next")?.href.endsWith("/apps/scopefit-acme/installations/new")`)
		b.Screenshot("created.png")
	})
	if err != nil || saved.WebhookSecret != githubtest.ManifestSecret || saved.Permissions["actions"] != "write" {
		t.Errorf("saved %+v; %v", saved.App, err)
	}
}
