package text

import (
	"strings"
	"testing"
)

func TestSecretsAreFoundAndMaskedWhole(t *testing.T) {
	random := func(n int) string { return strings.Repeat("A1", n)[:n] }
	for _, secret := range []string{
		"ghp_" + random(36), "ghs_1_" + random(20) + "." + random(30), "github_pat_" + random(60), "glpat-" + random(26),
		"sk-ant-api03-" + random(90), "sk-" + random(48), "rk_live_" + random(24), "xoxb-" + random(40),
		"AKIA" + random(16), "ASIA" + random(16), "AIza" + random(35), "npm_" + random(36),
		"PRIVATE KEY-----\n" + random(64) + "\n" + random(20),
	} {
		line := "use " + secret + ". Then"
		if got := MaskSecrets(line, "***"); got != "use ***. Then" || !HasSecret(line) {
			t.Errorf("%q: found is %t, masked is %q", secret, HasSecret(line), got)
		}
	}
	for _, words := range []string{"task-" + random(32), "network_live_connection_count", "a ghp_ token", "npm_config_registry"} {
		if HasSecret(words) || MaskSecrets(words, "***") != words {
			t.Errorf("%q is taken for a secret", words)
		}
	}
}
