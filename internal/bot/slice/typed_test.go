package slice_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/bot/slice"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
)

func TestBlockersAreReadAsPeopleWriteThem(t *testing.T) {
	for body, want := range map[string][]int{
		"> Blocked by #4 and #5.":                  {4, 5},
		"Intro\n\n**Blocked by:** #4, #5":          {4, 5},
		"- blocked by #4 (schema) & #5":            {4, 5},
		"__BLOCKED\u00a0BY__\u00a0#4，#5":           {4, 5},
		"Blocked by #4. See also #9":               {4},
		"Blocked by acme/other#9 and #4":           {4},
		"This is no longer blocked by #4":          nil,
		"~~Blocked by #4~~":                        nil,
		"Blocked by nothing\n#4 is related":        nil,
		"Blocked by #" + strings.Repeat("9", 1000): nil,
	} {
		if got := slice.ReadLink(body).After; !slices.Equal(got, want) {
			t.Errorf("%.60q is blocked by %v, want %v", body, got, want)
		}
	}
}

func TestTheOrderOfABreakdownIsReadAsAgentsWriteIt(t *testing.T) {
	const start = "## Sub-issue 1: A\na\n## Sub issue #2： B\nb\n## Sub-issue\u00a03\u00a0: C\nc\n## Sub-issue 4: D\n"
	read := func(line string) ([]slice.Slice, error) {
		return slice.FromBreakdown(start+line+"\n\nd", event.Issue{}, config.Default().Slices)
	}
	for line, want := range map[string][]int{
		"After: 1-3":                       {1, 2, 3},
		"After: #1 through #3":             {1, 2, 3},
		"After: all of the above":          {1, 2, 3},
		"After：\u00a01, 3":                 {1, 3},
		"After: 1 (it needs the v2 table)": {1},
		"After: 1 — for the v2 table":      {1},
		"After: None, so it can go with 3": nil,
		"After: —":                         nil,
	} {
		proposal, err := read(line)
		if err != nil || len(proposal) != 4 || !slices.Equal(proposal[3].DependsOn, want) || proposal[3].Work != "d" {
			t.Errorf("%q gives %+v and error %v, want the last after %v", line, proposal, err, want)
		}
	}
	if _, err := read("After: 1-" + strings.Repeat("9", 30)); err == nil {
		t.Error("a range past the last sub-issue was accepted")
	}
}
