package action_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/test/testbin"
)

var update = flag.Bool("update", false, "rewrite the manual's tables of inputs and outputs")

func projectFiles(t *testing.T, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testbin.Root(t), pattern))
	var all strings.Builder
	for _, path := range paths {
		var content []byte
		if content, err = os.ReadFile(path); !strings.HasSuffix(path, "_test.go") {
			all.Write(content)
		}
	}
	if err != nil || all.Len() == 0 {
		t.Fatalf("reading %s: %v", pattern, err)
	}
	return all.String()
}

// A composite passes on nothing by itself, and a name that it lacks is silently empty.
func TestActionYMLAgreesWithTheCode(t *testing.T) {
	source := projectFiles(t, "action.yml")
	code := projectFiles(t, "internal/action/*.go")
	var metadata struct {
		Outputs map[string]struct{ Value string }
	}
	if err := yaml.Unmarshal([]byte(source), &metadata); err != nil {
		t.Fatal(err)
	}
	names := func(pattern, text string) []string {
		found := map[string]bool{}
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			found[match[1]] = true
		}
		return slices.Sorted(maps.Keys(found))
	}
	for _, name := range names(`GetInput\("(\w+)"\)`, code) {
		holds(t, source, "INPUT_"+strings.ToUpper(name)+": ${{ inputs."+name+" }}")
	}
	if set, declared := names(`\.output\("(\w+)"`, code), slices.Sorted(maps.Keys(metadata.Outputs)); !slices.Equal(set, declared) {
		t.Errorf("the code sets %q, and action.yml declares %q", set, declared)
	}
	for name, output := range metadata.Outputs {
		if !strings.HasPrefix(output.Value, "${{ steps.run.outputs."+name+" ") {
			t.Errorf("the output %s has the value %s", name, output.Value)
		}
	}
}

// TestReferenceAction keeps the manual's tables of inputs and outputs the same as action.yml.
func TestReferenceAction(t *testing.T) {
	var metadata struct {
		Inputs, Outputs map[string]struct{ Description, Default string }
	}
	if err := yaml.Unmarshal([]byte(projectFiles(t, "action.yml")), &metadata); err != nil {
		t.Fatal(err)
	}
	rows := func(entries map[string]struct{ Description, Default string }) string {
		var table strings.Builder
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			entry := entries[name]
			if entry.Description == "" {
				t.Errorf("%s has no description", name)
			}
			if entry.Default != "" {
				entry.Description += " The default is `" + entry.Default + "`."
			}
			fmt.Fprintf(&table, "| `%s` | %s |\n", name, entry.Description)
		}
		return table.String()
	}
	page := "\n## Inputs\n\n| Input | Meaning |\n|---|---|\n" + rows(metadata.Inputs) +
		"\n## Outputs\n\nOutputs are strings, so compare them with `== 'true'`.\n\n" +
		"| Output | Meaning |\n|---|---|\n" + rows(metadata.Outputs)
	testbin.Generated(t, "docs/reference/action.md", page, *update)
}

type conditionalStep struct{ ID, Uses, If string }

// On a cancel, the runner tests the condition of a composite's own step again, whatever that of the step that uses it.
func TestACancelDoesNotStopTheAction(t *testing.T) {
	var metadata struct {
		Runs struct{ Steps []conditionalStep }
	}
	if err := yaml.Unmarshal([]byte(projectFiles(t, "action.yml")), &metadata); err != nil {
		t.Fatal(err)
	}
	for _, step := range metadata.Runs.Steps {
		if step.ID != "" && !strings.HasPrefix(step.If, "always()") {
			t.Errorf("a cancel stops the step %s", step.ID)
		}
	}
}

// GitHub attests a private repository's builds only for Enterprise Cloud.
func TestAPrivateCopyIsReleasedWithoutAttestations(t *testing.T) {
	var release struct {
		Jobs map[string]struct{ Steps []conditionalStep }
	}
	if err := yaml.Unmarshal([]byte(projectFiles(t, ".github/workflows/release.yml")), &release); err != nil {
		t.Fatal(err)
	}
	for _, job := range release.Jobs {
		for _, step := range job.Steps {
			if strings.HasPrefix(step.Uses, "actions/attest") {
				holds(t, step.If, "!github.event.repository.private")
			}
		}
	}
}
