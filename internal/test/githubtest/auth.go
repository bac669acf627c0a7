package githubtest

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"

	"github.com/scopefit/scopefit/internal/github"
)

// The one App that the fake knows. It is installed on every repository.
const (
	AppID    = 4242
	AppSlug  = "scopefit"
	AppLogin = AppSlug + "[bot]"
)

const (
	tokenLife  = time.Hour
	maxJWTLife = 10 * time.Minute
)

var appRSAKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// PrivateKey is the App's key in PEM form. It is made anew by each process.
func PrivateKey() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(appRSAKey())})
}

// A credential is who is calling. The zero value is anonymous.
type credential struct {
	login        string
	isAppKey     bool              // a JWT, good for the App's own endpoints only
	permissions  map[string]string // of a bot; a person's come from their role
	installation *installation
	expires      time.Time
}

// UserToken issues a personal token, which may do what [Repo.Grant] has given its owner.
func (s *Server) UserToken(login string) string {
	defer s.lock()()
	return s.issueToken("ghp", credential{login: login})
}

// ActionsToken issues a workflow's token with permissions such as "issues:write" and "contents:read",
// spelled as in a workflow or as in the API. "write-all" and "read-all", a fork's, stand for all of them.
func (s *Server) ActionsToken(permissions ...string) string {
	granted := map[string]string{"metadata": "read"}
	for _, permission := range permissions {
		if level, all := strings.CutSuffix(permission, "-all"); all {
			for name := range github.NeededGrants().Permissions {
				granted[name] = level
			}
		} else {
			name, level, _ := strings.Cut(permission, ":")
			granted[strings.ReplaceAll(name, "-", "_")] = strings.TrimSpace(level)
		}
	}
	defer s.lock()()
	return s.issueToken("ghs", credential{login: github.ActionsLogin, permissions: granted})
}

func (s *Server) issueToken(prefix string, c credential) string {
	token := fmt.Sprintf("%s_fake%d", prefix, len(s.tokens))
	s.tokens[token] = c
	return token
}

// Client is a real client of the fake with the given token.
func (s *Server) Client(token string) *github.Client {
	return mustClient(github.Options{BaseURL: s.URL, Token: token})
}

// AppClient is a real client of the fake with the App's credentials.
func (s *Server) AppClient() *github.Client {
	return mustClient(github.Options{BaseURL: s.URL, AppID: AppID, PrivateKey: PrivateKey()})
}

func mustClient(options github.Options) *github.Client {
	client, err := github.New(options)
	if err != nil {
		panic(err)
	}
	return client
}

// SetGrants changes what the App may do, at once and for every installation. It starts with [github.NeededGrants].
func (s *Server) SetGrants(grants github.Grants) {
	defer s.lock()()
	s.grants = grants
	s.grants.Permissions = maps.Clone(grants.Permissions)
}

func (s *Server) authenticate(authorization string) (credential, bool) {
	scheme, token, _ := strings.Cut(authorization, " ")
	if authorization == "" {
		return credential{}, true
	}
	if c, issued := s.tokens[token]; issued {
		if c.installation == nil {
			return c, true
		}
		c.permissions = s.grants.Permissions
		return c, s.now().Before(c.expires) && !c.installation.removed
	}
	return credential{isAppKey: true}, scheme == "Bearer" && isAppJWT(token)
}

func isAppJWT(token string) bool {
	var claims jwt.RegisteredClaims
	key := func(*jwt.Token) (any, error) { return &appRSAKey().PublicKey, nil }
	_, err := jwt.ParseWithClaims(token, &claims, key, jwt.WithValidMethods([]string{"RS256"}))
	return err == nil && claims.Issuer == strconv.Itoa(AppID) &&
		claims.IssuedAt != nil && claims.ExpiresAt != nil && time.Until(claims.ExpiresAt.Time) <= maxJWTLife
}

// authorise returns a refusal, or the zero reply.
func (s *Server) authorise(x *exchange) reply {
	needs, caller, writes := x.operation.needs, x.caller, x.Method != http.MethodGet
	switch {
	case needs == appKey && !caller.isAppKey:
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	case needs == appKey, needs == anyone, needs == anyRepo:
		return reply{}
	case caller.isAppKey:
		return refuse(http.StatusUnauthorized, "Bad credentials")
	case caller.installation != nil && caller.installation != x.repo.installation:
		return notFound()
	case caller.installation != nil && !caller.installation.suspendedAt.IsZero():
		return refuse(http.StatusForbidden, "This installation has been suspended")
	case caller.permissions == nil:
		return x.authorisePerson()
	}
	// Unlike GitHub, the fake wants the permission to read a public repository too: users have private ones.
	has := func(name string) bool {
		return caller.permissions[name] == "write" || caller.permissions[name] == "read" && !writes
	}
	switch {
	case needs != conversation && has(needs):
	case needs == conversation && has("issues") && (x.issue == nil || x.issue.Pull == nil):
	case needs == conversation && has("pull_requests") && (x.issue == nil || x.issue.Pull != nil):
	default:
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return reply{}
}

func (x *exchange) authorisePerson() reply {
	permission, writes := x.repo.permission(x.caller.login), x.Method != http.MethodGet
	switch {
	case permission == "none":
		return notFound()
	case writes && x.caller.login == "":
		return refuse(http.StatusUnauthorized, "Requires authentication")
	case writes && x.operation.needs == "checks":
		return refuse(http.StatusForbidden, "You must authenticate via a GitHub App.")
	case writes && permission == "read":
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
	}
	return reply{}
}

func (s *Server) getUser(x *exchange) reply {
	switch {
	case x.caller.login == "":
		return refuse(http.StatusUnauthorized, "Requires authentication")
	case x.caller.permissions != nil:
		return refuse(http.StatusForbidden, "Resource not accessible by integration")
	}
	return ok(user(x.caller.login))
}

func (s *Server) getViewer(x *exchange) reply {
	if x.caller.login == "" {
		return refuse(http.StatusUnauthorized, "Requires authentication")
	}
	return ok(object{"data": object{"viewer": object{"login": x.caller.login}}})
}

func user(login string) object {
	if strings.HasSuffix(login, "[bot]") {
		return object{"login": login, "type": "Bot"}
	}
	return object{"login": login, "type": "User"}
}
