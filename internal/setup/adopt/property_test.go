package adopt_test

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/setup/adopt"
	"github.com/scopefit/scopefit/internal/test/property"
)

// A writer draws one workflow, in any of the ways that people write YAML.
type writer struct {
	t      *rapid.T
	indent int
	agents int
}

func (w *writer) pick(choices ...string) string {
	return rapid.SampledFrom(choices).Draw(w.t, "choice")
}

func (w *writer) maybe() bool { return rapid.Bool().Draw(w.t, "maybe") }

func (w *writer) scalar(text string, column int, flow bool) string {
	pad := "\n" + strings.Repeat(" ", column+w.indent)
	styles := []string{strconv.Quote(text)}
	if !strings.Contains(text, "\n") {
		styles = append(styles, "'"+strings.ReplaceAll(text, "'", "''")+"'")
	}
	if !flow && text != "" {
		styles = append(styles, w.pick("|", "|-", ">", ">-", "|+", "| # why")+pad+strings.ReplaceAll(text, "\n", pad))
	}
	if !flow && regexp.MustCompile(`^[\w$-][^\n#:]*\S$`).MatchString(text) {
		styles = append(styles, text, text+" # why", pad+text)
	}
	return w.pick(styles...)
}

func (w *writer) mapping(entries []string, column int, flow bool) string {
	entries = rapid.Permutation(entries).Draw(w.t, "order")
	if flow {
		return "{" + w.pick("", " ") + strings.Join(entries, ", ") + w.pick("", " ", ", ") + "}"
	}
	pad := "\n" + strings.Repeat(" ", column)
	return strings.Join(entries, w.pick("", "", "\n", pad+"# note")+pad)
}

func (w *writer) args() string {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{
		"--max-turns 5", "--model ${{ inputs.model }}", `--allowedTools "Bash(git diff:*),Read"`, `--mcp-config '{"a": {"b": "${HOME}"}}'`,
		"${{ vars.A && '--x }} y' || '' }}", "# comment", `--append-system-prompt "it's \ naïve {0}"`,
	}), 0, 4).Draw(w.t, "words")
	return strings.Join(words, w.pick(" ", "\n"))
}

func (w *writer) condition(column int, flow bool) string {
	return "if: " + w.scalar(w.pick("a == 'b' || c", "${{ !cancelled() }}", "always() &&\nd", "(x)", "(x) && f(')')"), column, flow)
}

func (w *writer) step(column int, flow bool) string {
	if flow = flow || w.pick("block", "block", "flow") == "flow"; w.maybe() {
		entries := []string{"run: " + w.scalar("make\n# all", column, flow)}
		if w.maybe() {
			entries = append(entries, w.condition(column, flow))
		}
		return w.mapping(entries, column, flow)
	}
	w.agents++
	entries := []string{"uses: anthropics/claude-code-action@v1"}
	if w.maybe() {
		entries = append(entries, fmt.Sprint("id: agent", w.agents))
	}
	if w.maybe() {
		entries = append(entries, w.condition(column, flow))
	}
	if inner, innerFlow := column+w.indent, flow || w.maybe(); w.pick("with", "with", "none") == "with" {
		inputs := []string{"prompt: " + w.scalar("Do: this\n\n  and that", inner, innerFlow)}
		if w.maybe() {
			inputs = append(inputs, "claude_args: "+w.scalar(w.args(), inner, innerFlow))
		}
		gap := "\n" + strings.Repeat(" ", inner)
		if innerFlow {
			gap = " "
		}
		entries = append(entries, "with:"+gap+w.mapping(inputs, inner, innerFlow))
	}
	return w.mapping(entries, column, flow)
}

func (w *writer) workflow() string {
	flow, dash := w.pick("block", "block", "flow") == "flow", strings.Repeat(" ", 4+w.indent*rapid.IntRange(0, 1).Draw(w.t, "depth"))
	bullet := dash + w.pick("- ", "-   ")
	var steps []string
	for range rapid.IntRange(1, 3).Draw(w.t, "steps") {
		steps = append(steps, w.step(len(bullet), flow))
	}
	list := "\n" + bullet + strings.Join(steps, w.pick("\n", "\n\n", "\n\n"+dash+"# next\n")+bullet)
	if flow {
		list = " [" + strings.Join(steps, w.pick(", ", ",\n      ")) + "]"
	}
	text := "on: push\njobs:\n  job:\n    steps:" + list + w.pick("", "\n", "\n\n", "\n    runs-on: here\n")
	return strings.ReplaceAll(text, "\n", w.pick("\n", "\r\n"))
}

type step struct {
	ID, If, Uses, Run string
	With              map[string]string
}

func stepsOf(t *rapid.T, text string) []step {
	var w struct {
		Jobs map[string]struct{ Steps []step }
	}
	if err := yaml.Unmarshal([]byte(text+"\n"), &w); err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return w.Jobs["job"].Steps
}

var wired = regexp.MustCompile(`^\$\{\{ steps\.[\w-]+\.outputs\.claude_args \}\}$`)

func TestAnyLayoutIsAdoptedAndMeansTheSame(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		w := writer{t: t, indent: rapid.SampledFrom([]int{2, 4}).Draw(t, "indent")}
		text := w.workflow()
		adopted, plan := keepsPromises(t, repo{reviewPath: text})
		if len(plan.NotAdopted) > 0 {
			t.Fatalf("%s\n%s", report(plan), text)
		}
		before, after := stepsOf(t, text), stepsOf(t, adopted[reviewPath])
		if len(after) != len(before)+2*w.agents {
			t.Fatalf("%d steps became %d", len(before), len(after))
		}
		for i, old := range before {
			if old.Uses != "" {
				capStep, agent := after[i], &after[i+1]
				args := strings.TrimRight(old.With["claude_args"], "\n")
				if got := agent.With["claude_args"]; !wired.MatchString(got) || strings.TrimRight(capStep.With["claude_args"], "\n") != args {
					t.Fatalf("%q became %q in cap, and %q in the agent", args, capStep.With["claude_args"], got)
				}
				if condition := strings.Trim(old.If, "${} \n"); strings.Trim(capStep.If, "${} \n") != condition ||
					!strings.Contains(agent.If, condition) && !strings.Contains(agent.If, "should_run == 'true'") {
					t.Fatalf("%q became %q and %q", old.If, capStep.If, agent.If)
				}
				after = slices.Concat(after[:i], after[i+1:i+2], after[i+3:])
			}
			rest := func(s step) string { return strings.TrimRight(s.Uses+s.Run+s.With["prompt"], "\n") }
			if diff := cmp.Diff(rest(old), rest(after[i])); diff != "" || old.ID != "" && old.ID != after[i].ID {
				t.Fatalf("step %d changed: %s\n%s", i, diff, adopted[reviewPath])
			}
		}
	})
}

func FuzzAdopt(f *testing.F) {
	for _, archive := range shapes(f) {
		for _, file := range archive.Files {
			f.Add(string(file.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		original := repo{reviewPath: text}
		original.remove() // must not panic
		adopted, plan := original.adopt(adopt.Options{})
		if len(plan.FilesWith(adopt.Adopted)) == 0 || strings.Contains(strings.ToLower(text), "cap") {
			return
		}
		again, _ := adopted.adopt(adopt.Options{})
		same(t, "a second run", adopted, again)
		removed, _ := adopted.remove()
		same(t, "removed", original, removed)
	})
}
