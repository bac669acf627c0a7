//go:build linux

// Command load measures "scopefit serve" against the fake GitHub, and prints the tables of docs/background/performance.md.
//
//	go run ./internal/tools/load [TABLE...]
//
// It needs Linux and Go; the table "probot" also needs Node.js and npm, and "databases" PostgreSQL. It takes
// no address: it starts every server itself, on loopback, and every phase is bounded in time or in count.
package main

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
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
	scopefit                     []string // the command
}

func main() {
	var b bench
	flag.IntVar(&b.connections, "connections", 32, "connections that send at once")
	flag.DurationVar(&b.duration, "duration", 4*time.Second, "length of one measurement, after a warm-up")
	flag.IntVar(&b.rounds, "rounds", 3, "measurements of each receiver on each mix")
	flag.IntVar(&b.backlog, "backlog", 5000, "the smaller backlog; the larger is ten times that")
	flag.StringVar(&b.dir, "dir", "", "where to keep the database, which must be a real disk for fsync to count (default: the temporary folder)")
	binary := flag.String("binary", "", "a scopefit to measure (default: one built from this tree)")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := b.run(ctx, *binary, flag.Args())
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func (b *bench) run(ctx context.Context, binary string, names []string) (err error) {
	tables := map[string]func(context.Context) error{
		"calls": b.calls, "burst": b.burst, "outsider": b.outsider, "memory": b.memory, "neighbours": b.neighbours,
		"probot": b.compare, "databases": b.databases, "backlog": b.pileUp, "idle": b.idle,
	}
	known := slices.Sorted(maps.Keys(tables))
	if len(names) == 0 {
		names = known
	}
	for _, name := range names {
		if tables[name] == nil {
			return fmt.Errorf("there is no table %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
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
	if err := b.build(ctx, binary); err != nil {
		return err
	}
	for _, name := range names {
		progress("measuring: %s", name)
		if err := tables[name](ctx); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		fmt.Println()
	}
	return nil
}

// build builds scopefit as a release is built, unless one is given.
func (b *bench) build(ctx context.Context, given string) error {
	binary, err := filepath.Abs(cmp.Or(given, filepath.Join(b.dir, "scopefit")))
	if b.scopefit = []string{binary, "serve"}; given != "" || err != nil {
		return err
	}
	progress("building scopefit")
	build := exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/scopefit/scopefit/cmd/scopefit")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	return run(build)
}

// installProbot returns the command that starts the Probot app.
func (b *bench) installProbot(ctx context.Context) ([]string, error) {
	progress("installing Probot")
	if err := os.CopyFS(b.dir, peer); err != nil {
		return nil, err
	}
	npm := exec.CommandContext(ctx, "npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline")
	npm.Dir = filepath.Join(b.dir, "probot")
	return []string{"node", filepath.Join(npm.Dir, "receiver.js")}, run(npm)
}

func run(cmd *exec.Cmd) error {
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
