package job

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// ParseTicket makes a ticket of a workflow's inputs, where input gives "" for one
// that is absent. The event and the run's key stand in for those that name the request.
func ParseTicket(input func(name string) string, e event.Event, runKey string) (Ticket, error) {
	var mistake error
	// read gives an input that has the wanted form, and "" for any other.
	read := func(name, pattern, wanted string) string {
		value := input(name)
		if value == "" || regexp.MustCompile(`^(?i:`+pattern+`)$`).MatchString(value) {
			return value
		}
		mistake = cmp.Or(mistake, fmt.Errorf("the input %s is %q; it must be %s", name, text.Truncate(value, 40), wanted))
		return ""
	}
	var t Ticket
	// The patterns leave the conversions nothing to fail on but "", which gives zero.
	issue, _ := strconv.Atoi(read("issue", `[1-9]\d{0,8}`, "the number of an issue or pull request"))
	t.MaxTurns, _ = strconv.Atoi(read("max_turns", `[1-9]\d{0,4}`, "a whole number from 1 to 99999"))
	t.BudgetUSD, _ = strconv.ParseFloat(read("max_budget_usd", `\d{1,9}(\.\d{0,20})?|\.\d{1,20}`, "an amount of dollars, such as 2.50"), 64)
	t.Size.Oversize = strings.EqualFold(read("oversize", `true|false`, "true or false"), "true")
	t.Mode, _ = agent.ParseMode(cmp.Or(read("mode", `ask|review|plan|implement`, "ask, review, plan or implement"), string(agent.Implement)))
	t.Size.Mode = t.Mode
	t.HeadSHA = read("head_sha", `[0-9a-f]{7,64}`, "the id of a commit")
	t.Requester = cmp.Or(read("requester", `[\w.-]{1,100}(\[bot\])?`, "a login"), e.Sender.Login)
	t.ID = cmp.Or(read("request_id", `[\w.:#/-]{1,100}`, "one word of at most 100 letters, digits and dashes"), runKey)
	t.Ref, t.Key = event.Ref{Repo: e.Repo, Number: cmp.Or(issue, e.Issue.Number)}, t.ID
	return t, mistake
}

// EarlierDuplicate is the id of a run before the ticket's own that has the request's ID in its name, or 0.
func (t Ticket) EarlierDuplicate(runs []event.Run) int64 {
	for _, run := range runs {
		if run.ID < t.Run.ID && slices.Contains(strings.Fields(run.Title), t.ID) {
			return run.ID
		}
	}
	return 0
}
