// Command load measures "scopefit serve" beside a minimal Probot app, and prints the figures as Markdown.
//
//	go run ./cmd/load
//
// It needs Linux, Go, Node.js and npm. It takes no address: it starts both receivers and the fake
// GitHub itself, on loopback, and every phase is bounded in time or in count.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

//go:embed probot/package.json probot/receiver.js
var peer embed.FS

const (
	maxConnections = 256
	maxDuration    = time.Minute
	maxRounds      = 10
	maxBacklog     = 50_000
)

// A bench is the settings and the programs of one run.
type bench struct {
	connections, rounds, backlog int
	duration                     time.Duration
	dir                          string
	scopefit, probot             []string // commands
}

func main() {
	var b bench
	flag.IntVar(&b.connections, "connections", 32, "connections that send at once")
	flag.DurationVar(&b.duration, "duration", 4*time.Second, "length of one measurement, after a warm-up")
	flag.IntVar(&b.rounds, "rounds", 3, "measurements of each receiver on each mix")
	flag.IntVar(&b.backlog, "backlog", 5000, "the smaller backlog; the larger is ten times that")
	flag.StringVar(&b.dir, "dir", "", "where to keep the database, which must be a real disk for fsync to count (default: the temporary folder)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context) (err error) {
	if min(b.connections, b.rounds, b.backlog) < 1 || b.duration < time.Second ||
		b.connections > maxConnections || b.duration > maxDuration || b.rounds > maxRounds || b.backlog > maxBacklog {
		return fmt.Errorf("keep to 1-%d connections, 1s-%v, 1-%d rounds and a backlog of 1-%d", maxConnections, maxDuration, maxRounds, maxBacklog)
	}
	if b.dir, err = os.MkdirTemp(b.dir, "scopefit-load"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.dir)) }()
	if b.dir, err = filepath.Abs(b.dir); err != nil {
		return err
	}
	for _, phase := range []func(context.Context) error{b.install, b.compare, b.pileUp, b.workOff, b.idle} {
		if err := phase(ctx); err != nil {
			return err
		}
	}
	return nil
}

// install builds scopefit as a release is built, and fetches Probot.
func (b *bench) install(ctx context.Context) error {
	progress("building scopefit and installing Probot")
	binary := filepath.Join(b.dir, "scopefit")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/scopefit/scopefit/cmd/scopefit")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")

	if err := os.CopyFS(b.dir, peer); err != nil {
		return err
	}
	npm := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	npm.Dir = filepath.Join(b.dir, "probot")

	for _, cmd := range []*exec.Cmd{build, npm} {
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", cmd, err, out)
		}
	}
	b.scopefit, b.probot = []string{binary, "serve"}, []string{"node", filepath.Join(npm.Dir, "receiver.js")}
	return nil
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
