package register

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"

	"github.com/scopefit/scopefit/internal/github"
)

// maxNameChars is GitHub's limit on an App's name.
const maxNameChars = 34

// A Manifest describes the App to GitHub.
type Manifest struct {
	Org string `json:"-"` // its owner, or "" for whoever confirms it

	Name     string `json:"name"` // a proposal: the person can change it on GitHub's page
	Homepage string `json:"url"`
	Webhook  struct {
		URL string `json:"url"`
	} `json:"hook_attributes"`
	Redirect    string            `json:"redirect_url"`
	Public      bool              `json:"public"`
	Permissions map[string]string `json:"default_permissions"`
	Events      []string          `json:"default_events"`
}

// NewManifest describes a private App with just the grants that the server uses. An address without a path gets /webhook.
func NewManifest(webhook, org string) (Manifest, error) {
	const example = "such as https://scopefit.example.com/webhook"
	webhook, org = strings.TrimSpace(webhook), strings.TrimPrefix(strings.TrimSpace(org), "@")
	address, err := url.Parse(webhook)
	switch {
	case webhook == "":
		return Manifest{}, errors.New("--url is missing; give the address at which GitHub will reach the server, " + example)
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http":
		return Manifest{}, fmt.Errorf("--url %q is not a web address; give one %s", webhook, example)
	case !regexp.MustCompile(`^[\w-]{0,39}$`).MatchString(org):
		return Manifest{}, fmt.Errorf("--org %q is not an organisation's name; give the last part of its address, such as acme", org)
	}
	if strings.Trim(address.Path, "/") == "" {
		address.Path = "/webhook"
	}
	grants, name := github.WantedGrants(), "scopefit-"+org
	m := Manifest{
		Org: org, Name: strings.TrimRight(name[:min(len(name), maxNameChars)], "-"), Homepage: address.Scheme + "://" + address.Host,
		Permissions: grants.Permissions, Events: grants.Events,
	}
	m.Webhook.URL = address.String()
	return m, nil
}

// formPath is the page of GitHub that takes the manifest.
func (m Manifest) formPath() string {
	if m.Org == "" {
		return "/settings/apps/new"
	}
	return "/organizations/" + m.Org + "/settings/apps/new"
}
