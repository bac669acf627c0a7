package githubtest

import (
	"cmp"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
)

// DefaultBranch is that of every repository.
const DefaultBranch = "main"

// webURL starts the links in replies and hooks. They are for reading, and stay the same from run to run.
const webURL = "https://github.com"

// Repo is a repository of the fake.
type Repo struct {
	server       *Server
	id           int64
	owner, name  string
	formerNames  []string
	installation *installation

	settings  Settings
	roles     map[string]string
	labels    map[string]Label // by name in lower case
	issues    []*Issue         // by number, less one
	comments  map[int64]*Comment
	commits   map[string]commit
	pushes    []push            // to pull requests, oldest first
	pushers   map[string]string // by commit
	trees     map[string]Files
	branches  map[string]string
	runs      []*Run
	checkRuns []*CheckRun
}

// Settings are the ways in which a repository can differ from a new public one.
type Settings struct {
	Private           bool
	NoPullsByActions  bool     // a workflow's token may not open pull requests
	NoDrafts          bool     // its plan has no draft pull requests
	DisabledWorkflows []string // by file name
	Ruleset           bool     // a ruleset refuses every write to a branch through the API
	ExternalGit       bool     // branches are pushed to a real remote, so a pull request's unknown head is taken on trust
}

// Repo returns the repository "owner/name", creating it with one empty commit on first use.
func (s *Server) Repo(fullName string) *Repo {
	defer s.lock()()
	key := strings.ToLower(fullName)
	if s.repos[key] == nil {
		owner, name, _ := strings.Cut(fullName, "/")
		r := &Repo{
			server: s, id: s.nextID(), owner: owner, name: name, installation: s.installationOf(owner),
			roles: map[string]string{}, labels: map[string]Label{}, comments: map[int64]*Comment{},
			commits: map[string]commit{}, pushers: map[string]string{}, trees: map[string]Files{}, branches: map[string]string{},
		}
		r.branches[DefaultBranch] = r.store(commit{files: Files{}})
		s.repos[key] = r
	}
	return s.repos[key]
}

// Configure replaces the repository's settings.
func (r *Repo) Configure(settings Settings) {
	defer r.server.lock()()
	r.settings = settings
}

// Grant gives an account a role: admin, maintain, write, triage or read.
func (r *Repo) Grant(login, role string) {
	defer r.server.lock()()
	r.roles[strings.ToLower(login)] = role
}

// Slim is the repository as its events name it.
func (r *Repo) Slim() event.Repo {
	return event.Repo{ID: r.id, Owner: r.owner, Name: r.name, DefaultBranch: DefaultBranch, URL: r.url()}
}

// Installation is the id of the App's installation on the repository's owner.
func (r *Repo) Installation() int64 { return r.installation.id }

// Client is a real client of the repository, acting as the App.
func (r *Repo) Client() *github.Repository {
	return r.server.AppClient().Repository(r.installation.id, r.Slim())
}

// ClientWith is a real client of the repository, acting with a token.
func (r *Repo) ClientWith(token string) *github.Repository {
	return r.server.Client(token).Repository(0, r.Slim())
}

func (r *Repo) url() string { return webURL + "/" + r.owner + "/" + r.name }

// permission folds a role into the four levels that GitHub reports.
func (r *Repo) permission(login string) string {
	switch role := r.roles[strings.ToLower(login)]; {
	case role == "admin":
		return role
	case role == "maintain", role == "write":
		return "write"
	case role == "" && r.settings.Private:
		return "none"
	}
	return "read"
}

func (r *Repo) render() object {
	return object{
		"id": r.id, "name": r.name, "full_name": r.owner + "/" + r.name, "owner": user(r.owner), "private": r.settings.Private,
		"default_branch": DefaultBranch, "html_url": r.url(), "clone_url": r.url() + ".git",
		"custom_properties": object{"teams": []string{"web", "api"}}, // a list here breaks go-github v62's own structs
	}
}

func (s *Server) getRepo(x *exchange) reply { return ok(x.repo.render()) }

func (s *Server) getPermission(x *exchange) reply {
	login := x.params["username"]
	if login == "ghost" {
		return notFound()
	}
	permission := x.repo.permission(login)
	return ok(object{"permission": permission, "role_name": cmp.Or(x.repo.roles[strings.ToLower(login)], permission), "user": user(login)})
}
