package doctor_test

import (
	"os"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/doctor"
)

func TestReleasedWorkflowsPassAndAreToldWhatTheyLack(t *testing.T) {
	const (
		actions  = "warning: add to these permissions: actions: read"
		restrict = "warning: add restrict_untrusted_prs: ${{ steps.prepare.outputs.restrict_untrusted_prs }}"
	)
	for name, want := range map[string][]string{
		"scopefit.yml":        {actions, restrict, restrict, actions},
		"scopefit-claude.yml": {`warning: add "model: {type: string}" under inputs`},
	} {
		released, err := os.ReadFile("../../action/testdata/released/" + name)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, f := range doctor.Examine(doctor.Setup{Repo: fstest.MapFS{".github/workflows/" + name: {Data: released}}, Config: config.Default()}).Findings {
			got = append(got, string(f.Severity)+": "+f.Remedy)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
