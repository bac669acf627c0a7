package githubtest

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const (
	deliveryDeadline = 10 * time.Second
	redeliveryWindow = 3 * 24 * time.Hour
)

type delivery struct {
	id         int64
	hook       Hook
	at         time.Time
	status     int
	redelivery bool
}

// SetWebhook says where [Server.Deliver] and redeliveries go.
func (s *Server) SetWebhook(url, secret string) {
	defer s.lock()()
	s.webhook.url, s.webhook.secret = url, secret
}

// Deliver sends a hook once, as GitHub does, and notes the attempt among the App's deliveries.
// It returns the reply's status, or 0 if there was none within ten seconds.
func (s *Server) Deliver(hook Hook) int { return s.attempt(hook, false) }

// Miss notes a failed attempt at a hook without sending it, as if the receiver had been down.
func (s *Server) Miss(hook Hook) { s.note(hook, http.StatusBadGateway, false) }

func (s *Server) attempt(hook Hook, redelivery bool) (status int) {
	s.mu.Lock()
	webhook := s.webhook
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), deliveryDeadline)
	defer cancel()
	if answer, err := s.http.Client().Do(hook.Request(ctx, webhook.url, webhook.secret)); err == nil {
		status = answer.StatusCode
		_ = answer.Body.Close() // only the status counts
	}
	s.note(hook, status, redelivery)
	return status
}

func (s *Server) note(hook Hook, status int, redelivery bool) {
	defer s.lock()()
	s.deliveries = append(s.deliveries, delivery{s.nextID(), hook, s.now(), status, redelivery})
}

func (s *Server) listDeliveries(x *exchange) reply {
	cursor, _ := strconv.ParseInt(x.URL.Query().Get("cursor"), 10, 64)
	rendered := []object{}
	for _, d := range slices.Backward(s.deliveries) {
		if cursor != 0 && d.id > cursor || s.now().Sub(d.at) > redeliveryWindow {
			continue
		}
		if len(rendered) == s.pageSize(x) {
			x.linkNext("cursor", strconv.FormatInt(d.id, 10))
			break
		}
		e := d.hook.Event()
		rendered = append(rendered, object{
			"id": d.id, "guid": d.hook.GUID, "delivered_at": d.at, "redelivery": d.redelivery, "status_code": d.status,
			"event": e.Name, "action": orNull(e.Action), "installation_id": orNull(e.Installation),
		})
	}
	return ok(rendered)
}

func (s *Server) redeliver(x *exchange) reply {
	for _, d := range s.deliveries {
		if d.id == x.id("delivery_id") && s.now().Sub(d.at) <= redeliveryWindow {
			s.pending.Go(func() { s.attempt(d.hook, true) })
			return reply{http.StatusAccepted, object{}}
		}
	}
	return invalid("No such delivery")
}
