package pack

import (
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/scopefit/scopefit/internal/text"
)

// isSecretPath reports whether a file is of a kind that usually holds credentials.
func isSecretPath(name string) bool {
	name = strings.ToLower(name)
	dir, base := path.Split(name)
	for element := range strings.SplitSeq(dir, "/") {
		switch element {
		case ".ssh", ".aws", ".gnupg", ".kube", ".docker", "secrets", ".secrets":
			return true
		}
	}
	switch path.Ext(base) {
	case ".env", ".envrc", ".pem", ".key", ".p8", ".p12", ".pfx", ".ppk", ".jks", ".keystore", ".kdbx", ".gpg", ".ovpn", ".tfvars", ".tfstate",
		".npmrc", ".pypirc", ".netrc", ".pgpass", ".htpasswd", ".git-credentials", ".secret", ".secrets":
		return true
	}
	switch stem, _, _ := strings.Cut(strings.TrimPrefix(base, "."), "."); stem {
	case "secret", "secrets", "credentials", "passwords", "kubeconfig", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519":
		return true
	}
	return strings.HasPrefix(base, ".env")
}

// holdsSecret reports whether a file holds a private key, a well-known kind of token, or a
// password-like literal given to a name that says what it is.
func holdsSecret(content string) bool {
	if text.HasSecret(content) {
		return true
	}
	for _, match := range assignedSecret().FindAllStringSubmatch(content, -1) {
		// Names of variables and placeholders have no digits, and numbers no letters.
		if value := match[1] + match[2] + match[3]; strings.ContainsAny(value, "0123456789") && strings.ToLower(value) != strings.ToUpper(value) {
			return true
		}
	}
	return false
}

var assignedSecret = sync.OnceValue(func() *regexp.Regexp {
	const name = `(?:password|passwd|secret|token|(?:api|access|secret|private)[_-]?key)`
	return regexp.MustCompile(`(?im)` + name + `["']?\s*(?::=|=>|[:=])\s*["']([^\s"'${}<>]{8,})["']` +
		`|` + name + `=([\w+/=-]{8,})$` +
		`|://[\w.-]+:([^\s/@${}<>]{6,})@`)
})
