package doctor_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/doctor"
)

func TestTheWorkflowsOf3c0c46dPass(t *testing.T) {
	for _, name := range []string{"scopefit.yml", "scopefit-claude.yml"} {
		released, err := os.ReadFile("../../action/testdata/released/" + name)
		if err != nil {
			t.Fatal(err)
		}
		setup := doctor.Setup{Repo: fstest.MapFS{".github/workflows/" + name: {Data: released}}, Config: config.Default()}
		if found := doctor.Examine(setup).Findings; len(found) > 0 {
			t.Errorf("%s: %v", name, found)
		}
		if name == "scopefit-claude.yml" { // it has no input for the model
			setup.Config, setup.ConfigError = config.Parse(config.Path, []byte("rules: [{model: haiku}]"))
			report := doctor.Examine(setup)
			if len(report.Findings) != 1 || report.Findings[0].Check != "dispatch-input" || report.Count(doctor.Error) > 0 {
				t.Errorf("with a rule that chooses the model: %v", report.Findings)
			}
		}
	}
}
