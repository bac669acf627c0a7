// Package github is scopefit's only way to GitHub's REST API.
//
// A [Client] holds the credentials, a token or an App's key, and hands out a [Repository] for each
// repository it works on. Methods return the slim types of package event and page through every list.
//
// Reads, and writes that are harmless to repeat, are retried briefly. Creations never are, because GitHub
// has no idempotency keys: after an error that is [Unclear], the caller looks for the result before it tries again.
package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gogithub "github.com/google/go-github/v62/github"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github/cache"
)

// DefaultBaseURL is the API of github.com.
const DefaultBaseURL = "https://api.github.com"

// Options configure a [Client]. With neither a token nor an App, it reads public data anonymously.
type Options struct {
	BaseURL string // used as given, so GitHub Enterprise Server needs its /api/v3; default [DefaultBaseURL]

	Token      string
	AppID      int64
	PrivateKey []byte // the App's, in PEM form

	// Patience is how long one call may sleep to sit out rate limits. A server leaves it 0 and
	// reschedules the work; a workflow step has nothing better to do than wait.
	Patience time.Duration
	// Waiting, if set, is told of each such sleep, from any goroutine.
	Waiting func(time.Duration)
	// ReadsPerMinute, if set, holds back the reads of an endpoint beyond that many; see [SafeReadsPerMinute].
	ReadsPerMinute int
	// Outage is how long all the client's calls together may sleep to sit out 5xx replies and broken connections.
	Outage time.Duration
	// OutagePause is the time between tries meanwhile; the default is a second. A call's first retries come sooner.
	OutagePause time.Duration

	// OneEvent says that the process handles one event, so a file that it has missed need not be looked for again.
	OneEvent bool

	Pacer   Pacer      // optional
	Observe func(Call) // optional; told of every attempt, from any goroutine
}

// A Pacer spaces writes to stay under GitHub's secondary rate limits.
type Pacer interface {
	// Take claims one write for the installation (0 with a token), or says how long to wait for one.
	// It may block briefly. A wait above 0 fails the call with a [Retryable] error before anything is sent.
	Take(ctx context.Context, installation int64, dispatch bool) (wait time.Duration, err error)
	// Wait claims nothing. It says how long it is until less than a share of the limit is in use; a dispatch has all of it.
	Wait(ctx context.Context, installation int64, share float64) (time.Duration, error)
}

// Call describes one attempt at a request, for metrics.
type Call struct {
	Installation int64
	Method       string
	Status       int // 0 when no reply came
	Remaining    int // requests left in the primary quota, or -1 when GitHub did not say
	Duration     time.Duration
}

// Client talks to one GitHub. It is safe for concurrent use.
type Client struct {
	options   Options
	base      *url.URL
	transport http.RoundTripper
	cache     cache.Cache
	own       *gogithub.Client // acts as the App itself, or with the token

	reads        readPacer
	self         atomic.Pointer[event.User]
	noRunDetails atomic.Bool  // this GitHub refuses to return a dispatch's run
	outageLeft   atomic.Int64 // of Options.Outage

	mu            sync.Mutex
	installations map[int64]*gogithub.Client
	quotas        map[int64]quota
}

// New checks the options and returns a client. It makes no request.
func New(o Options) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(cmp.Or(strings.TrimSpace(o.BaseURL), DefaultBaseURL), "/") + "/")
	if err != nil || base.Host == "" || base.User != nil || base.Scheme != "https" && base.Scheme != "http" {
		return nil, fmt.Errorf("the GitHub API URL must look like %s or https://HOST/api/v3, with no user name", DefaultBaseURL)
	}
	o.Token = strings.TrimSpace(o.Token)
	o.OutagePause = cmp.Or(o.OutagePause, time.Second)
	c := &Client{
		options: o, base: base, transport: cappedTransport{newTransport()}, cache: cache.New(cacheBytes),
		installations: map[int64]*gogithub.Client{}, quotas: map[int64]quota{},
	}
	c.outageLeft.Store(int64(o.Outage))

	transport := c.transport
	switch hasKey := len(o.PrivateKey) > 0; {
	case o.Token != "" && (c.IsApp() || hasKey):
		return nil, errors.New("both a GitHub token and App credentials are set: keep one")
	case c.IsApp() != hasKey:
		return nil, errors.New("a GitHub App needs both its id and its private key")
	case c.IsApp():
		if transport, err = c.appTransport(); err != nil {
			return nil, err
		}
	case strings.ContainsFunc(o.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, errors.New("the GitHub token holds a space or another character that no token has: copy it again")
	}
	c.own = c.api(0, transport)
	if o.Token != "" {
		c.own = c.own.WithAuthToken(o.Token)
	}
	return c, nil
}

// IsApp reports whether the client has an App's credentials.
func (c *Client) IsApp() bool { return c.options.AppID != 0 }

// WebURL is the address of the site whose API this is, such as https://github.com.
func (c *Client) WebURL() string {
	if strings.HasSuffix(c.base.Path, "/api/v3/") {
		return strings.TrimSuffix(c.base.String(), "/api/v3/")
	}
	return c.base.Scheme + "://" + strings.TrimPrefix(c.base.Host, "api.")
}

func (c *Client) appTransport() (*ghinstallation.AppsTransport, error) {
	// A key that went through an environment file often has its line breaks spelled out.
	key := strings.ReplaceAll(strings.TrimSpace(string(c.options.PrivateKey)), `\n`, "\n")
	transport, err := ghinstallation.NewAppsTransport(c.transport, c.options.AppID, []byte(key))
	if err != nil {
		return nil, fmt.Errorf("the App's private key must be the whole .pem file that GitHub issued: %w", err)
	}
	transport.BaseURL = c.base.String()
	return transport, nil
}

// cacheOf keeps installations apart: what one may read says nothing of another.
func (c *Client) cacheOf(installation int64) cache.Cache {
	return c.cache.In(strconv.FormatInt(installation, 10))
}

func (c *Client) api(installation int64, transport http.RoundTripper) *gogithub.Client {
	transport = conditionalTransport{c.cacheOf(installation), transport}
	api := gogithub.NewClient(&http.Client{Transport: transport, Timeout: callTimeout, CheckRedirect: stayOn(c.base)})
	api.BaseURL, api.UserAgent = c.base, "scopefit"
	return api
}

// as returns the go-github client of an installation. Each has its own token and remembers its
// own rate limit, so that an exhausted installation neither keeps knocking nor holds up the others.
func (c *Client) as(installation int64) (*gogithub.Client, error) {
	if installation == 0 {
		return c.own, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if api := c.installations[installation]; api != nil {
		return api, nil
	}
	// ghinstallation writes to the App's transport as it renews a token, so installations cannot share one.
	app, err := c.appTransport()
	if err != nil {
		return nil, err
	}
	c.installations[installation] = c.api(installation, ghinstallation.NewFromAppsTransport(app, installation))
	return c.installations[installation], nil
}

// Forget drops an installation's token, as is due when it is removed or its permissions change.
func (c *Client) Forget(installation int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.installations, installation)
}
