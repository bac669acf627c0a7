package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/server/dashboard"
)

func (s *Server) adminRoutes(webhooks *receiver) http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", s.metrics.handler(s.store, s.log))
	routes.Handle("GET /", dashboard.New(history{s.store, &webhooks.ruledOut}, s.log))
	return s.options.guard(routes)
}

// guard checks the Host header, which stops a web page from reading the admin address by pointing
// its own name at it, and then the token.
func (o Options) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !o.allowsHost(hostOf(r.Host)):
			http.Error(w, "this host name is not allowed: add it to SCOPEFIT_ADMIN_HOSTS", http.StatusForbidden)
		case o.AdminToken != "" && !carriesToken(r, o.AdminToken):
			w.Header().Set("WWW-Authenticate", `Basic realm="scopefit", charset="UTF-8"`)
			http.Error(w, "give SCOPEFIT_ADMIN_TOKEN as a bearer token, or as the password with any user name", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (o Options) allowsHost(host string) bool {
	if _, err := netip.ParseAddr(host); err == nil && o.AdminToken != "" {
		return true // A scraper reaches a container by its address, and nobody can repoint an address.
	}
	named := func(name string) bool { return host != "" && hostOf(name) == host }
	return isLoopback(host) || named(o.AdminAddr) || slices.ContainsFunc(o.AdminHosts, named)
}

func carriesToken(r *http.Request, token string) bool {
	_, given, _ := r.BasicAuth()
	if scheme, bearer, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		given = bearer
	}
	// Comparing digests hides the token's length too.
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// hostOf returns a host in one spelling, without any port.
func hostOf(addr string) string {
	host, _, err := net.SplitHostPort(addr)
	if err != nil {
		host = strings.Trim(addr, "[]")
	}
	return strings.ToLower(strings.TrimSuffix(strings.TrimSpace(host), "."))
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}
