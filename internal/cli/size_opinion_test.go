package cli

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/test/modeltest"
)

func TestSizeAsksAModel(t *testing.T) {
	api := modeltest.New(t, modeltest.Reply{Text: "90\nIt needs work on three platforms."})
	const line = `{"title": "Add a tray icon"}` + "\n"
	for args, wants := range map[string][]string{
		"size -":                   {"Oversized", `asked for $0.0006, says: "It needs work on three platforms."`},
		"size - --explain":         {"because the model rates it 90 of 100"},
		"size --batch":             {`"oversize":true`, `"rating":90`, "2 questions to the model, 1,040 tokens, about $0.0012"},
		"size - --profile classic": {"Fits one run"},
	} {
		cmd := exec.CommandContext(t.Context(), "scopefit", strings.Fields(args)...)
		cmd.Dir = t.TempDir()
		cmd.Stdin = strings.NewReader("Add a tray icon")
		if strings.Contains(args, "batch") {
			cmd.Stdin = strings.NewReader(line + line + strings.Replace(line, "tray", "dock", 1))
		}
		for name, value := range api.Env() {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
		output, err := cmd.CombinedOutput()
		got := strings.Join(strings.Fields(string(output)), " ")
		for _, want := range wants {
			if err != nil || !strings.Contains(got, want) {
				t.Errorf("%s: %v; want %q in:\n%s", args, err, want, output)
			}
		}
	}
	if got := len(api.Heard()); got != 4 {
		t.Errorf("the model was asked %d times, want 4", got)
	}
}
