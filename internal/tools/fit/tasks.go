package main

import "github.com/scopefit/scopefit/internal/sizing"

// A benchmarkTask is an issue with the size of its real fix and the runs that
// agents spent on it.
type benchmarkTask struct {
	Source, Repo, Title, Body string
	Patch                     struct{ Files, Lines int }
	Runs                      []recordedRun
}

type recordedRun struct {
	Agent, Model string
	Turns        int // 0 if unknown
	Capped       bool
}

func (t benchmarkTask) request() sizing.Request {
	return sizing.Request{Title: t.Title, Body: t.Body}
}

// finishes reports whether the run is known to have ended within a cap. One
// that its own harness stopped is not, whatever the cap.
func (r recordedRun) finishes(turns int) bool { return !r.Capped && r.Turns <= turns }
