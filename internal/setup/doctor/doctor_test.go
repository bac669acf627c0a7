package doctor_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/doctor"
)

var update = flag.Bool("update", false, "rewrite the expected findings")

// TestExamine examines each archive in testdata. Its files are the content of
// .github, and its opening comment is the findings.
func TestExamine(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			repo := fstest.MapFS{}
			for _, file := range archive.Files {
				repo[".github/"+file.Name] = &fstest.MapFile{Data: file.Data}
			}
			setup := doctor.Setup{Repo: repo, Config: config.Default()}
			if file := repo[config.Path]; file != nil {
				setup.Config, setup.ConfigError = config.Parse(config.Path, file.Data)
			}
			var got strings.Builder
			for _, f := range doctor.Examine(setup).Findings {
				fmt.Fprintf(&got, "%s:%d: %s: %s [%s]\n    %s\n", filepath.Base(f.File), f.Line, f.Severity, f.Cause, f.Check, f.Remedy)
			}
			if *update {
				archive.Comment = []byte(got.String())
				if err := os.WriteFile(name, txtar.Format(archive), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(string(archive.Comment), got.String()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
