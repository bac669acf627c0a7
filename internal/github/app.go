package github

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

// Grants are what an App, or one installation of it, may do and is told of.
type Grants struct {
	Permissions map[string]string `json:"permissions"` // such as "issues": "write"
	Events      []string          `json:"events"`
}

// WantedGrants adds to [NeededGrants] what only a repository with a merge queue needs.
func WantedGrants() Grants {
	g := NeededGrants()
	g.Permissions["merge_queues"] = "read"
	g.Events = append(g.Events, event.MergeGroup)
	return g
}

// NeededGrants is what the server cannot do without.
func NeededGrants() Grants {
	return Grants{
		Permissions: map[string]string{
			"actions": "write", "checks": "write", "contents": "read",
			"issues": "write", "metadata": "read", "pull_requests": "write",
		},
		Events: []string{
			event.Issues, event.IssueCommented, event.PullRequest,
			event.ReviewSubmitted, event.ReviewCommented, event.WorkflowRun,
		},
	}
}

// An App is a GitHub App's registration.
type App struct {
	ID   int64  `json:"id"`
	Slug string `json:"slug"`
	URL  string `json:"html_url"`
	Grants
}

// App describes the App whose credentials the client has.
func (c *Client) App(ctx context.Context) (App, error) {
	var app App
	err := c.send(ctx, call{method: http.MethodGet, path: "app", reply: &app})
	return app, err
}

// An Installation is an App on one account. Its grants lag behind the App's until the owner accepts new ones.
type Installation struct {
	ID          int64     `json:"id"`
	SuspendedAt time.Time `json:"suspended_at"`
	Grants
}

// Installation finds the App's installation on a repository, or gives [ErrNotFound].
func (c *Client) Installation(ctx context.Context, repo event.Repo) (Installation, error) {
	var installation Installation
	err := c.Repository(0, repo).get(ctx, "installation", &installation)
	return installation, err
}

// A Delivery is one attempt to send the App a webhook.
type Delivery struct {
	ID         int64     `json:"id"`
	GUID       string    `json:"guid"` // shared by all attempts at the same event
	At         time.Time `json:"delivered_at"`
	StatusCode int       `json:"status_code"` // may be 0 when nothing answered
}

// Succeeded reports whether the attempt was acknowledged.
func (d Delivery) Succeeded() bool { return d.StatusCode >= 200 && d.StatusCode < 300 }

// Deliveries lists the App's attempts since a time, newest first. GitHub's own filter for failures is not
// used: it would hide both the attempts that had no status and the redeliveries that made a failure good.
// Past [MaxPages], it gives the newest ones together with [ErrTooLarge].
func (c *Client) Deliveries(ctx context.Context, since time.Time) ([]Delivery, error) {
	var deliveries []Delivery
	err := eachPage(ctx, c, call{method: http.MethodGet, path: "app/hook/deliveries"}, func(page []Delivery) bool {
		for _, delivery := range page {
			if delivery.At.Before(since) {
				return false
			}
			deliveries = append(deliveries, delivery)
		}
		return true
	})
	return deliveries, err
}

// Redeliver has GitHub send a delivery again. It does so for three days, or seven on Enterprise Server.
func (c *Client) Redeliver(ctx context.Context, id int64) error {
	return c.send(ctx, call{effect: sets, method: http.MethodPost, path: fmt.Sprintf("app/hook/deliveries/%d/attempts", id)})
}

// A Registration is a new App with the credentials that GitHub shows only once.
type Registration struct {
	App
	PrivateKey    string `json:"pem"`
	WebhookSecret string `json:"webhook_secret"`
}

// ConvertManifest ends the manifest flow, trading the code from its redirect for the App. It needs no credentials.
func (c *Client) ConvertManifest(ctx context.Context, code string) (Registration, error) {
	var registration Registration
	path := "app-manifests/" + segment(code) + "/conversions"
	err := c.send(ctx, call{effect: creates, method: http.MethodPost, path: path, reply: &registration})
	return registration, err
}
