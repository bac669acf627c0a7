// Package register creates the server's GitHub App by GitHub's manifest flow.
//
// Only a person's browser can register an App. So a page on loopback posts the manifest to GitHub, the
// person confirms it there, and GitHub sends the browser back with a code that is good for the credentials.
package register

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed" // for the page
	"encoding/json"
	"errors"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/scopefit/scopefit/internal/github"
)

//go:embed page.html
var pageTemplate string

// A Flow registers one App.
type Flow struct {
	GitHub   *github.Client // needs no credentials
	Manifest Manifest
	// Save keeps the credentials, which GitHub gives only once.
	Save func(github.Registration) error
}

// Run serves the page and tells ready its address. It returns once the App is saved, that has failed, or ctx ends.
func (f Flow) Run(ctx context.Context, ready func(address string)) (github.App, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return github.App{}, err
	}
	s := &session{
		Flow: f, origin: "http://" + listener.Addr().String(), state: rand.Text(),
		page: template.Must(template.New("").Parse(pageTemplate)), done: make(chan struct{}),
	}
	server := &http.Server{Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // it ends by Shutdown
	ready(s.origin + "/?state=" + s.state)

	select {
	case <-s.done:
	case <-ctx.Done():
	}
	// This waits for a conversion that is under way: an interrupt must not lose the key.
	s.once.Do(func() { s.err = context.Cause(ctx) })
	// A browser's spare connections would hold Shutdown up, and the last page needs only a moment.
	leaving, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = server.Shutdown(leaving)
	return s.app, s.err
}

// A session is a flow under way.
type session struct {
	Flow
	origin, state string
	page          *template.Template

	once sync.Once // guards app and err
	app  github.App
	err  error
	done chan struct{}
}

// routes asks for the state on both pages. On the way back it shows that the code is for our manifest;
// on the way out it keeps other users of the machine, and other sites in the browser, from learning it.
func (s *session) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", s.offer)
	routes.HandleFunc("GET /created", s.finish)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'")
		w.Header().Set("Cache-Control", "no-store")
		if subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("state")), []byte(s.state)) != 1 {
			s.show(w, http.StatusForbidden, "problem", "this address is not from the create-app that is running; open the whole address that it printed")
			return
		}
		routes.ServeHTTP(w, r)
	})
}

func (s *session) offer(w http.ResponseWriter, _ *http.Request) {
	manifest := s.Manifest
	manifest.Redirect = s.origin + "/created"
	encoded, _ := json.Marshal(manifest) // it holds only strings
	s.show(w, http.StatusOK, "offer", struct {
		Manifest
		Action, JSON string
	}{manifest, s.GitHub.WebURL() + manifest.formPath() + "?state=" + url.QueryEscape(s.state), string(encoded)})
}

func (s *session) finish(w http.ResponseWriter, r *http.Request) {
	code := r.URL.Query().Get("code")
	if code == "" {
		s.show(w, http.StatusBadRequest, "problem", "GitHub sent no code; go back and try again")
		return
	}
	// A code is good once, so a reload must not send it again, and a closed tab must not cut the call short.
	s.once.Do(func() {
		defer close(s.done)
		s.app, s.err = s.convert(context.WithoutCancel(r.Context()), code)
	})
	if s.err != nil {
		s.show(w, http.StatusBadGateway, "problem", s.err.Error())
		return
	}
	s.show(w, http.StatusOK, "created", s.app)
}

func (s *session) convert(ctx context.Context, code string) (github.App, error) {
	registration, err := s.GitHub.ConvertManifest(ctx, code)
	if err == nil && (registration.ID == 0 || registration.PrivateKey == "") {
		err = errors.New("GitHub's reply has no private key")
	}
	if err != nil {
		return github.App{}, fmt.Errorf("fetching the App's credentials: %w; if GitHub lists the App in its developer settings, delete it there, then start again", err)
	}
	if err := s.Save(registration); err != nil {
		return registration.App, fmt.Errorf("the App %s exists, but its credentials could not be saved: %w; make a new private key and webhook secret in its settings", registration.URL, err)
	}
	return registration.App, nil
}

func (s *session) show(w http.ResponseWriter, status int, name string, data any) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = s.page.ExecuteTemplate(w, name, data) // the browser may have gone
}
