package config

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestAFileThatSetsNothingGivesTheDefaults(t *testing.T) {
	for _, file := range []string{"", "# nothing yet\n", "---\n", "turns:\n", "\ufeff\r\n", "{}\n---\n"} {
		got, err := Parse("f.yml", []byte(file))
		if diff := cmp.Diff(Default(), got); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", file, err, diff)
		}
	}
}

func TestValuesAsPeopleWriteThem(t *testing.T) {
	got, err := Parse("f.yml", []byte(`
profile: Classic
dry_run: yes
turns: {max: "1_000"}
oversize:
  label: off
  exempt_labels: epic
limits: {max_request_age: 90m}
`))
	want := Default()
	want.Profile, want.DryRun, want.Turns.Max, want.Limits.MaxRequestAge = Classic, true, 1000, 90*time.Minute
	want.Turns.Stated = []string{"turns.max"}
	want.Oversize.Label, want.Oversize.ExemptLabels = "off", []string{"epic"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" || got.Oversize.Labels() {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestMistakesNameTheLineAndTheRemedy(t *testing.T) {
	for file, want := range map[string]string{
		"profile: classic\ntrigers: {}":      `f.yml:2: unknown key "trigers"; did you mean "trigger"?`,
		"turns:\n  Max: 9":                   `f.yml:2: unknown key "turns.Max"; did you mean "turns.max"?`,
		"oversize:\n\n  action: holt":        `f.yml:3: oversize.action: "holt" is not dispatch, hold or split; did you mean "hold"?`,
		"turns: {max: many}":                 `f.yml:1: turns.max: "many" is not a whole number`,
		"turns: {coverage: 90}":              `f.yml:1: turns.coverage: "90" is too high; the most is 0.99`,
		"turns: {coverage: .nan}":            `f.yml:1: turns.coverage: ".nan" is not a number`,
		"turns: 50":                          `f.yml:1: turns: give keys here`,
		"profile: [classic]":                 `f.yml:1: profile: give a single value`,
		"dry_run: true\ndry_run: false":      `f.yml:2: "dry_run" is already set on line 1`,
		"trigger:\n  phrase: @claude":        `f.yml:2: not valid YAML`,
		"trigger:\n  label: a\n  phrase: ''": `f.yml:3: trigger.phrase: give one line`,
		"dry_run: no\nworkflow: ../x.yml":    `f.yml:2: workflow: give a file name with no folder`,
		"limits: {max_request_age: 6}":       `f.yml:1: limits.max_request_age: "6" is not a duration`,
		"dry_run: no\n---\nprofile: classic": `f.yml:2: a second YAML document`,
		"oversize: {exempt_labels: &a [*a]}": `f.yml:1: oversize.exempt_labels: give a single value`,
		"# " + strings.Repeat("x", MaxBytes): `f.yml:1: it is over the limit of 256 KB`,
	} {
		if _, err := Parse("f.yml", []byte(file)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q:\n got %v\nwant %s", file, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("turns: &t {min: 1, max: 9}\noversize: {exempt_labels: [a, b]}\nspec: *t\n")
	f.Add("ledger: off\nlimits:\n  max_request_age: 1h\n")
	f.Fuzz(func(t *testing.T, file string) {
		cfg, err := Parse("f.yml", []byte(file))
		if problems, ok := errors.AsType[Problems](err); err != nil && (!ok || len(problems) == 0) {
			t.Errorf("the error %#v names no problem", err)
		}
		if err == nil && (cfg.Turns.Min < 1 || cfg.Turns.Max < cfg.Turns.Min) {
			t.Errorf("accepted turns %+v", cfg.Turns)
		}
	})
}

func TestARetiredKeyIsIgnoredWithAWarning(t *testing.T) {
	got, err := Parse("f.yml", []byte("spec:\n  stack: go\n  calibrated: {scale: 6, comma_power: 1}\n"))
	if err != nil || !strings.HasPrefix(got.Warnings.Error(), "f.yml:3: spec.calibrated is no longer used") {
		t.Fatalf("error %v, warnings %v", err, got.Warnings)
	}
	want := Default()
	want.Spec.Stack = "go"
	want.Warnings = got.Warnings
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
