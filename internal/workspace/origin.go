package workspace

import (
	"context"
	"net"
	"net/url"
	"os/exec"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

// Origin returns the repository in the address of the remote "origin", if
// git knows one and it is on another machine.
func Origin(ctx context.Context, dir string) (event.Repo, bool) {
	m := cloneAddress().FindStringSubmatch(OriginAddress(ctx, dir))
	if m == nil {
		return event.Repo{}, false
	}
	return event.Repo{Owner: m[1], Name: m[2]}, true
}

// cloneAddress matches a URL, or scp's user@host:path.
var cloneAddress = text.Pattern(`^(?:(?:https?|ssh|git)://[^/]+/|[^/:]{2,}:)([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`)

// OriginAddress returns the address of the remote "origin", or "". It may hold a password.
func OriginAddress(ctx context.Context, dir string) string {
	addresses, _ := askGit(ctx, dir, "config", "--null", "--get", "remote.origin.url")
	if len(addresses) == 0 {
		return ""
	}
	return addresses[0]
}

var scpAddress = text.Pattern(`^((?:[^/:@]+@)?[^/:@]{2,}):[^/]`)

// SiteOf returns the web site of a clone or web address, such as https://github.com. It is "" if the address has no host.
func SiteOf(ctx context.Context, address string) string {
	if m := scpAddress().FindStringSubmatch(address); m != nil {
		address = "ssh://" + m[1]
	}
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	host := strings.ToLower(u.Hostname())
	switch web := u.Scheme == "http" || u.Scheme == "https"; {
	case u.Scheme == "http" && (host == "localhost" || net.ParseIP(host).IsLoopback()):
		return "http://" + u.Host // anywhere else, a token would travel in the clear
	case !web:
		host = sshHost(ctx, host)
	case u.Port() != "" && u.Port() != "443" && u.Scheme == "https":
		host = strings.ToLower(u.Host)
	}
	if strings.HasSuffix(host, ".github.com") || strings.HasPrefix(host, "github.com-") && strings.Count(host, ".") == 1 {
		host = "github.com" // www, ssh, or the usual alias for a second account
	}
	return "https://" + host
}

// sshHost looks an alias up in ssh's configuration. It makes no connection.
func sshHost(ctx context.Context, alias string) string {
	if alias == "github.com" {
		return alias
	}
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	settings, _ := exec.CommandContext(ctx, "ssh", "-G", "--", alias).Output() // nothing, if there is no ssh
	for line := range strings.Lines(string(settings)) {
		if host, found := strings.CutPrefix(line, "hostname "); found {
			return strings.ToLower(strings.TrimSpace(host))
		}
	}
	return alias
}
