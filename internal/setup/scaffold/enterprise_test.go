package scaffold_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/setup/doctor"
	"github.com/scopefit/scopefit/internal/setup/scaffold"
)

func TestEnterpriseServerGetsTheSameWorkflowsWithNoQueueOrAnchor(t *testing.T) {
	refused := regexp.MustCompile(`(?m)queue:|(:|-) [&*]\w+$`)
	meaning := func(source []byte) (workflow map[string]any) {
		if err := yaml.Unmarshal([]byte(strings.ReplaceAll(string(source), "queue: max", "")), &workflow); err != nil {
			t.Fatal(err)
		}
		return workflow
	}
	for _, dispatched := range []bool{false, true} {
		usual, enterprise := repoWith(t, "testdata/oauth.yml"), repoWith(t, "testdata/oauth.yml")
		initialise(t, usual, dispatched)
		plan := scaffold.NewPlan()
		options := scaffold.Options{Action: "acme/sizer@v1", Dispatched: dispatched, EnterpriseServer: true, Config: config.Default()}
		if err := plan.AddGitHub(enterprise, options); err != nil {
			t.Fatal(err)
		}
		write(enterprise, plan)
		delete(enterprise, oldWorkflow)
		for path, file := range enterprise {
			if found := refused.Find(file.Data); found != nil {
				t.Errorf("%s has %s", path, found)
			}
			if diff := cmp.Diff(meaning(usual[path].Data), meaning(file.Data)); diff != "" {
				t.Errorf("%s (-usual +enterprise):\n%s", path, diff)
			}
		}
		for _, finding := range doctor.Examine(doctor.Setup{Repo: enterprise, Config: config.Default()}).Findings {
			t.Errorf("%+v", finding)
		}
	}
}
