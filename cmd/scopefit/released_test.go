package main

import (
	"encoding/json"
	"io/fs"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/test/testbin"
)

// TestReleasedNamesStillExist holds today's interface to the names in testdata/released.txt.
func TestReleasedNamesStillExist(t *testing.T) {
	list, err := os.ReadFile("testdata/released.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(list)) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		source, released, _ := strings.Cut(line, ": ")
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			have := namesIn(t, strings.Fields(source))
			for name := range strings.FieldsSeq(released) {
				if !have[name] {
					t.Errorf("%s is gone", name)
				}
			}
		})
	}
}

// The release wrote testdata/ledger-v1.jsonl: five runs by record, and four by the Action, two of them extended.
func TestTheReleasedLedgerOpensAndTeaches(t *testing.T) {
	const ledger = "/cmd/scopefit/testdata/ledger-v1.jsonl"
	decode := func(into any, args ...string) {
		if err := json.Unmarshal(printed(t, append(args, "--json")), into); err != nil {
			t.Fatal(err)
		}
	}
	var usage struct {
		Total struct {
			Runs, Turns int
			CostUSD     float64 `json:"cost_usd"`
		}
	}
	decode(&usage, "usage", "--ledger", ledger)
	if total := usage.Total; total.Runs != 9 || total.Turns != 90 || math.Abs(total.CostUSD-0.864) > 1e-9 {
		t.Errorf("total = %+v, want 9 runs, 90 turns and $0.864", total)
	}

	var fresh, taught struct {
		MaxTurns int `json:"max_turns"`
	}
	decode(&fresh, "size", "--title", "Fix the crash on save")
	decode(&taught, "size", "--title", "Fix the crash on save", "--ledger", ledger)
	if taught.MaxTurns >= fresh.MaxTurns {
		t.Errorf("the ledger's short runs took the cap from %d to %d", fresh.MaxTurns, taught.MaxTurns)
	}
}

// namesIn gives the flags of a command, the fields that it prints, or the keys of a file.
func namesIn(t *testing.T, source []string) map[string]bool {
	names := map[string]bool{}
	var document any
	var err error
	switch kind, args := source[0], source[1:]; kind {
	case "flags":
		// The shell's completion lists what a command takes, whatever its help says.
		for line := range strings.Lines(string(printed(t, append(append([]string{"__complete"}, args...), "-")))) {
			name, _, _ := strings.Cut(line, "\t")
			names[name] = true
		}
	case "json":
		err = json.Unmarshal(printed(t, append(args, "--json")), &document)
	case "keys":
		var content []byte
		if content, err = fs.ReadFile(os.DirFS(testbin.Root(t)), args[0]); err == nil {
			err = yaml.Unmarshal(content, &document)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	addPaths(names, "", document)
	return names
}

// addPaths adds each key as a dotted path, looking through lists and a schema's "properties".
func addPaths(names map[string]bool, prefix string, value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			addPaths(names, prefix, item)
		}
	case map[string]any:
		for key, item := range value {
			if key == "properties" {
				addPaths(names, prefix, item)
				continue
			}
			names[prefix+key] = true
			addPaths(names, prefix+key+".", item)
		}
	}
}

// printed runs scopefit in an empty repository. An argument that starts with / is a file of the project.
func printed(t *testing.T, args []string) []byte {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".git"), 0o777); err != nil {
		t.Fatal(err)
	}
	for i, arg := range args {
		if strings.HasPrefix(arg, "/") {
			args[i] = filepath.Join(testbin.Root(t), arg)
		}
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), testbin.Scopefit(t), args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "SCOPEFIT_GITHUB_API_URL=http://127.0.0.1:1"}
	out, err := cmd.Output()
	if len(out) == 0 { // A finding is exit status 1, with a result.
		t.Fatalf("%v\n%s", err, &stderr)
	}
	return out
}
