package text

import (
	"regexp"
	"slices"
	"strings"
)

// A secretKind is a well-known form of credential.
type secretKind struct {
	sign    string // in every match; text without it is spared the slower pattern
	pattern func() *regexp.Regexp
}

func secret(sign, pattern string) secretKind {
	return secretKind{sign, Pattern(pattern)}
}

var secretKinds = []secretKind{
	secret("gh", `gh[pousr]_[\w-]{20,}(?:\.[\w-]{10,})*`), // GitHub; an installation token may hold a JWT
	secret("github_pat_", `github_pat_\w{11,}`),
	secret("glpat-", `glpat-[\w-]{20,}`),                               // GitLab
	secret("sk-", `\bsk-(?:(?:ant|proj)-[\w-]{16,}|[A-Za-z0-9]{32,})`), // Anthropic and OpenAI
	secret("k_live_", `\b[sr]k_live_\w{16,}`),                          // Stripe
	secret("xox", `\bxox[abprs]-[\w-]{10,}`),                           // Slack
	secret("AKIA", `\bAKIA[0-9A-Z]{16}`),                               // AWS
	secret("ASIA", `\bASIA[0-9A-Z]{16}`),
	secret("AIza", `\bAIza[\w-]{35}`), // Google
	secret("npm_", `\bnpm_[A-Za-z0-9]{36}`),
	secret("PRIVATE KEY", `PRIVATE KEY(?: BLOCK)?-----(?:\s*[A-Za-z0-9+/=]{16,})*`),
}

// HasSecret reports whether s holds a private key or a well-known kind of token.
func HasSecret(s string) bool {
	return slices.ContainsFunc(secretKinds, func(kind secretKind) bool {
		return strings.Contains(s, kind.sign) && kind.pattern().MatchString(s)
	})
}

// MaskSecrets puts mask in place of all that [HasSecret] finds.
func MaskSecrets(s, mask string) string {
	for _, kind := range secretKinds {
		if strings.Contains(s, kind.sign) {
			s = kind.pattern().ReplaceAllLiteralString(s, mask)
		}
	}
	return s
}
