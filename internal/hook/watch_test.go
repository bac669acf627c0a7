package hook_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

func batch(id int, command, output string) object {
	return object{"tool_calls": []object{{"tool_use_id": strconv.Itoa(id), "tool_name": "Bash", "tool_input": object{"command": command}, "tool_response": output}}}
}

// play sends a round trip for each command, and lists the answers that were not silent.
func (c *conversation) play(commands []string, output string) string {
	var answers []string
	for i, command := range commands {
		switch r := c.send("PostToolBatch", batch(i, command, output)); {
		case strings.Contains(r.words, "Commit any changes"):
			answers = append(answers, fmt.Sprint(i+1, ":commit"))
		case strings.Contains(r.words, "in a loop"):
			answers = append(answers, fmt.Sprint(i+1, ":loop"))
		case r.kind != "silent":
			answers = append(answers, fmt.Sprint(i+1, ":", r.kind))
		}
	}
	return strings.Join(answers, " ")
}

func distinct(n int) (commands []string) {
	for i := range n {
		commands = append(commands, fmt.Sprint("cat file", i))
	}
	return commands
}

func TestReminders(t *testing.T) {
	for maxTurns, want := range map[int]string{40: "20:note 30:note 36:commit", 15: "8:note 12:note 13:commit", 4: "2:commit", 2: "", 0: ""} {
		c := converse(t, "")
		c.env["SCOPEFIT_MAX_TURNS"] = strconv.Itoa(maxTurns)
		if got := c.play(distinct(40), "ok"); got != want {
			t.Errorf("with %d turns: got %q, want %q", maxTurns, got, want)
		}
	}
}

func TestEachAttemptCountsItsOwnTurns(t *testing.T) {
	c := converse(t, "hook: {reminders: [50]}")
	c.env["CLAUDE_CODE_MAX_TURNS"] = "10"
	for _, c.env["SCOPEFIT_ATTEMPT"] = range []string{"1", "2"} {
		if got := c.play(distinct(10), "ok"); got != "5:commit" {
			t.Errorf("attempt %s: got %q", c.env["SCOPEFIT_ATTEMPT"], got)
		}
	}
}

func TestRepeatedEventsAndSubagentsUseNoTurns(t *testing.T) {
	c := converse(t, "")
	c.env["SCOPEFIT_MAX_TURNS"] = "4"
	for i := range 3 {
		c.send("PostToolBatch", batch(0, "ls", "a")).expect(t, "silent")
		event := batch(10+i, fmt.Sprint("cat ", i), "a")
		event["agent_id"] = "explorer"
		c.send("PostToolBatch", event).expect(t, "silent")
	}
	c.send("PostToolBatch", batch(1, "pwd", "/")).expect(t, "note", "2 of your 4 turns")
}

func TestLiveLoops(t *testing.T) {
	const failure = "Exit code 2\nno rule"
	repeat := func(n int, commands string) []string { return strings.Split(strings.Repeat(","+commands, n)[1:], ",") }
	for name, tc := range map[string]struct {
		config   string
		commands []string
		output   string
		want     string
	}{
		"it goes on":       {"", repeat(7, "make"), failure, "4:loop 7:stop"},
		"a cycle":          {"", repeat(5, "ls,pwd")[:9], "a", "6:loop 9:stop"},
		"it is left":       {"", append(repeat(5, "make"), distinct(20)...), failure, "4:loop"},
		"another, later":   {"", append(append(repeat(4, "make"), distinct(10)...), repeat(4, "make all")...), failure, "4:loop 18:loop"},
		"polling":          {"", repeat(20, "sleep 5; gh run view 7"), "in_progress", ""},
		"never to stop it": {"hook: {loop_grace: 0}", repeat(20, "make"), failure, "4:loop"},
	} {
		c := converse(t, tc.config)
		c.env["SCOPEFIT_MAX_TURNS"] = "100"
		if got := c.play(tc.commands, tc.output); got != tc.want {
			t.Errorf("%s: got %q, want %q", name, got, tc.want)
		}
	}
	if got := converse(t, "").play(repeat(9, "make"), failure); got != "" {
		t.Errorf("with no budget: got %q", got)
	}
}
