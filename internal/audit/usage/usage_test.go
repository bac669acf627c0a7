package usage_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/audit/usage"
	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/ledger"
)

const mixed = `
{"id":"a","attempt":1,"session":"s","file":"1","time":"2026-12-01","mode":"implement","turns":10,"max_turns":10,"outcome":"max_turns","next":"extend","cost_usd":1}
{"id":"b","attempt":1,"session":"t","file":"2","time":"2026-12-01","mode":"ask","turns":2,"outcome":"api_error","next":"retry"}
{"id":"a","attempt":2,"session":"s","file":"3","time":"2026-12-02","mode":"implement","turns":13,"max_turns":15,"extended":true,"outcome":"success","next":"done","cost_usd":1.5}
{"id":"a","attempt":1,"session":"s","file":"1","time":"2026-12-01","mode":"implement","turns":10,"max_turns":10,"outcome":"max_turns","cost_usd":1}
{"time":"2026-12-02","mode":"implement","turns":31,"max_turns":30,"outcome":"max_turns","cost_usd":0.1}
{"time":"2026-12-02T10:00:00+0100","mode":"implement","turns":8,"outcome":"success","cost_usd":"0.2"}
{"time":"2026-12-03","mode":"implement","turns":9,"outcome":"success","loop":true}
{"mode":"implement","turns":7,"outcome":"success","denials":{"Bash":1,"Edit":2}}
`

func parse(t *testing.T, content string) []runs.Run {
	t.Helper()
	lines, warnings, err := ledger.Parse(strings.NewReader(content))
	if err != nil || warnings != nil {
		t.Fatal(err, warnings)
	}
	return lines
}

func TestSummarize(t *testing.T) {
	all := usage.Summarize(parse(t, mixed), usage.ByDay, time.Time{}, 0.9, nil)
	var days []string
	for _, g := range all.Groups {
		days = append(days, fmt.Sprint(g.Key, " ", g.Runs, g.CapHits, g.Unpriced))
	}
	if diff := cmp.Diff([]string{"2026-12-01 1 0 1", "2026-12-02 3 2 0", "2026-12-03 1 0 1", "unknown 1 0 1"}, days); diff != "" {
		t.Error(diff)
	}
	if g := all.Total; g.Runs != 6 || g.Turns != 70 || *g.CostUSD != 1.8 || *g.Coverage != 1.0/3 || g.Loops != 1 || all.Groups[0].CostUSD != nil {
		t.Errorf("the total is %+v", g)
	}
	if late := usage.Summarize(parse(t, mixed), usage.ByMode, time.Date(2026, 12, 2, 0, 0, 0, 0, time.UTC), 0.9, nil); late.Total.Runs != 4 || len(late.Groups) != 1 {
		t.Errorf("since the 2nd: %+v", late)
	}
}
