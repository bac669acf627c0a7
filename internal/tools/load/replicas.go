//go:build linux

package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/scopefit/scopefit/internal/test/pgtest"
	"github.com/scopefit/scopefit/internal/test/servertest"
)

// databases has one burst of stored events acknowledged and worked off, on SQLite and on PostgreSQL.
func (b *bench) databases(ctx context.Context) error {
	var host host
	defer host.close()
	cluster := pgtest.Start(&host)
	fmt.Printf("| %d stored events, with %d runs | Acknowledged a second | p99 | Worked off in | Peak memory of a replica |\n|---|--:|--:|--:|--:|\n",
		distinctEvents, distinctEvents/20)
	if err := b.workOff(ctx, "SQLite", 1); err != nil {
		return err
	}
	if err := b.workOff(ctx, "PostgreSQL, one replica", 1, "SCOPEFIT_DB="+cluster.NewDatabase(&host)); err != nil {
		return err
	}
	return b.workOff(ctx, "PostgreSQL, two replicas", 2, "SCOPEFIT_DB="+cluster.NewDatabase(&host))
}

// workOff deals the events out to the replicas, and times them from the first webhook until the queue is empty.
func (b *bench) workOff(ctx context.Context, name string, count int, settings ...string) error {
	s, err := b.start(b.scopefit, settings...)
	if err != nil {
		return err
	}
	defer s.close()
	replicas := []*stage{s}
	for len(replicas) < count {
		process, err := servertest.Start(b.dir, append(servertest.Env(s.gh, ""), settings...), b.scopefit...)
		if err != nil {
			return err
		}
		defer process.Kill()
		replicas = append(replicas, &stage{Process: process})
	}
	requests, err := s.traffic(ctx, 1)
	if err != nil {
		return err
	}

	began, each := time.Now(), make([]latencies, count)
	var senders errgroup.Group
	for i, part := range slices.Collect(slices.Chunk(requests, len(requests)/count)) {
		senders.Go(func() (err error) {
			each[i], err = replicas[i].send(ctx, max(1, b.connections/count), part, func(sent int) bool { return sent < len(part) })
			return err
		})
	}
	if err := senders.Wait(); err != nil {
		return err
	}
	acknowledged := time.Since(began)
	if err := s.settle(ctx); err != nil {
		return err
	}
	worked, all := time.Since(began), slices.Concat(each...)
	slices.Sort(all)
	if runs := len(s.repo.Runs()); runs != distinctEvents/20 {
		return fmt.Errorf("%s started %d runs, not %d", name, runs, distinctEvents/20)
	}
	peak, err := s.peakMB()
	fmt.Printf("| %s | %.0f | %.0f ms | %.1f s | %.0f MB |\n", name, float64(len(all))/acknowledged.Seconds(), all.percentileMS(99), worked.Seconds(), peak)
	return err
}

// A host is what pgtest needs of a test.
type host struct{ cleanups []func() }

func (h *host) Helper()                           {}
func (h *host) Cleanup(f func())                  { h.cleanups = append(h.cleanups, f) }
func (h *host) Fatalf(format string, args ...any) { h.Fatal(fmt.Sprintf(format, args...)) }

func (h *host) Fatal(args ...any) {
	h.close()
	fmt.Fprintln(os.Stderr, "load:", fmt.Sprint(args...))
	os.Exit(1)
}

func (h *host) close() {
	for _, cleanup := range slices.Backward(h.cleanups) {
		cleanup()
	}
}
