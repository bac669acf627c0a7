package githubtest

import (
	"slices"

	"github.com/scopefit/scopefit/internal/github"
)

// A CheckRun is a check as it stands after its updates.
type CheckRun struct {
	ID int64
	github.CheckRun
}

// CheckRuns lists the repository's check runs, oldest first.
func (r *Repo) CheckRuns() []CheckRun {
	defer r.server.lock()()
	return copies(r.checkRuns)
}

func copies[T any](pointers []*T) []T {
	values := make([]T, len(pointers))
	for i, pointer := range pointers {
		values[i] = *pointer
	}
	return values
}

type checkRunBody struct {
	Name       string
	HeadSHA    string `json:"head_sha"`
	ExternalID string `json:"external_id"`
	Conclusion string
	Output     struct {
		Title, Summary string
		Annotations    []github.Annotation
	}
}

func (c *CheckRun) apply(in checkRunBody) {
	c.Title, c.Summary, c.Annotations = in.Output.Title, in.Output.Summary, append(c.Annotations, in.Output.Annotations...)
}

func (c *CheckRun) render() object {
	return object{"id": c.ID, "name": c.Name, "head_sha": c.HeadSHA, "external_id": c.ExternalID, "conclusion": orNull(c.Conclusion)}
}

func (s *Server) createCheckRun(x *exchange) reply {
	var in checkRunBody
	x.decode(&in)
	if _, known := x.repo.commits[in.HeadSHA]; !known && !x.repo.settings.ExternalGit {
		return invalid("No commit found for SHA: " + in.HeadSHA)
	}
	run := &CheckRun{s.nextID(), github.CheckRun{Name: in.Name, HeadSHA: in.HeadSHA, ExternalID: in.ExternalID, Conclusion: in.Conclusion}}
	run.apply(in)
	x.repo.checkRuns = append(x.repo.checkRuns, run)
	return created(run.render())
}

func (s *Server) updateCheckRun(x *exchange) reply {
	var in checkRunBody
	x.decode(&in)
	for _, run := range x.repo.checkRuns {
		if run.ID == x.id("check_run_id") {
			run.apply(in)
			return ok(run.render())
		}
	}
	return notFound()
}

func (s *Server) listCheckRuns(x *exchange) reply {
	var latest []*CheckRun
	name := x.URL.Query().Get("check_name")
	for _, run := range slices.Backward(x.repo.checkRuns) {
		superseded := slices.ContainsFunc(latest, func(newer *CheckRun) bool { return newer.Name == run.Name })
		if run.HeadSHA == x.params["ref"] && (name == "" || name == run.Name) && !superseded {
			latest = append(latest, run)
		}
	}
	return ok(object{"total_count": len(latest), "check_runs": page(s, x, latest, (*CheckRun).render)})
}
