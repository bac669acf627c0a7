package githubtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// ManifestSecret is the webhook secret of an App that is registered from a manifest.
const ManifestSecret = "secret-from-the-manifest-flow"

// An installation is the App on one owner's repositories.
type installation struct {
	id          int64
	owner       string
	suspendedAt time.Time
	removed     bool
}

func (s *Server) installationOf(owner string) *installation {
	for _, i := range s.installations {
		if strings.EqualFold(i.owner, owner) {
			return i
		}
	}
	s.installations = append(s.installations, &installation{id: s.nextID(), owner: owner})
	return s.installations[len(s.installations)-1]
}

// ChangeInstallation applies "suspend", "unsuspend", "deleted" or "created" to the App's installation on the repository's owner.
func (r *Repo) ChangeInstallation(action string) Hook {
	defer r.server.lock()()
	i := r.installation
	i.removed, i.suspendedAt = action == "deleted", time.Time{}
	if action == "suspend" {
		i.suspendedAt = r.server.stamp()
	}
	return r.hook("installation", action, r.owner, object{"installation": r.server.renderInstallation(i), "repository": nil})
}

func (s *Server) renderInstallation(i *installation) object {
	return object{
		"id": i.id, "app_id": AppID, "account": user(i.owner), "suspended_at": orNull(i.suspendedAt),
		"permissions": s.grants.Permissions, "events": s.grants.Events,
	}
}

func (s *Server) getApp(*exchange) reply {
	return ok(object{
		"id": AppID, "slug": s.slug, "html_url": webURL + "/apps/" + s.slug,
		"permissions": s.grants.Permissions, "events": s.grants.Events,
	})
}

func (s *Server) getInstallation(x *exchange) reply {
	if x.repo.installation.removed {
		return notFound()
	}
	return ok(s.renderInstallation(x.repo.installation))
}

func (s *Server) createToken(x *exchange) reply {
	for _, i := range s.installations {
		switch {
		case i.id != x.id("installation_id") || i.removed:
		case !i.suspendedAt.IsZero():
			return refuse(http.StatusForbidden, "This installation has been suspended")
		default:
			token := s.issueToken("ghs", credential{login: s.slug + "[bot]", installation: i, expires: s.now().Add(tokenLife)})
			// The client goes by the real clock, so Advance expires its token behind its back.
			return created(object{"token": token, "expires_at": time.Now().Add(tokenLife)})
		}
	}
	return notFound()
}

// acceptManifest stands for the page on which a person confirms a new App, and for their click.
func (s *Server) acceptManifest(w http.ResponseWriter, r *http.Request) {
	var manifest struct {
		Name, URL   string
		Redirect    string               `json:"redirect_url"`
		Hook        struct{ URL string } `json:"hook_attributes"`
		Permissions map[string]string    `json:"default_permissions"`
		Events      []string             `json:"default_events"`
	}
	r.Body = http.MaxBytesReader(w, r.Body, maxRequestBytes)
	err := json.Unmarshal([]byte(r.PostFormValue("manifest")), &manifest)
	if err != nil || manifest.URL == "" || manifest.Redirect == "" || manifest.Hook.URL == "" {
		http.Error(w, "Invalid GitHub App configuration", http.StatusUnprocessableEntity)
		return
	}
	defer s.lock()()
	code, slug := fmt.Sprintf("code%d", s.nextID()), strings.ToLower(strings.ReplaceAll(manifest.Name, " ", "-"))
	s.slug, s.grants.Permissions, s.grants.Events = slug, manifest.Permissions, manifest.Events
	s.manifests[code] = object{
		"id": AppID, "slug": slug, "html_url": webURL + "/apps/" + slug, "pem": string(PrivateKey()), "webhook_secret": ManifestSecret,
		"permissions": manifest.Permissions, "events": manifest.Events,
	}
	query := url.Values{"code": {code}, "state": {r.URL.Query().Get("state")}}
	http.Redirect(w, r, manifest.Redirect+"?"+query.Encode(), http.StatusFound) // as GitHub does
}

func (s *Server) convertManifest(x *exchange) reply {
	app, known := s.manifests[x.params["code"]]
	if !known {
		return notFound()
	}
	delete(s.manifests, x.params["code"])
	return created(app)
}

// orNull renders a zero value as JSON's null.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
