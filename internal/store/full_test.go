package store

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/event"
)

// A limit on the file's pages gives the error that a full disk does.
func TestFullDiskIsNotReadyUntilThereIsRoom(t *testing.T) {
	t.Parallel()
	s, err := Open(t.Context(), filepath.Join(t.TempDir(), "scopefit.db"), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	large := event.Event{Issue: event.Issue{Body: strings.Repeat("x", 200<<10)}}

	if _, err := s.writer.ExecContext(t.Context(), `PRAGMA max_page_count = 1`); err != nil {
		t.Fatal(err)
	}
	if s.Accept(t.Context(), "guid", large) == nil || s.Ready(t.Context()) == nil {
		t.Error("a full store took an event or said it was ready")
	}

	if _, err := s.writer.ExecContext(t.Context(), `PRAGMA max_page_count = 100000`); err != nil {
		t.Fatal(err)
	}
	if err := s.Ready(t.Context()); err != nil {
		t.Errorf("not ready with room again: %v", err)
	}
	if err := s.Accept(t.Context(), "guid", large); err != nil {
		t.Error(err)
	}
}
