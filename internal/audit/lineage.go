package audit

import (
	"slices"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
)

// lineagesOf gives, for the key of each job, its runs under all the names that it has had, oldest first.
//
// GitHub tells when a workflow was renamed, but a folder of logs does not, and nothing tells when a job
// was. Lineages serve only to explain a change and to choose advice; totals go by the names as they are.
func lineagesOf(all []runs.Run) map[string][]runs.Run {
	jobs := runs.Group(all, jobKey)
	slices.SortStableFunc(jobs, func(a, b []runs.Run) int { return a[0].At.Compare(b[0].At) })
	var lineages [][]runs.Run
	for _, job := range jobs {
		if i := slices.IndexFunc(lineages, func(earlier []runs.Run) bool { return takesOver(earlier, job) }); i >= 0 {
			lineages[i] = slices.Concat(lineages[i], job)
		} else {
			lineages = append(lineages, job)
		}
	}
	byJob := map[string][]runs.Run{}
	for _, lineage := range lineages {
		for _, run := range lineage {
			byJob[jobKey(run)] = lineage
		}
	}
	return byJob
}

// takesOver reports whether a job began just as another ended, on the same event, with half of its name.
func takesOver(earlier, later []runs.Run) bool {
	const (
		leastRuns  = 10 // of each; with fewer, two jobs can follow each other by chance
		longestGap = 7 * 24 * time.Hour
	)
	last := earlier[len(earlier)-1]
	first := later[0]
	gap := first.At.Sub(last.At)
	return min(len(earlier), len(later)) >= leastRuns && gap > 0 && gap <= longestGap &&
		last.Repository == first.Repository && last.Event == first.Event &&
		(last.Workflow == first.Workflow || last.Job == first.Job)
}

// presentKey is the key that a run's job has under its latest name.
func (r Report) presentKey(run runs.Run) string {
	lineage := r.lineages[jobKey(run)]
	return jobKey(lineage[len(lineage)-1])
}
