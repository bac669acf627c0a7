package config_test

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
)

func TestWhatPeopleNaturallyWriteIsAccepted(t *testing.T) {
	for _, content := range []string{
		"limits: {daily_budget_usd: 5}",
		"limits: {monthly_budget_usd: 50}",
		"rules: [{when: {paths: [docs/]}, skip: true}]",
		"rules:\n  - skip: true\n    when:\n      author: dependabot[bot]",
	} {
		if _, err := config.Parse("f.yml", []byte(content)); err != nil {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestAnUnquotedBotIsNamedOnItsLine(t *testing.T) {
	for content, want := range map[string]string{
		"limits:\n  max_budget_usd: 5\nrules:\n  - when: {workflow: review.yml, author: dependabot[bot]}\n    skip: true\n": "f.yml:4:",
		"rules: [{when: {author: dependabot[bot]}, skip: true}]":                                                            "f.yml:1:",
		"rules:\n  - when:\n      label: a[bot]\n      author: [\n        'renovate[bot]',\n        dependabot[bot]]\n":     "f.yml:6:",
	} {
		_, err := config.Parse("f.yml", []byte(content))
		if err == nil || !strings.HasPrefix(err.Error(), want) || !strings.Contains(err.Error(), `quote the name, as in "dependabot[bot]"`) {
			t.Errorf("%s: got %v, want %s and advice to quote", content, err, want)
		}
	}
}
