package githubtest

import "slices"

// listRepoRuns lists the runs of all workflows, newest first. Of the filters it knows only status.
func (s *Server) listRepoRuns(x *exchange) reply {
	status := x.URL.Query().Get("status")
	var runs []*Run
	for _, run := range slices.Backward(x.repo.runs) {
		if status == "" || status == run.Status || status == run.Conclusion {
			runs = append(runs, run)
		}
	}
	return ok(object{"total_count": len(runs), "workflow_runs": page(s, x, runs, x.repo.renderRun)})
}
