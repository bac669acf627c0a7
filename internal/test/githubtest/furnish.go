package githubtest

import (
	"fmt"
	"strings"
	"time"
)

// Furnish makes the repository a busy one: it gets so many more workflows, and a ledger of so many
// lines over the last six months.
func (r *Repo) Furnish(workflows, ledgerLines int) {
	for i := range workflows {
		r.SetWorkflow(fmt.Sprintf("job-%d.yml", i), fmt.Sprintf(
			"name: Job %d\non: [push, pull_request]\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v5\n      - run: make test\n", i))
	}
	const months = 6
	now, files := r.server.Now(), Files{}
	for month := range months {
		at := time.Date(now.Year(), now.Month()-time.Month(month), 1, 0, 0, 0, 0, time.UTC)
		var lines strings.Builder
		for i := month; i < ledgerLines; i += months {
			fmt.Fprintf(&lines, `{"v":1,"id":"run-%d","attempt":1,"time":%q,"repository":"%s/%s","workflow":"scopefit-claude.yml","issue":%d,"run_id":%d,`+
				`"mode":"implement","model":"claude-sonnet-5","predicted":{"profile":"calibrated","max_turns":90},"max_turns":90,"outcome":"success",`+
				`"turns":%d,"duration_ms":240000,"tokens":{"claude-sonnet-5":{"input":900,"output":8000}},"cost_usd":0.84,"loop":false,"next":"done"}`+"\n",
				i, at.Format(time.RFC3339), r.owner, r.name, 100_000+i, 900_000+i, 10+i%40)
		}
		files[at.Format("2006-01")+".jsonl"] = lines.String()
	}
	r.Commit("scopefit/ledger", files)
}
