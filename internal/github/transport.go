package github

import (
	"cmp"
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

// newTransport keeps enough idle connections for a server's workers.
func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		ForceAttemptHTTP2:     true,
		MaxIdleConnsPerHost:   maxIdleConns,
		IdleConnTimeout:       time.Minute,
		ResponseHeaderTimeout: callTimeout,
	}
}

// A cappedTransport cuts off endless replies.
type cappedTransport struct{ next http.RoundTripper }

func (t cappedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	reply, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	limit, _ := req.Context().Value(replyLimitKey{}).(int64)
	reply.Body = http.MaxBytesReader(nil, reply.Body, cmp.Or(limit, MaxReplyBytes))
	// The reset time is that of the hourly quota. go-github would also sit out a secondary limit until then.
	if reply.StatusCode == http.StatusForbidden && reply.Header.Get("X-RateLimit-Remaining") != "0" {
		reply.Header.Del("X-RateLimit-Reset")
	}
	return reply, nil
}

// replyLimitKey holds, in a call's context, a limit to use in place of [MaxReplyBytes].
type replyLimitKey struct{}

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
