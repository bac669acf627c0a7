package store_test

import (
	"database/sql"
	"path/filepath"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
)

// Migration 5 changes no table, so a new database without its record is one of schema 4.
func testOldJSONIsMigrated(t *testing.T, driver, location string) {
	check(t, open(t, location).Close())
	db := must(sql.Open(driver, location))(t)
	exec := func(statement string, args ...any) { must(db.ExecContext(t.Context(), statement, args...))(t) }
	exec(`DELETE FROM scopefit_migrations WHERE version_id >= 5`)
	const size = `"size":{"mode":"plan","max_turns":20},"ask":"a\u0000b"}`
	for issue, stored := range map[int]string{
		1: `{"id":"sf-1-0123456789ab-given","budget_usd":8,` + size,
		2: `{"id":"sf-2-0123456789ab",` + size,
		3: `{"id":"sf-3-0123456789ab","mode":"answer","max_turns":7,"budget_usd":8,` + size,
	} {
		exec(`INSERT INTO requests (repository_id, issue, key, repository, request_id, counted, admitted_at, budget_usd, run_id, request)
			VALUES (7, $1, 'k', 'acme/app', '', FALSE, 0, 0, 0, $2)`, issue, stored)
	}
	const notes = `{"labelled":true,"stop":{"at":"2026-03-02T12:00:00Z","comment":5},"stopped_by":"alice"}`
	exec(`INSERT INTO notes VALUES (7, 1, $1), (7, 2, $2), (7, 3, '{"labelled":true}')`, notes, notes)
	exec(`INSERT INTO stops VALUES (7, 2, 0, 0, '{"stopped_by":"bob"}')`)
	check(t, db.Close())

	s := open(t, location)
	stop := request.Stop{At: request.Moment{At: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC), Comment: 5}, By: "alice"}
	earlier := request.Stop{At: request.Moment{At: stop.At.At, Comment: 4}, By: "carol"}
	check(t, s.SaveStop(t.Context(), event.Ref{Repo: repo, Number: 1}, earlier))
	for issue, want := range map[int]struct {
		limits, given agent.Limits
		stop          request.Stop
	}{
		1: {agent.Limits{Mode: agent.Plan, MaxTurns: 20, BudgetUSD: 8}, agent.Limits{MaxTurns: 20, BudgetUSD: 8}, stop},
		2: {limits: agent.Limits{Mode: agent.Plan, MaxTurns: 20}, stop: request.Stop{By: "bob"}},
		3: {limits: agent.Limits{Mode: "answer", MaxTurns: 7, BudgetUSD: 8}},
	} {
		thread := must(s.Thread(t.Context(), event.Ref{Repo: repo, Number: issue}))(t)
		r := thread.Requests[0]
		if r.Limits != want.limits || r.Given != want.given || r.Ask != "a\x00b" || thread.Stop != want.stop || !thread.Notes.Labelled {
			t.Errorf("#%d is %+v, want %+v", issue, thread, want)
		}
	}
}

func TestOldJSONInAFileIsMigrated(t *testing.T) {
	t.Parallel()
	testOldJSONIsMigrated(t, "sqlite", filepath.Join(t.TempDir(), "scopefit.db"))
}
