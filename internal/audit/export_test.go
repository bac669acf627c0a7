package audit

import (
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// Forecast is a report's forecast alone, for simulations that have no time for the rest.
func Forecast(oldestFirst []runs.Run, end time.Time) *Month {
	return Report{start: oldestFirst[0].At.Truncate(day), end: end}.project(oldestFirst)
}
