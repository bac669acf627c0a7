// Package server receives webhooks. It acknowledges an event once the store has committed
// it, and does everything else in workers, which hand the event to package bot.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
)

const (
	// workers mostly wait for GitHub, which allows 100 requests at once.
	workers = 16

	headerTimeout  = 5 * time.Second
	readTimeout    = 30 * time.Second // GitHub Enterprise Server waits that long, github.com ten seconds
	writeTimeout   = 45 * time.Second
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 32 << 10
	readyTimeout   = 3 * time.Second
	// drainTimeout ends a shutdown before the ten seconds that Docker allows.
	drainTimeout = 9 * time.Second
)

// A Server is a set of checked options, ready to run once.
type Server struct {
	options Options
	log     *slog.Logger
	metrics *metrics
	github  *github.Client
	store   *store.Store // set by Run
}

// New checks the options. It opens nothing, so any error is the caller's to mend.
func New(o Options, log *slog.Logger) (*Server, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	s := &Server{options: o, log: log, metrics: newMetrics(o.Bot.Adviser)}
	o.GitHub.Observe = s.metrics.observeCall
	if o.WritesPerMinute > 0 {
		o.GitHub.Pacer = newPacer(s)
	}
	var err error
	s.github, err = github.New(o.GitHub)
	return s, err
}

// Run serves until ctx ends, then lets the requests and the work in hand finish.
func (s *Server) Run(ctx context.Context) (err error) {
	if s.store, err = store.Open(ctx, s.options.Database, s.log); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.store.Close()) }()
	s.store.WatchEvery = s.options.ReconcileEvery

	public, err := net.Listen("tcp", s.options.Addr)
	if err != nil {
		return fmt.Errorf("%w; choose another SCOPEFIT_ADDR", err)
	}
	defer public.Close()
	admin, err := net.Listen("tcp", s.options.AdminAddr)
	if err != nil {
		return fmt.Errorf("%w; choose another SCOPEFIT_ADMIN_ADDR", err)
	}

	webhooks := &receiver{Server: s, bodies: newBodies()}
	worker := &worker{Server: s}
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return s.serve(ctx, public, s.publicRoutes(webhooks)) })
	tasks.Go(func() error { return s.serve(ctx, admin, s.adminRoutes(webhooks)) })
	tasks.Go(func() error { return s.store.Work(ctx, workers, worker.handle) })
	tasks.Go(func() error { s.store.Reconcile(ctx, worker.reconcile); return nil })
	tasks.Go(func() error { s.resumeUnsuspended(ctx); return nil })
	tasks.Go(func() error { s.maintain(ctx); return nil })
	s.log.Info("Listening", "addr", public.Addr().String(), "admin_addr", admin.Addr().String())
	if s.options.Listening != nil {
		s.options.Listening(public.Addr().String(), admin.Addr().String())
	}

	err = tasks.Wait()
	s.log.Info("Stopped")
	return err
}

func (s *Server) serve(ctx context.Context, listener net.Listener, routes http.Handler) error {
	server := &http.Server{
		Handler:           routes,
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close() // A sender that is cut off has had no 2xx, so nothing is lost.
	}
	return nil
}

func (s *Server) publicRoutes(webhooks *receiver) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("POST /webhook", webhooks)
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "ok", http.StatusOK) })
	routes.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), readyTimeout)
		defer cancel()
		if err := s.store.Ready(ctx); err != nil {
			s.log.Error("Not ready", "error", err)
			http.Error(w, "the database is failing; see the log", http.StatusServiceUnavailable)
			return
		}
		http.Error(w, "ready", http.StatusOK)
	})
	return routes
}
