package cli

import (
	"os"
	"regexp"
	"testing"
)

// The skill is prose for a model, so nothing else notices when a flag that it names goes away.
func TestTheSkillNamesRealFlags(t *testing.T) {
	skill, err := os.ReadFile("../setup/scaffold/plugin/skills/scope-check/SKILL.md")
	if err != nil {
		t.Fatal(err)
	}
	flags := new(app).splitCommand().Flags()
	named := regexp.MustCompile(`--([a-z][a-z-]*)`).FindAllStringSubmatch(string(skill), -1)
	for _, flag := range named {
		if flags.Lookup(flag[1]) == nil {
			t.Errorf("split has no %s", flag[0])
		}
	}
	if len(named) == 0 {
		t.Error("the skill names no flags")
	}
}
