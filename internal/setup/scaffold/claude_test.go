package scaffold_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/setup"
	"github.com/scopefit/scopefit/internal/setup/scaffold"
	"github.com/scopefit/scopefit/internal/text"
)

const settingsPath = ".claude/settings.json"

func addClaude(repo fstest.MapFS) (scaffold.Plan, error) {
	plan := scaffold.NewPlan()
	err := plan.AddClaude(repo)
	write(repo, plan)
	return plan, err
}

func TestPluginIsWhatInitWrites(t *testing.T) {
	var marketplace struct{ Plugins []struct{ Source string } }
	data, err := os.ReadFile("../../../.claude-plugin/marketplace.json")
	if err != nil || json.Unmarshal(data, &marketplace) != nil {
		t.Fatalf("reading the marketplace: %v", err)
	}
	repo := fstest.MapFS{}
	if _, err := addClaude(repo); err != nil {
		t.Fatal(err)
	}
	for written, inPlugin := range map[string]string{
		settingsPath:                          "hooks/hooks.json",
		".claude/skills/scope-check/SKILL.md": "skills/scope-check/SKILL.md",
	} {
		want, err := os.ReadFile("../../../" + marketplace.Plugins[0].Source + "/" + inPlugin)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), string(repo[written].Data)); diff != "" {
			t.Errorf("%s (-plugin +init):\n%s", written, diff)
		}
	}
}

// FuzzSettings checks that a merge only inserts, gives valid JSON with every
// event hooked, and changes nothing the second time.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{
		"", " {}", "null", `{"hooks":null}`, `{"hooks":{"PreToolUse":[]},"z":1.50,"a":"\u00e9<>"}`,
		`{"hooks":[],"hooks":{"PostToolBatch":null}}`, "\ufeff{\r\n\t\"model\": \"opus\"\r\n}\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, old string) {
		repo := fstest.MapFS{settingsPath: {Data: []byte(old)}}
		if _, err := addClaude(repo); err != nil {
			return
		}
		old, _ = text.Decode([]byte(old))
		merged, _ := text.Decode(repo[settingsPath].Data)
		if !json.Valid([]byte(merged)) || strings.Count(merged, " hook") < 3 {
			t.Fatalf("merged:\n%s", merged)
		}
		rest := merged
		for _, r := range strings.Join(strings.Fields(strings.ReplaceAll(old, "null", "")), "") {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("lost or moved %q in:\n%s", r, merged)
			}
		}
		if again, err := addClaude(repo); err != nil || again.Files[0].Change != setup.Keep {
			t.Errorf("the second run: %+v, %v", again.Files, err)
		}
	})
}

func TestSettingsKeepTheirLineEnds(t *testing.T) {
	repo := fstest.MapFS{settingsPath: {Data: []byte("{\r\n\t\"model\": \"opus\"\r\n}\r\n")}}
	if _, err := addClaude(repo); err != nil {
		t.Fatal(err)
	}
	got := string(repo[settingsPath].Data)
	if !strings.HasPrefix(got, "{\r\n\t\"model\": \"opus\",\r\n\t\"hooks\": {\r\n\t\t\"") || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
		t.Errorf("got %q", got)
	}
}

// On Windows without Git Bash, hooks run in Windows PowerShell, which has no && or || and no /dev/null.
func TestHooksNeedNoPOSIXShell(t *testing.T) {
	repo := fstest.MapFS{}
	if _, err := addClaude(repo); err != nil {
		t.Fatal(err)
	}
	got := regexp.MustCompile(`'[^']*'`).ReplaceAllString(string(repo[settingsPath].Data), "") // what is quoted, it does not parse
	if strings.ContainsAny(got, "&>") || strings.Contains(got, "||") || strings.Count(got, "scopefit hook") != 3 {
		t.Errorf("the settings are %s", got)
	}
}
