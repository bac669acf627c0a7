package githubtest

import (
	"net/http"
	"strconv"
	"strings"
)

// Rename gives the repository another "owner/name", which is a transfer if the owner differs.
// The old name redirects to it until [Server.Repo] makes a new repository of that name.
func (r *Repo) Rename(fullName string) {
	s := r.server
	defer s.lock()()
	old := strings.ToLower(r.owner + "/" + r.name)
	delete(s.repos, old)
	r.formerNames = append(r.formerNames, old)
	r.owner, r.name, _ = strings.Cut(fullName, "/")
	r.installation, s.repos[strings.ToLower(fullName)] = s.installationOf(r.owner), r
}

// SetID gives the repository the id that a saved payload has for it.
func (r *Repo) SetID(id int64) {
	defer r.server.lock()()
	r.id = id
}

// byName turns /repositories/ID/…, to which GitHub's redirects lead, into the path that its description has.
func (s *Server) byName(path string) string {
	below, byID := strings.CutPrefix(path, "/repositories/")
	if !byID {
		return path
	}
	id, rest, _ := strings.Cut(below, "/")
	defer s.lock()()
	name := "-/-"
	for _, r := range s.repos {
		if strconv.FormatInt(r.id, 10) == id {
			name = r.owner + "/" + r.name
		}
	}
	return strings.TrimSuffix("/repos/"+name+"/"+rest, "/")
}

// redirect answers for a name that no repository has now.
func (s *Server) redirect(x *exchange, fullName string) reply {
	for _, r := range s.repos {
		for _, former := range r.formerNames {
			if !strings.EqualFold(former, fullName) {
				continue
			}
			moved := *x.URL
			moved.Path, moved.RawPath = strings.Replace(moved.Path, "/repos/"+fullName, "/repositories/"+strconv.FormatInt(r.id, 10), 1), ""
			x.header.Set("Location", moved.String())
			if x.Method == http.MethodGet {
				return refuse(http.StatusMovedPermanently, "Moved Permanently")
			}
			return refuse(http.StatusTemporaryRedirect, "Moved Permanently")
		}
	}
	return notFound()
}
