// Package demo shows scopefit's three jobs to somebody who has set nothing up.
//
// It runs the real server, with a temporary database, on loopback. The webhooks are samples that are
// built into the binary, and GitHub is the offline one of package replay. No setting is read from
// the environment or from a repository, so the demo shows the defaults and cannot spend anything.
package demo

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/replay"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/server"
	"github.com/scopefit/scopefit/internal/setup/scaffold/workflows"
)

const anyLoopbackPort = "127.0.0.1:0"

// A Demo is a running server and its offline GitHub.
type Demo struct {
	DashboardURL string

	webhookURL string
	secret     string
	github     *replay.Player
	handled    chan handled // one for each webhook that the bot has finished with

	dir     string // holds the database
	stop    context.CancelFunc
	stopped chan struct{}
	failure error // of the server; read it only after stopped is closed
}

// A handled is what came of one webhook.
type handled struct {
	effects []replay.Effect
	err     error
}

// Start starts a server, which runs until ctx ends or [Demo.Close] is called.
func Start(ctx context.Context) (*Demo, error) {
	github, err := offlineGitHub()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "scopefit-demo-")
	if err != nil {
		return nil, fmt.Errorf("the demo needs a temporary folder for its database: %w", err)
	}
	d := &Demo{
		secret:  rand.Text(),
		github:  github,
		handled: make(chan handled, len(samples)),
		dir:     dir,
		stopped: make(chan struct{}),
	}
	ctx, d.stop = context.WithCancel(ctx)
	listening := make(chan struct{})
	go func() {
		defer close(d.stopped)
		d.failure = d.serve(ctx, listening)
	}()
	select {
	case <-listening:
		return d, nil
	case <-d.stopped:
		return nil, errors.Join(errors.New("the demo's server did not start"), d.Close())
	}
}

// Close stops the server and deletes its database.
func (d *Demo) Close() error {
	d.stop()
	<-d.stopped
	return errors.Join(d.failure, os.RemoveAll(d.dir))
}

func (d *Demo) serve(ctx context.Context, listening chan<- struct{}) error {
	s, err := server.New(server.Options{
		Addr:           anyLoopbackPort,
		AdminAddr:      anyLoopbackPort,
		Secret:         d.secret,
		Database:       filepath.Join(d.dir, "scopefit.db"),
		Retention:      server.MinRetention,
		ReconcileEvery: server.MinRetention, // No run ends here, so there is nothing to come back for.
		Bot:            bot.Bot{DispatchWait: bot.DefaultDispatchWait},
		Offline:        d.handleOffline,
		Listening: func(addr, adminAddr string) {
			d.webhookURL = "http://" + addr + "/webhook"
			d.DashboardURL = "http://" + adminAddr + "/"
			close(listening)
		},
	}, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	return s.Run(ctx)
}

// handleOffline lets the server's bot work on the offline GitHub, and passes on what it did there.
func (d *Demo) handleOffline(e event.Event, handle func(bot.GitHub) error) error {
	result, err := d.github.WithGitHub(e, handle)
	if e.Name != "" { // The server also looks at issues unprompted, with no event.
		select {
		case d.handled <- handled{effects: result.Effects, err: err}:
		default: // Only retries can fill the channel, and nobody waits for those.
		}
	}
	return err
}

// offlineGitHub is a repository that 'scopefit init --dispatch' has set up, with a spec in its pull request.
func offlineGitHub() (*replay.Player, error) {
	cfg := config.Default()
	files, err := workflows.Render(workflows.Options{Action: "./", Dispatched: true, Phrase: cfg.Trigger.Phrase})
	if err != nil {
		return nil, err
	}
	return &replay.Player{Config: cfg, Workflow: files[0].Content, Added: map[string][]byte{specPath: sampleSpec}}, nil
}
