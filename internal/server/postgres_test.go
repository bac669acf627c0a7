//go:build integration

package server_test

import (
	"testing"

	"github.com/scopefit/scopefit/internal/test/pgtest"
)

func TestIntegrationPostgresOutagePasses(t *testing.T) {
	s := newScene(t)
	cluster := pgtest.Start(t)
	s.env = append(s.env, "SCOPEFIT_DB="+cluster.NewDatabase(t))
	s.start().rideOut(func() { cluster.Crash(t) }, func() { cluster.Resume(t) })
}
