package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func loadAmong(own string, others map[string]string) (Config, error) {
	return Load(Path, []byte(own), Parents{Owner: "acme", Read: func(p Parent) ([]byte, error) {
		if file, found := others[p.String()]; found {
			return []byte(file), nil
		}
		return nil, Unreadable("no such file")
	}})
}

func TestAConfigIsReadOverItsParents(t *testing.T) {
	cfg, err := loadAmong("_extends: .github\nlimits: {daily_budget_usd: 40}\nmodels: haiku\nrules:\n  - model: haiku\n", map[string]string{
		"acme/.github/.github/scopefit.yml": "extends: corp/policy:agents/base.yaml\nmodels: [sonnet, opus]\nrules: [{effort: low}]",
		"corp/policy/agents/base.yaml":      "limits: {max_budget_usd: 5}\n\nrules:\n  - max_turns: 9",
	})
	if err != nil {
		t.Fatal(err)
	}
	var places []string
	for _, rule := range cfg.Rules {
		places = append(places, rule.At.String())
	}
	got := fmt.Sprint(cfg.Limits.MaxBudgetUSD, cfg.Limits.DailyBudgetUSD, cfg.Models, places)
	if want := "5 40 [haiku] [corp/policy/agents/base.yaml:4 acme/.github/.github/scopefit.yml:3 .github/scopefit.yml:5]"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestABadParentIsNamed(t *testing.T) {
	others := map[string]string{
		"acme/a/" + Path: "extends: b", "acme/b/" + Path: "\nextends: A", "acme/A/" + Path: "extends: b",
		"acme/typo/" + Path: "\n\nmodles: [haiku]",
	}
	for i := range 9 {
		others[fmt.Sprintf("acme/r%d/%s", i, Path)] = fmt.Sprintf("extends: r%d", i+1)
	}
	for own, want := range map[string]string{
		"extends: acme/none":            `.github/scopefit.yml:1: extends: "acme/none": no such file`,
		"extends: a":                    `acme/b/.github/scopefit.yml:2: extends: "A": it extends itself`,
		"extends: r0":                   "at most 4 parents",
		"extends: typo":                 `acme/typo/.github/scopefit.yml:3: unknown key "modles"; did you mean "models"?`,
		"extends: https://x.example/a":  "write OWNER/REPO",
		"extends: acme/a:.env":          "of a .yml file",
		"extends: acme/a:../../b/c.yml": "of a .yml file",
	} {
		_, err := loadAmong(own, others)
		if _, mistaken := errors.AsType[Problems](err); !mistaken || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", own, err, want)
		}
	}
}

func TestAnOutageIsNoMistakeOfTheConfig(t *testing.T) {
	down := errors.New("502")
	if _, err := Load(Path, []byte("extends: acme/a"), Parents{Read: func(Parent) ([]byte, error) { return nil, down }}); !errors.Is(err, down) {
		t.Errorf("got %v", err)
	}
}
