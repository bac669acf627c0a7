package github_test

import (
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestBadOptionsNameTheCause(t *testing.T) {
	for want, options := range map[string]github.Options{
		"must look like":      {BaseURL: "ghe.example.test"},
		"no user name":        {BaseURL: "https://me:secret@ghe.example.test"},
		"keep one":            {Token: "a", AppID: 1},
		"both its id and":     {AppID: 1},
		"the whole .pem file": {AppID: 1, PrivateKey: []byte("SHA256:abc")},
		"that no token has":   {Token: "Bearer abc"},
	} {
		if _, err := github.New(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKeysAsPeoplePasteThem(t *testing.T) {
	gh, _, _ := start(t, githubtest.Options{})
	for _, lineEnd := range []string{"\n", "\r\n", `\n`} {
		key := " " + strings.ReplaceAll(string(githubtest.PrivateKey()), "\n", lineEnd)
		client := must(github.New(github.Options{BaseURL: gh.URL + "/", AppID: githubtest.AppID, PrivateKey: []byte(key)}))
		equal(t, must(client.App(t.Context())).Slug, githubtest.AppSlug)
	}
}

func TestWebURL(t *testing.T) {
	for api, want := range map[string]string{
		"":                                "https://github.com",
		"https://ghe.example.test/api/v3": "https://ghe.example.test",
		"https://api.acme.ghe.com/":       "https://acme.ghe.com",
	} {
		equal(t, must(github.New(github.Options{BaseURL: api})).WebURL(), want)
	}
}

func TestSelf(t *testing.T) {
	for _, ghes := range []bool{false, true} {
		gh := githubtest.New(t, githubtest.Options{GHES: ghes})
		for want, client := range map[string]*github.Client{
			githubtest.AppLogin: gh.AppClient(), "alice": gh.Client(gh.UserToken("alice")), github.ActionsLogin: gh.Client(gh.ActionsToken()),
		} {
			self := must(client.Self(t.Context()))
			equal(t, self.Login, want)
			equal(t, self.IsBot(), want != "alice")
		}
	}
}

func TestDeliveriesArePagedByCursor(t *testing.T) {
	gh, repo, _ := start(t, githubtest.Options{PageSize: 2})
	gh.Miss(repo.Comment(1, "alice", "Too old"))
	gh.Advance(time.Hour)
	since := gh.Now().Add(-time.Minute)
	var newest githubtest.Hook
	for range 5 {
		newest = repo.Comment(1, "alice", "Missed")
		gh.Miss(newest)
	}
	deliveries := must(gh.AppClient().Deliveries(t.Context(), since))
	equal(t, len(deliveries), 5)
	equal(t, deliveries[0].GUID, newest.GUID)
	equal(t, deliveries[0].Succeeded(), false)
	wantErr(t, gh.AppClient().Redeliver(t.Context(), deliveries[0].ID), nil) // a 202, which go-github calls an error
}
