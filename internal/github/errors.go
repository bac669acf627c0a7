package github

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/bradleyfalzon/ghinstallation/v2"
	gogithub "github.com/google/go-github/v62/github"
)

// Kinds of failure, for [errors.Is]. A rate limit is none of them, whatever its status.
var (
	// ErrNotFound is a 404, which also hides what the token may not see, or a deleted or transferred issue.
	ErrNotFound = errors.New("not found")
	// ErrForbidden is a 401 or 403: the credentials are wrong or lack a permission.
	ErrForbidden = errors.New("forbidden")
	// ErrConflict is a 409, or a write that another writer got to first.
	ErrConflict = errors.New("conflict")
	// ErrInvalid is a 422: GitHub understood the request and refuses its content.
	ErrInvalid = errors.New("invalid")
	// ErrTooLarge is a reply or a file beyond the limit set for it.
	ErrTooLarge = errors.New("too large")
)

// Error is a call that failed.
type Error struct {
	Op      string // method and path, such as "POST /repos/acme/app/issues"
	Status  int    // HTTP status, or 0 when no reply came
	Message string // GitHub's own words, or why no reply came

	wait      time.Duration // set when a rate limit or the pacer refused the call
	retryable bool
	unclear   bool
	location  *url.URL // of a redirect that was not followed
	cause     error
}

func (e *Error) Error() string {
	if e.Status == 0 {
		return fmt.Sprintf("GitHub: %s: %s", e.Op, e.Message)
	}
	return fmt.Sprintf("GitHub: %s: %d %s", e.Op, e.Status, e.Message)
}

func (e *Error) Unwrap() error { return e.cause }

// Is matches the kinds of failure by status, since GitHub's wording is no contract.
func (e *Error) Is(kind error) bool {
	if e.wait > 0 {
		return false
	}
	switch e.Status {
	case http.StatusNotFound, http.StatusGone, http.StatusMovedPermanently:
		return kind == ErrNotFound
	case http.StatusUnauthorized, http.StatusForbidden:
		return kind == ErrForbidden
	case http.StatusConflict:
		return kind == ErrConflict
	case http.StatusUnprocessableEntity:
		return kind == ErrInvalid
	}
	return false
}

// Retryable reports whether the same call may succeed later. For a rate limit or paced write, wait is how
// long to wait; for a 5xx, a time-out or a broken connection it is 0, and the caller picks a back-off.
func Retryable(err error) (wait time.Duration, ok bool) {
	if e, found := errors.AsType[*Error](err); found {
		return e.wait, e.retryable
	}
	return 0, false
}

// Unclear reports whether a write that failed may have taken effect all the same.
// Look for its result before sending it again.
func Unclear(err error) bool {
	e, found := errors.AsType[*Error](err)
	return found && e.unclear
}

// Bounds on how long a rate limit keeps us away. GitHub asks for a minute when it names no time, and
// its quotas last an hour, so a longer wait can only come from a wrong clock.
const (
	defaultLimitWait = time.Minute
	maxLimitWait     = time.Hour
)

// classify turns what go-github, ghinstallation or the network reported into an [Error].
func classify(op string, write bool, err error) *Error {
	if token, ok := errors.AsType[*ghinstallation.HTTPError](err); ok {
		// No token could be had, so the call itself was never sent.
		cause := token.RootCause
		if token.Response != nil {
			defer token.Response.Body.Close()
			cause = gogithub.CheckResponse(token.Response)
		}
		return classify(fmt.Sprintf("POST /app/installations/%d/access_tokens", token.InstallationID), false, cause)
	}
	if limit, ok := errors.AsType[*gogithub.RateLimitError](err); ok {
		return limited(op, limit.Response, limit.Message, time.Until(limit.Rate.Reset.Time))
	}
	if limit, ok := errors.AsType[*gogithub.AbuseRateLimitError](err); ok {
		wait := defaultLimitWait
		if limit.RetryAfter != nil {
			wait = *limit.RetryAfter
		}
		return limited(op, limit.Response, limit.Message, wait)
	}
	if reply, ok := errors.AsType[*gogithub.ErrorResponse](err); ok {
		return refused(op, write, reply)
	}
	return unanswered(op, write, err)
}

func refused(op string, write bool, reply *gogithub.ErrorResponse) *Error {
	status, header := reply.Response.StatusCode, reply.Response.Header
	// go-github knows a rate limit only as a 403 of certain shapes.
	if status == http.StatusTooManyRequests || status == http.StatusForbidden &&
		(header.Get("Retry-After") != "" || strings.Contains(strings.ToLower(reply.Message), "rate limit")) {
		wait := defaultLimitWait
		reset, err := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
		if err == nil && header.Get("X-RateLimit-Remaining") == "0" {
			wait = time.Until(time.Unix(reset, 0))
		}
		return limited(op, reply.Response, reply.Message, wait)
	}
	broken := status >= http.StatusInternalServerError || status == http.StatusRequestTimeout
	location, _ := reply.Response.Location() // nil if there is none
	return &Error{Op: op, Status: status, Message: explain(reply), retryable: broken, unclear: broken && write, location: location}
}

// limited reports a rate limit. Retry-After outranks any other hint.
func limited(op string, reply *http.Response, message string, wait time.Duration) *Error {
	if seconds, err := strconv.ParseInt(reply.Header.Get("Retry-After"), 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	}
	return &Error{
		Op: op, Status: reply.StatusCode, Message: message,
		wait: min(max(wait, time.Second), maxLimitWait), retryable: true,
	}
}

func unanswered(op string, write bool, err error) *Error {
	if over, ok := errors.AsType[*http.MaxBytesError](err); ok {
		err = fmt.Errorf("%w: over the limit of %d bytes", ErrTooLarge, over.Limit)
	}
	e := &Error{Op: op, Message: err.Error(), cause: err, retryable: true, unclear: write}
	if dial, ok := errors.AsType[*net.OpError](err); ok && dial.Op == "dial" {
		e.unclear = false
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		e.retryable, e.unclear = false, false
	}
	if errors.Is(err, ErrTooLarge) || errors.Is(err, errNotJSON) || errors.Is(err, context.Canceled) {
		e.retryable = false
	}
	return e
}

// explain joins GitHub's message with the details of a failed validation.
func explain(reply *gogithub.ErrorResponse) string {
	parts := []string{cmp.Or(reply.Message, http.StatusText(reply.Response.StatusCode))}
	for _, detail := range reply.Errors {
		parts = append(parts, cmp.Or(detail.Message, strings.TrimSpace(detail.Field+" "+detail.Code)))
	}
	return strings.Join(parts, ": ")
}

// Permanent reports whether a call failed in a way that calling again would not
// change. Refused credentials do not count, since they may be mended meanwhile.
func Permanent(err error) bool {
	_, retryable := Retryable(err)
	interrupted := errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	return err != nil && !retryable && !LockedOut(err) && !interrupted
}
