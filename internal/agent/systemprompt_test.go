package agent_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/agent"
)

func TestWithNote(t *testing.T) {
	const flag = agent.SystemPromptFlag
	for written, want := range map[string]string{ // nothing is wanted where the note has no place
		"":                                  flag + " 'A note.'",
		"--model opus # why":                "--model opus " + flag + " 'A note.' # why",
		flag + ` "It's mine." --model opus`: flag + ` "It's mine."' A note.' --model opus`,
		flag + " 'One\nTwo'\n":              flag + " 'One\nTwo'' A note.'\n",
		flag + "=mine":                      flag + "=mine' A note.'",
		flag + " old " + flag + " new":      flag + " old " + flag + " new' A note.'",
		"# " + flag + " off\n--verbose":     "# " + flag + " off\n--verbose " + flag + " 'A note.'",
		flag + ` mine\`:                     "",
		flag + " it's":                      "",
		flag + "-file rules.md":             "",
		strings.Repeat("x", 128<<10):        "",
	} {
		args, _ := agent.ParseArgs(written)
		got, err := args.WithNote("A note.")
		if want == "" && (err == nil || got != args) || want != "" && got.String() != want {
			t.Errorf("%.80q gives %.80q, %v; want %q", written, got, err, want)
		}
	}
}
