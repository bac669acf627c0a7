package github

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Shares of an installation's limits, up to which one kind of work may use them.
const (
	// OutsiderShare leaves half the calls and half the writes to people with write access.
	OutsiderShare = 0.5
	// NoticeShare is a little more, for telling an outsider that their work is put off.
	NoticeShare = 0.55
)

// ErrPutOff is the cause of a [Retryable] error for work that has used up its share.
var ErrPutOff = errors.New("put off: the rest of GitHub's quota is kept for people with write access")

// A requester is whoever caused the calls made with a context.
type requester struct {
	share   float64
	trusted func() (bool, error)
}

type requesterKey struct{}

// OnBehalfOf holds the calls made with the returned context to a share of the installation's limits,
// unless login has write access. That is asked only once the share is used up.
func (r *Repository) OnBehalfOf(ctx context.Context, login string, share float64) context.Context {
	own := context.WithValue(ctx, requesterKey{}, nil)
	return context.WithValue(ctx, requesterKey{}, requester{share, sync.OnceValues(func() (bool, error) {
		// Asking costs a call too, and a stranger can make many accounts.
		if wait := r.client.quotaWait(r.installation, accessCheckShare); wait > 0 || login == "" {
			return false, nil
		}
		return r.CanWrite(own, login)
	})})
}

// accessCheckShare is where even a requester's access is no longer asked for.
const accessCheckShare = 0.9

// checkShare refuses a call that is over its requester's share.
func (c *Client) checkShare(ctx context.Context, k call) *Error {
	s, limited := ctx.Value(requesterKey{}).(requester)
	if !limited || !strings.HasPrefix(k.path, "repos") {
		return nil
	}
	wait := c.quotaWait(k.installation, s.share)
	if wait <= 0 && k.effect != reads && c.options.Pacer != nil {
		var err error
		if wait, err = c.options.Pacer.Wait(ctx, k.installation, s.share); err != nil {
			return heldBack(k.String(), 0, err)
		}
	}
	if wait <= 0 {
		return nil
	}
	trusted, err := s.trusted()
	if failure, failed := errors.AsType[*Error](err); failed && failure.retryable {
		return failure
	}
	if trusted {
		return nil
	}
	return &Error{Op: k.String(), Message: ErrPutOff.Error(), cause: ErrPutOff, wait: wait, retryable: true}
}

// A quota is what GitHub last said of an installation's calls in this hour.
type quota struct {
	limit, remaining int
	reset            time.Time
}

func (c *Client) noteQuota(installation int64, header http.Header) {
	number := func(name string) int {
		n, _ := strconv.Atoi(header.Get("X-RateLimit-" + name)) // Enterprise Server may have no limit, and sends none.
		return n
	}
	if resource := header.Get("X-RateLimit-Resource"); number("Reset") == 0 || resource != "" && resource != "core" {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.quotas[installation] = quota{number("Limit"), number("Remaining"), time.Unix(int64(number("Reset")), 0)}
}

// quotaWait is how long it is until less than a share of the hour's calls has been used.
func (c *Client) quotaWait(installation int64, share float64) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if q := c.quotas[installation]; q.limit > 0 && float64(q.limit-q.remaining) >= share*float64(q.limit) {
		return min(time.Until(q.reset), maxLimitWait)
	}
	return 0
}

// ErrDispatchWaits is the cause of [Repository.CanDispatch]'s refusal.
var ErrDispatchWaits = errors.New("the dispatch waits for its turn")

// CanDispatch fails as [Repository.Dispatch] would if the pacer has no room, so that nobody prepares one in vain.
func (r *Repository) CanDispatch(ctx context.Context) error {
	if r.client.options.Pacer == nil {
		return nil
	}
	wait, err := r.client.options.Pacer.Wait(ctx, r.installation, 1)
	held := heldBack("a dispatch", wait, err)
	if held == nil {
		return nil
	}
	held.cause = cmp.Or(held.cause, ErrDispatchWaits)
	return held
}

// heldBack words a pacer's answer, and is nil if the write may go.
func heldBack(op string, wait time.Duration, err error) *Error {
	switch {
	case err != nil:
		return &Error{Op: op, Message: "pacing: " + err.Error(), cause: err, retryable: true}
	case wait > 0:
		return &Error{Op: op, Message: "held back to stay under GitHub's limit on writes", wait: wait, retryable: true}
	}
	return nil
}
