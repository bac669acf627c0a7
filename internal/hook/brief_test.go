package hook_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
)

func briefed(t *testing.T, brief agent.Brief) *conversation {
	c := converse(t, "")
	c.env[agent.BriefVariable] = filepath.Join(t.TempDir(), "brief.json")
	content, _ := json.Marshal(brief)
	save(t, c.env[agent.BriefVariable], string(content))
	return c
}

func TestTheLastReminderSaysWhatTheJobNeeds(t *testing.T) {
	for _, tc := range []struct {
		mode    agent.Mode
		adopted bool
		want    []string
	}{
		{agent.Implement, true, []string{"commit and push"}},
		{agent.Implement, false, []string{"Commit any changes now"}},
		{agent.Review, true, []string{"Post your review now", "what you did not read", "commit and push"}},
		{agent.Review, false, []string{"Give your review now", "what you did not read"}},
		{agent.Ask, true, []string{"Give your answer now"}},
		{agent.Plan, false, []string{"Give your answer now"}},
	} {
		c := briefed(t, agent.Brief{Mode: tc.mode, MaxTurns: 3, Adopted: tc.adopted, Reminders: []int{90}})
		c.send("PostToolBatch", batch(0, "ls", "a")).expect(t, "note", tc.want...)
	}
}

func TestAnAdoptedRunIsOnlyReminded(t *testing.T) {
	c := briefed(t, agent.Brief{MaxTurns: 20, SubagentTurns: 20, Adopted: true, Reminders: []int{50, 90}})
	c.hook.Config = func(string) (config.Config, error) { return config.Config{}, errors.New("the checkout's is broken") }
	if got := c.play(slices.Repeat([]string{"make"}, 25), "Exit code 2\nno rule"); got != "10:note 18:note" {
		t.Errorf("got %q", got)
	}
}

func TestEachSubagentHasItsOwnCap(t *testing.T) {
	for _, adopted := range []bool{true, false} {
		c := briefed(t, agent.Brief{MaxTurns: 40, SubagentTurns: 3, Adopted: adopted, Reminders: []int{90}})
		for i, name := range []string{"first", "second"} {
			turn := func(n int) reply {
				event := batch(10*i+n, fmt.Sprint("cat ", n), "a")
				event["agent_id"] = name
				return c.send("PostToolBatch", event)
			}
			turn(1).expect(t, "note", "1 of your 3 turns", "final answer")
			turn(2).expect(t, "silent")
			turn(3).expect(t, "stop", "subagent")
		}
		c.send("PostToolBatch", batch(98, "pwd", "/")).expect(t, "note", "A subagent ran out of turns")
		c.send("PostToolBatch", batch(99, "ls", "a")).expect(t, "silent")
	}
}
