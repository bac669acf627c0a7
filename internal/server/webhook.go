package server

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/text"
)

// ackTimeout is when to answer 503 rather than let GitHub give up at ten seconds.
const ackTimeout = 9 * time.Second

// A receiver takes webhooks. It makes no call to GitHub.
type receiver struct {
	*Server
	bodies   *bodies
	ruledOut recent
}

// An ackKind names a kind of answer in metrics and logs.
type ackKind string

const (
	queued       ackKind = "queued"
	ruledOut     ackKind = "ruled_out"
	badSignature ackKind = "bad_signature"
	malformed    ackKind = "malformed"
	tooLarge     ackKind = "too_large"
	overloaded   ackKind = "overloaded"
	storeFailed  ackKind = "store_failed"
)

// An answer is how a delivery is acknowledged or refused.
type answer struct {
	status  int
	outcome ackKind
	message string // for the sender
	cause   error  // for the log alone
}

func (rc *receiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	guid := r.Header.Get("X-GitHub-Delivery")
	a := rc.receive(r, guid)
	http.Error(w, a.message, a.status) // GitHub shows this line in its list of deliveries.
	rc.metrics.deliveries.WithLabelValues(string(a.outcome)).Inc()
	rc.metrics.ack.Observe(time.Since(began).Seconds())

	guid = text.Truncate(guid, 100) // Headers are not signed.
	switch {
	case a.cause != nil:
		rc.log.Error("Delivery not stored", "delivery", guid, "error", a.cause)
	case a.status >= http.StatusBadRequest:
		rc.log.Warn("Delivery refused", "delivery", guid, "outcome", a.outcome, "status", a.status)
	default:
		rc.log.Debug("Delivery acknowledged", "delivery", guid, "outcome", a.outcome)
	}
}

func (rc *receiver) receive(r *http.Request, guid string) answer {
	body, release, err := rc.bodies.read(r)
	defer release()
	switch {
	case errors.Is(err, errTooLarge):
		return answer{status: http.StatusRequestEntityTooLarge, outcome: tooLarge, message: err.Error()}
	case errors.Is(err, errOverloaded):
		return answer{status: http.StatusServiceUnavailable, outcome: overloaded, message: err.Error()}
	case err != nil:
		return answer{status: http.StatusBadRequest, outcome: malformed, message: "the body was cut short"}
	}
	if !signed(body, r.Header.Get("X-Hub-Signature-256"), rc.options.Secret, rc.options.PreviousSecret) {
		return answer{
			status: http.StatusUnauthorized, outcome: badSignature,
			message: "X-Hub-Signature-256 is missing or wrong: give the webhook the same secret as SCOPEFIT_WEBHOOK_SECRET",
		}
	}
	e, err := decode(r.Header.Get("X-GitHub-Event"), body)
	if err != nil {
		return answer{status: http.StatusBadRequest, outcome: malformed, message: err.Error()}
	}

	reason := e.RuledOut()
	if reason == "" {
		if reason, err = rc.queue(r.Context(), guid, e); err != nil {
			return answer{http.StatusServiceUnavailable, storeFailed, "the event could not be stored; deliver it again", err}
		}
	}
	if reason != "" {
		rc.ruledOut.add(store.Describe(guid, e), reason)
		return answer{status: http.StatusOK, outcome: ruledOut, message: "nothing to do: " + reason}
	}
	return answer{status: http.StatusAccepted, outcome: queued, message: "queued"}
}

// queue commits the event, or says why it needs no work.
func (rc *receiver) queue(ctx context.Context, guid string, e event.Event) (reason string, err error) {
	ctx, cancel := context.WithTimeout(ctx, ackTimeout)
	defer cancel()
	if e.Name == event.WorkflowRun {
		// The end of a run takes its turn with the other events of its issue, which the payload does not name.
		if _, e.Issue.Number = request.FindID(e.Run.Title); e.Issue.Number == 0 {
			if e.Issue.Number, err = rc.store.IssueOfRun(ctx, e.Repo, e.Run.ID); err != nil {
				return "", err
			}
		}
		if e.Issue.Number == 0 {
			return "not a run that scopefit started", nil
		}
	}
	return "", rc.store.Accept(ctx, guid, e)
}

// signed reports whether header is the body's SHA-256 signature under one of the secrets. An empty secret signs nothing.
func signed(body []byte, header string, secrets ...string) bool {
	digits, ok := strings.CutPrefix(header, "sha256=")
	claimed, err := hex.DecodeString(digits)
	if !ok || err != nil {
		return false
	}
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		mac := hmac.New(sha256.New, []byte(secret))
		mac.Write(body)
		if hmac.Equal(mac.Sum(nil), claimed) {
			return true
		}
	}
	return false
}

// decode reads a JSON or form-encoded body. It goes by the body and not by Content-Type, which
// is not signed and which curl sets to form whatever it sends.
func decode(name string, body []byte) (event.Event, error) {
	if name == "" {
		return event.Event{}, errors.New("the X-GitHub-Event header is missing")
	}
	if !bytes.HasPrefix(body, []byte("{")) {
		content, _ := text.Decode(body) // A payload that was saved and is sent by hand may have a byte order mark.
		if !strings.HasPrefix(strings.TrimSpace(content), "{") {
			form, _ := url.ParseQuery(content) // What is no form is reported as not being JSON.
			content = cmp.Or(form.Get("payload"), content)
		}
		body = []byte(content)
	}
	return event.Parse(name, body)
}
