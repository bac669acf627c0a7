package workspace

import (
	"context"
	"regexp"

	"github.com/scopefit/scopefit/internal/event"
)

// Origin returns the owner and name in the address of the remote "origin", if
// git knows one and it is on another machine.
func Origin(ctx context.Context, dir string) (event.Repo, bool) {
	addresses, _ := askGit(ctx, dir, "config", "--null", "--get", "remote.origin.url")
	if len(addresses) == 0 {
		return event.Repo{}, false
	}
	const host = `(?:(?:https?|ssh|git)://[^/]+/|[^/:]{2,}:)` // a URL, or scp's user@host:
	m := regexp.MustCompile(`^` + host + `([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`).FindStringSubmatch(addresses[0])
	if m == nil {
		return event.Repo{}, false
	}
	return event.Repo{Owner: m[1], Name: m[2]}, true
}
