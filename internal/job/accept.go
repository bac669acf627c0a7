package job

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/text"
)

// ParseTicket makes a ticket of a workflow's inputs, where input gives "" for one
// that is absent. The event and the run's key stand in for those that name the request.
func ParseTicket(input func(name string) string, e event.Event, runKey string) (Ticket, error) {
	limits, mistake := agent.ParseInputs(func(name string) string {
		// An input of type number has no way but 0 to say that there is no budget.
		if n, err := strconv.ParseFloat(input(name), 64); name == "max_budget_usd" && err == nil && n == 0 {
			return ""
		}
		return input(name)
	})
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
	t.Limits = limits.Over(agent.Limits{Mode: agent.Implement})
	// The pattern leaves the conversion nothing to fail on but "", which gives zero.
	issue, _ := strconv.Atoi(read("issue", `[1-9]\d{0,8}`, "the number of an issue or pull request"))
	t.Size.Oversize = strings.EqualFold(read("oversize", `true|false`, "true or false"), "true")
	t.Size.Mode = t.Mode
	t.HeadSHA = read("head_sha", `[0-9a-f]{7,64}`, "the id of a commit")
	t.Requester = cmp.Or(read("requester", `[\w.-]{1,100}(\[bot\])?`, "a login"), e.Sender.Login)
	t.ID = cmp.Or(read("request_id", `[\w.:#/-]{1,100}`, "one word of at most 100 letters, digits and dashes"), runKey)
	t.Ref = event.Ref{Repo: e.Repo, Number: cmp.Or(issue, e.Issue.Number)}
	t.Key = t.ID
	t.Arm = request.ArmOf(t.ID)
	t.Breakdown = request.IsBreakdown(t.ID) && t.Mode == agent.Plan
	t.Size.Overruled = request.Overruled(t.ID)
	return t, mistake
}

// ByHand reports whether a dispatch may have come from elsewhere than scopefit,
// which bounds what it sends. A person can copy an id, but cannot act as a bot.
func (t Ticket) ByHand() bool {
	id, _ := request.FindID(t.ID)
	return id == "" || !t.Run.Actor.IsBot()
}

// FromServer reports whether a server dispatched the request. It has checked it with its App's token.
func (t Ticket) FromServer() bool {
	return t.Dispatched && !t.ByHand() && !t.Run.Actor.Is(github.ActionsLogin)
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
