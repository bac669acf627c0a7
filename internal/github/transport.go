package github

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"
)

const (
	// MaxReplyBytes bounds any one reply. The largest honest one is a page of 100 comments of 256 KiB each.
	MaxReplyBytes = 32 << 20

	callTimeout  = 30 * time.Second
	maxRedirects = 5
	maxIdleConns = 64
)

// newTransport keeps enough idle connections for a server's workers, and cuts off endless replies.
func newTransport() http.RoundTripper {
	return cappedTransport{&http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: maxIdleConns,
		IdleConnTimeout:     time.Minute,
	}}
}

type cappedTransport struct{ next http.RoundTripper }

func (t cappedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	reply, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	reply.Body = &cappedBody{ReadCloser: reply.Body, limit: replyLimit(req.Context())}
	// The reset time is that of the hourly quota. go-github would also sit out a secondary limit until then.
	if reply.StatusCode == http.StatusForbidden && reply.Header.Get("X-RateLimit-Remaining") != "0" {
		reply.Header.Del("X-RateLimit-Reset")
	}
	return reply, nil
}

type cappedBody struct {
	io.ReadCloser
	read, limit int64
}

func (b *cappedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.read += int64(n); b.read > b.limit {
		return n, fmt.Errorf("%w: over the limit of %d bytes", ErrTooLarge, b.limit)
	}
	return n, err
}

type replyLimitKey struct{}

func replyLimit(ctx context.Context) int64 {
	if limit, ok := ctx.Value(replyLimitKey{}).(int64); ok {
		return limit
	}
	return MaxReplyBytes
}

// tokenTransport authenticates with a fixed token.
type tokenTransport struct {
	token string
	next  http.RoundTripper
}

func (t tokenTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+t.token)
	return t.next.RoundTrip(req)
}

// stayOn is a redirect policy. The transports add credentials to any request they are given, so a
// redirect may not leave the API's origin; nor may it turn a write into a GET that seems to succeed.
func stayOn(api *url.URL) func(*http.Request, []*http.Request) error {
	return func(next *http.Request, via []*http.Request) error {
		if next.Context().Value(keepRedirectKey{}) != nil && next.Response.StatusCode == http.StatusFound {
			return http.ErrUseLastResponse
		}
		if next.URL.Scheme != api.Scheme || next.URL.Host != api.Host || next.Method != via[0].Method || len(via) > maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}
}
