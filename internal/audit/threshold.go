package audit

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/text"
)

// ParseThreshold reads the dollars that the last thirty days may cost. An empty string is no threshold.
func ParseThreshold(s string) (dollars float64, err error) {
	if s = strings.TrimSpace(s); s == "" {
		return math.Inf(1), nil
	}
	dollars, err = strconv.ParseFloat(strings.TrimPrefix(s, "$"), 64)
	if err != nil || dollars < 0 || math.IsNaN(dollars) || math.IsInf(dollars, 0) {
		return 0, fmt.Errorf("%q is no amount of dollars; write it like 1500 or 12.50", text.Truncate(s, 40))
	}
	return dollars, nil
}

// CheckThreshold fails if the last thirty days, with any runs that have no date, are known to have cost more.
func (r Report) CheckThreshold(dollars float64) error {
	if spent := cost(filter(r.Runs, r.isRecent)); cents(spent) > dollars {
		return fmt.Errorf("the last 30 days cost %s, which is more than %s", text.Dollars(spent), text.Dollars(dollars))
	}
	return nil
}

// CutsRecentDays reports whether leaving out the runs before a time takes any of the last thirty days away.
func (r Report) CutsRecentDays(since time.Time) bool {
	end := cmp.Or(r.end, r.Until.Add(time.Second))
	return !since.IsZero() && since.After(end.Add(-month))
}
