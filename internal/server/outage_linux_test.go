package server_test

import (
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// A limit on the size of its files refuses the server's writes as a full disk would.
func TestAFullDiskIsAnOutageThatPasses(t *testing.T) {
	s := newScene(t).start()
	var usual unix.Rlimit
	limit := func(to, was *unix.Rlimit) {
		if err := unix.Prlimit(s.server.PID, unix.RLIMIT_FSIZE, to, was); err != nil {
			t.Fatal(err)
		}
	}
	limit(nil, &usual)
	// The database and its write-ahead log are past this already, and the server's log is not.
	s.rideOut(func() { limit(&unix.Rlimit{Cur: 64 << 10, Max: usual.Max}, nil) }, func() { limit(&usual, nil) })
	if !strings.Contains(s.server.Log(), "Delivery not stored") {
		t.Errorf("the refusal is not logged:\n%s", s.server.Log())
	}
}
