package transcript_test

import (
	"bytes"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/runs/transcript"
)

func TestAStatedPriceWinsOverClaudeCodesGuess(t *testing.T) {
	const marten = "record: {prices: {marten-large: {input: 0.5, output: 2}}}"
	used := object{"inputTokens": 800000, "outputTokens": 20000, "costUSD": 4.5}
	for name, c := range map[string]struct {
		settings string
		byModel  object
		total    float64
		want     string
	}{
		"a gateway's model":    {marten, object{"marten-large": used}, 4.5, "0.44"},
		"beside another model": {marten, object{"marten-large[1m]": used, "claude-opus-5": used}, 9, "4.94"},
		"a free model":         {"record: {prices: {local: {input: 0, output: 0}}}", object{"local": used}, 4.5, "0"},
		"a discount":           {"record: {prices: {claude-opus-5: {input: 1}}}", object{"us.anthropic.claude-opus-5": used}, 4.5, "1.3"},
		"only a list price":    {marten, object{"claude-haiku-4-5": used}, 4.5, "4.5"},
	} {
		cfg, err := config.Parse(config.Path, []byte(c.settings))
		if err != nil {
			t.Fatal(err)
		}
		file := stream(nil, object{"subtype": "success", "total_cost_usd": c.total, "modelUsage": c.byModel})
		if got := dollars(transcript.Judge(digest(t, bytes.NewReader(file), cfg), transcript.Attempt{}, cfg)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
