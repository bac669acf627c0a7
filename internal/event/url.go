package event

import (
	"net/url"
	"strconv"
	"strings"
)

// ParseIssueURL reads the address of an issue or a pull request, with or without its "https://".
func ParseIssueURL(address string) (host string, ref Ref, ok bool) {
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return "", Ref{}, false
	}
	parts := strings.Split(strings.Trim(u.EscapedPath(), "/"), "/")
	if len(parts) < 4 || parts[2] != "issues" && parts[2] != "pull" {
		return "", Ref{}, false
	}
	ref.Repo = Repo{Owner: parts[0], Name: parts[1]}
	ref.Number, err = strconv.Atoi(parts[3])
	return strings.TrimPrefix(strings.ToLower(u.Host), "www."), ref, err == nil && ref.Number > 0
}
