package action

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/bot/runlist"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/request"
	"github.com/scopefit/scopefit/internal/text"
)

// accept opens a dispatched run: it checks that the numbers are numbers, and
// gives way to an earlier run of the same request.
func (s *step) accept(ctx context.Context) error {
	if s.event.Name != workflowDispatch {
		return usagef("accept is for a workflow_dispatch event; on this one, use size")
	}
	t, err := s.ticket()
	if err != nil {
		return err
	}
	for _, name := range []string{"issue", "request_id", "max_turns", request.TaskInput} {
		if s.dispatchInput(name) == "" {
			return usagef("the input %s is empty", name)
		}
	}
	duplicate, err := s.earlierDuplicate(ctx, t.ID)
	if err != nil {
		return fmt.Errorf("looking for an earlier run of the request: %w", err)
	}
	if duplicate != 0 {
		reason := fmt.Sprintf("run %d already has this request", duplicate)
		s.annotate("notice", "Nothing to do: "+reason+".", nil)
		s.sizeOutputs(false, reason, t.Shown(), t.BudgetUSD)
		return nil
	}
	s.sizeOutputs(true, "accepted", t.Shown(), t.BudgetUSD)
	t.Task = "" // every job can read it from the event
	s.output("request", encode(t))
	return nil
}

// earlierDuplicate is the id of a run before this one with the request's ID in its name, or 0.
func (s *step) earlierDuplicate(ctx context.Context, id string) (int64, error) {
	if s.run.Path == "" {
		return 0, nil
	}
	runs, err := s.runList(config.Config{}).List(ctx, s.run.Path, time.Now().Add(-config.LongestRequestAge))
	for _, run := range runs {
		if run.ID < s.run.ID && slices.Contains(strings.Fields(run.Title), id) {
			return run.ID, nil
		}
	}
	return 0, err
}

// ticket is the request that the job works on: the one in the input request,
// or else as much of it as the event and the other inputs tell.
func (s *step) ticket() (t ticket, err error) {
	if word := s.GetInput("request"); word != "" {
		t, err = decode[ticket]("request", word)
		t.Request = t.Upgraded()
	} else {
		t, err = s.ticketFromInputs()
	}
	if t.Run = s.run; t.Dispatched {
		t.Task = s.dispatchInput(request.TaskInput)
	}
	return t, err
}

func (s *step) ticketFromInputs() (ticket, error) {
	var mistake error
	// read gives an input that has the wanted form, and "" for any other.
	read := func(name, pattern, wanted string) string {
		value := cmp.Or(s.GetInput(name), s.dispatchInput(name))
		if value == "" || regexp.MustCompile(`^(?i:`+pattern+`)$`).MatchString(value) {
			return value
		}
		mistake = cmp.Or(mistake, usagef("the input %s is %q; it must be %s", name, text.Truncate(value, 40), wanted))
		return ""
	}
	t := ticket{Dispatched: s.event.Name == workflowDispatch}
	// The patterns leave the conversions nothing to fail on but "", which gives zero.
	issue, _ := strconv.Atoi(read("issue", `[1-9]\d{0,8}`, "the number of an issue or pull request"))
	t.MaxTurns, _ = strconv.Atoi(read("max_turns", `[1-9]\d{0,4}`, "a whole number from 1 to 99999"))
	t.BudgetUSD, _ = strconv.ParseFloat(read("max_budget_usd", `\d{1,9}(\.\d{0,20})?|\.\d{1,20}`, "an amount of dollars, such as 2.50"), 64)
	t.Size.Oversize = strings.EqualFold(read("oversize", `true|false`, "true or false"), "true")
	t.Mode, _ = agent.ParseMode(cmp.Or(read("mode", `ask|review|plan|implement`, "ask, review, plan or implement"), string(agent.Implement)))
	t.Size.Mode = t.Mode
	t.HeadSHA = read("head_sha", `[0-9a-f]{7,64}`, "the id of a commit")
	t.Requester = cmp.Or(read("requester", `[\w.-]{1,100}(\[bot\])?`, "a login"), s.event.Sender.Login)
	t.ID = cmp.Or(read("request_id", `[\w.:#/-]{1,100}`, "one word of at most 100 letters, digits and dashes"), runlist.Key(s.run))
	t.Ref, t.Key = event.Ref{Repo: s.event.Repo, Number: cmp.Or(issue, s.event.Issue.Number)}, t.ID
	return t, mistake
}

// dispatchInput reads an input of the workflow, whatever type it was declared with.
func (s *step) dispatchInput(name string) string {
	var value string
	if raw := s.dispatch[name]; json.Unmarshal(raw, &value) != nil {
		value = string(raw)
	}
	return strings.TrimSpace(value)
}
