package github

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	gogithub "github.com/google/go-github/v62/github"
)

const maxAttempts = 3

var (
	errNotJSON = errors.New("the reply is not the JSON expected: check the GitHub API URL")
	errEmpty   = errors.New("the reply is empty")
)

// effect says what a call does to GitHub, which decides whether it is paced and whether it may be retried.
type effect int

const (
	reads      effect = iota
	cancels           // a write that creates nothing and must not wait, so it is not paced
	sets              // a write that comes to the same when repeated
	creates           // a write that must happen at most once
	dispatches        // a creation that starts a run, and so goes first when writes are scarce
)

// A call is one request to the API.
type call struct {
	installation int64 // 0 for the client's own credentials
	effect       effect
	method, path string // the path is escaped, and relative to the base URL
	query        url.Values
	body         any
	reply        any    // what to decode the JSON into, an itemDecoder, or a *[]byte for another media type
	media        string // that media type
	limit        int64  // and the most bytes of it to accept
}

func (k call) String() string { return k.method + " /" + k.path }

// send is [Client.do] for a caller with no use for the reply's headers.
func (c *Client) send(ctx context.Context, k call) error {
	_, err := c.do(ctx, k)
	return err
}

// do makes a call, and retries it where that is safe and soon enough to be worth the wait.
func (c *Client) do(ctx context.Context, k call) (*gogithub.Response, error) {
	patience, unclear, renewed := c.options.Patience, false, false
	outagePause := c.options.OutagePause
	firstBackoff := outagePause / 10
	for attempt := 1; ; attempt++ {
		reply, err := c.attempt(ctx, k)
		if err == nil {
			return reply, nil
		}
		unclear = unclear || err.unclear
		err.unclear = unclear

		var pause time.Duration
		switch {
		case err.Status == http.StatusUnauthorized && k.installation != 0 && !renewed:
			// The token was revoked or expired early. Nothing was done, so even a creation may go again.
			c.Forget(k.installation)
			renewed = true
		case err.wait > 0 && err.wait <= patience:
			pause = err.wait
			patience -= pause
			if c.options.Waiting != nil {
				c.options.Waiting(pause)
			}
		case err.retryable && err.wait == 0 && attempt < maxAttempts && k.effect < creates:
			pause = firstBackoff<<(attempt-1) + rand.N(firstBackoff) // jitter needs no secrecy
		case err.retryable && err.wait == 0 && (k.effect < creates || !unclear) && c.outageLeft.Add(-int64(outagePause)) >= 0:
			pause = outagePause
		default:
			return nil, err
		}
		if Wait(ctx, pause) != nil {
			return nil, err
		}
	}
}

func (c *Client) attempt(ctx context.Context, k call) (*gogithub.Response, *Error) {
	if err := c.checkShare(ctx, k); err != nil {
		return nil, err
	}
	if err := c.pace(ctx, k); err != nil {
		return nil, err
	}
	c.paceRead(ctx, k)
	api, err := c.as(k.installation)
	if err != nil {
		return nil, &Error{Op: k.String(), Message: err.Error(), cause: err}
	}
	req, err := api.NewRequest(k.method, k.path, k.body)
	if err != nil {
		return nil, &Error{Op: k.String(), Message: err.Error(), cause: err}
	}
	req.URL.RawQuery = k.query.Encode()
	if k.media != "" {
		req.Header.Set("Accept", k.media)
		ctx = context.WithValue(ctx, replyLimitKey{}, max(k.limit, minReplyBytes))
	}

	start := time.Now()
	reply, err := api.BareDo(ctx, req)
	if accepted, ok := errors.AsType[*gogithub.AcceptedError](err); ok {
		err = k.decode(io.NopCloser(bytes.NewReader(accepted.Raw))) // go-github reports a 202 as an error
	} else if err == nil {
		err = k.decode(reply.Body)
	}
	if reply != nil {
		c.noteQuota(k.installation, reply.Header)
	}
	c.observe(k, reply, time.Since(start))
	if err != nil {
		return nil, classify(k.String(), k.effect != reads, err)
	}
	return reply, nil
}

// minReplyBytes leaves room for an error's text when a file's limit is tiny.
const minReplyBytes = 16 << 10

func (k call) decode(body io.ReadCloser) error {
	defer body.Close()
	if each, ok := k.reply.(itemDecoder); ok {
		return each.decode(body)
	}
	data, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	if raw, ok := k.reply.(*[]byte); ok {
		if int64(len(data)) > k.limit {
			return &http.MaxBytesError{Limit: k.limit}
		}
		*raw = data
	} else if k.reply != nil && len(data) == 0 && k.effect == reads {
		return errEmpty // which would pass for a reply that says no to everything
	} else if k.reply != nil && len(data) > 0 {
		if err := json.Unmarshal(data, k.reply); err != nil {
			return fmt.Errorf("%w: %w", errNotJSON, err)
		}
	}
	return nil
}

func (c *Client) pace(ctx context.Context, k call) *Error {
	if c.options.Pacer == nil || k.effect < sets || !strings.HasPrefix(k.path, "repos/") {
		return nil
	}
	wait, err := c.options.Pacer.Take(ctx, k.installation, k.effect == dispatches)
	return heldBack(k.String(), wait, err)
}

func (c *Client) observe(k call, reply *gogithub.Response, took time.Duration) {
	if c.options.Observe == nil {
		return
	}
	seen := Call{Installation: k.installation, Method: k.method, Remaining: -1, Duration: took}
	if reply != nil {
		seen.Status = reply.StatusCode
		if reply.Header.Get(unchangedHeader) != "" {
			seen.Status = http.StatusNotModified
		}
		if left, err := strconv.Atoi(reply.Header.Get("X-RateLimit-Remaining")); err == nil {
			seen.Remaining = left
		}
	}
	c.options.Observe(seen)
}
