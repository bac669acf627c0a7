package config

import (
	"slices"
	"testing"
)

func TestCurlyQuotesAreQuotes(t *testing.T) {
	for _, phrase := range []string{"“@bot”", "‘@bot’", "„@bot“", `“@bot"`, "« @bot »"} {
		if cfg, err := Parse("f", []byte("trigger:\n  phrase: "+phrase)); err != nil || cfg.Trigger.Phrase != "@bot" {
			t.Errorf("%s is read as %q: %v", phrase, cfg.Trigger.Phrase, err)
		}
	}
}

func TestCommasMakeAList(t *testing.T) {
	for value, want := range map[string][]string{
		"epic, big one": {"epic", "big one"}, `"a,b,"`: {"a", "b"}, "“a”，“b”": {"a", "b"}, "a{b,c}, d": {"a{b,c}", "d"}, `["a, b"]`: {"a, b"},
	} {
		if cfg, err := Parse("f", []byte("oversize:\n  exempt_labels: "+value)); err != nil || !slices.Equal(cfg.Oversize.ExemptLabels, want) {
			t.Errorf("%s is read as %q: %v", value, cfg.Oversize.ExemptLabels, err)
		}
	}
}

func TestAConfigCopiedFromAPage(t *testing.T) {
	if cfg, err := Parse("f", []byte("```yaml\nturns:\n\u00a0\u00a0max:\u00a060\n```\n")); err != nil || cfg.Turns.Max != 60 {
		t.Errorf("turns.max is %d: %v", cfg.Turns.Max, err)
	}
}
