package adopt_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/setup/adopt"
)

const reminding = "          remind: true\n"

func TestTheHookIsAddedOnlyWhereTheReleaseBearsIt(t *testing.T) {
	commit := strings.Repeat("a", 40)
	for pin, want := range map[string]bool{
		"v1": true, "main": true, "v1.0.28": true, commit + " # v1.0.200": true,
		"v1.0.27": false, "beta": false, commit: false, commit + " # v1": false, "next": false,
	} {
		adopted, _ := repo{reviewPath: review}.each(replacing("@v1", "@"+pin)).adopt(adopt.Options{Action: "acme/scopefit@" + commit})
		if got := adopted[reviewPath]; strings.Contains(got, reminding) != want {
			t.Errorf("@%s:\n%s", pin, got)
		}
	}
	own := replacing("prompt:", "path_to_claude_code_executable: /opt/claude\n          prompt:")
	if adopted, _ := (repo{reviewPath: review}).each(own).adopt(adopt.Options{}); strings.Contains(adopted[reviewPath], reminding) {
		t.Error("a Claude Code of unknown age is given the hook")
	}
}

func TestAdoptingAgainFollowsTheRelease(t *testing.T) {
	adopted, _ := repo{reviewPath: review}.adopt(adopt.Options{})
	upgraded, _ := adopted.each(replacing(reminding, "")).adopt(adopt.Options{})
	same(t, "adopted by an earlier release", adopted, upgraded)

	refused := adopted.each(replacing("remind: true", "remind: false"))
	again, _ := refused.adopt(adopt.Options{})
	same(t, "turned off", refused, again)

	older := adopted.each(replacing("claude-code-action@v1", "claude-code-action@v1.0.5"))
	again, _ = older.adopt(adopt.Options{})
	same(t, "pinned to an old release", older.each(replacing(reminding, "")), again)
}
