// Package modeltest is a fake Messages API, on a loopback port, for single questions.
package modeltest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Model is the one that [API.Env] names.
const Model = "claude-haiku-4-5"

// A Reply is what the API answers. Each costs 500 tokens in and 20 out, or $0.0006.
type Reply struct {
	Text       string
	StopReason string // "end_turn" if empty
	Status     int    // of an HTTP error, in place of the rest
	Raw        string // a body, in place of the rest
	Hang       bool   // no answer comes until the client gives up
}

// A Question is what the API was sent.
type Question struct {
	System   string
	Messages []struct{ Content string }
}

// An API gives every question the same reply.
type API struct {
	url string

	mu    sync.Mutex
	reply Reply
	heard []Question
}

// New starts an API that stops with the test.
func New(tb testing.TB, reply Reply) *API {
	api := &API{reply: reply}
	server := httptest.NewServer(http.HandlerFunc(api.serve))
	tb.Cleanup(server.Close)
	api.url = server.URL
	return api
}

// Env holds the variables that have scopefit ask this API for sizes.
func (a *API) Env() map[string]string {
	return map[string]string{"SCOPEFIT_SIZE_MODEL": Model, "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": a.url}
}

// Answer changes the reply.
func (a *API) Answer(reply Reply) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.reply = reply
}

// Heard lists the questions so far.
func (a *API) Heard() []Question {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.heard)
}

func (a *API) serve(w http.ResponseWriter, r *http.Request) {
	var question Question
	if json.NewDecoder(r.Body).Decode(&question) != nil || r.URL.Path != "/v1/messages" || r.Header.Get("X-Api-Key") != "dummy" {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	a.mu.Lock()
	a.heard = append(a.heard, question)
	reply := a.reply
	a.mu.Unlock()

	switch {
	case reply.Hang:
		<-r.Context().Done()
	case reply.Status != 0:
		w.WriteHeader(reply.Status)
	case reply.Raw != "":
		_, _ = w.Write([]byte(reply.Raw))
	default:
		_ = json.NewEncoder(w).Encode(map[string]any{
			"content":     []map[string]string{{"type": "text", "text": reply.Text}},
			"stop_reason": cmp.Or(reply.StopReason, "end_turn"),
			"usage":       map[string]int{"input_tokens": 500, "output_tokens": 20},
		})
	}
}
