package server

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/store"
)

func TestWaitingWritesAreSpreadOutAndComeRoundAgain(t *testing.T) {
	p, now := newPacer(&Server{options: Options{WritesPerMinute: 60}}), time.Now()
	for i := range 700 {
		want := 10*time.Second + time.Duration(i%301)*time.Second
		if got := p.enqueue(writeQueue{1, true}, 10*time.Second, now); got != want {
			t.Fatalf("dispatch %d waits %v, want %v", i, got, want)
		}
	}
}

func TestNothingElseIsWrittenWhileADispatchWaits(t *testing.T) {
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "scopefit.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	p := newPacer(&Server{options: Options{WritesPerMinute: 60}, store: db})
	p.enqueue(writeQueue{1, true}, time.Hour, time.Now())
	for _, c := range []struct {
		writeQueue
		waits bool
	}{{writeQueue{1, false}, true}, {writeQueue{1, true}, false}, {writeQueue{2, false}, false}} {
		if wait, err := p.Take(t.Context(), c.installation, c.dispatch); err != nil || wait > 0 != c.waits {
			t.Errorf("%+v waits %v: %v", c.writeQueue, wait, err)
		}
	}
}
