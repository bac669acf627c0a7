package github

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
)

// ActionsLogin is the account of a workflow's own token.
const ActionsLogin = "github-actions[bot]"

// Self is the account that the client's comments appear under. It asks GitHub once.
func (c *Client) Self(ctx context.Context) (event.User, error) {
	if self := c.self.Load(); self != nil {
		return *self, nil
	}
	login, err := c.askLogin(ctx)
	if err != nil {
		return event.User{}, err
	}
	self := event.User{Login: login, Type: "User"}
	if self.IsBot() {
		self.Type = "Bot"
	}
	c.self.Store(&self)
	return self, nil
}

func (c *Client) askLogin(ctx context.Context) (string, error) {
	if c.IsApp() {
		app, err := c.App(ctx)
		return app.Slug + "[bot]", err
	}
	var user struct{ Login string }
	err := c.send(ctx, call{method: http.MethodGet, path: "user", reply: &user})
	if refusal, ok := errors.AsType[*Error](err); ok && refusal.Status == http.StatusForbidden && !refusal.retryable {
		return c.askBotLogin(ctx)
	}
	return user.Login, err
}

// askBotLogin names the owner of an installation token, which may not call /user. That is nearly always
// a workflow's own token, but a workflow can also mint one for an App, and only GraphQL tells them apart.
func (c *Client) askBotLogin(ctx context.Context) (string, error) {
	var reply struct {
		Data struct{ Viewer struct{ Login string } }
	}
	query := map[string]string{"query": "{viewer{login}}"}
	err := c.send(ctx, call{method: http.MethodPost, path: c.graphQLPath(), body: query, reply: &reply})
	if _, retryable := Retryable(err); retryable || ctx.Err() != nil {
		return "", errors.Join(err, ctx.Err())
	}
	if reply.Data.Viewer.Login == "" {
		return ActionsLogin, nil
	}
	return strings.TrimSuffix(reply.Data.Viewer.Login, "[bot]") + "[bot]", nil
}

func (c *Client) graphQLPath() string {
	if strings.HasSuffix(c.base.Path, "/api/v3/") {
		return "../graphql"
	}
	return "graphql"
}
