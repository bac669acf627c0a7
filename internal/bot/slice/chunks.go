package slice

import (
	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/sizing"
)

// maxChunks is how many sub-issues one spec may become.
const maxChunks = 50

// ofChunks makes a slice of each chunk of the spec that an issue names.
func ofChunks(issue sizing.Request, cfg config.Config) (proposal []Slice) {
	if len(issue.Spec.Chunks) > maxChunks {
		return nil
	}
	var context, conditions string
	if !issue.OnPull { // a pull request describes its spec, not the work
		context, conditions = remainder(parseOutline(issue.Body), nil)
	}
	for _, c := range issue.Spec.Chunks {
		s := Slice{Title: c.Title, Summary: c.Title, Items: c.Tasks, Oversize: c.TooBig, DependsOn: c.DependsOn, Work: c.Text}
		s.Context = context
		s.Conditions = conditions
		s.MaxTurns = s.size(issue, cfg).MaxTurns
		proposal = append(proposal, s)
	}
	return proposal
}

// size sizes a slice as a request of its own in the issue's repository.
func (s Slice) size(issue sizing.Request, cfg config.Config) sizing.Result {
	return sizing.Size(sizing.Request{
		Title: s.Title, Body: sizing.SliceMarker + "-->\n\n" + s.Work, Mode: agent.Implement,
		GitHubTools: issue.GitHubTools, Files: issue.Files, History: issue.History, Model: issue.Model,
	}, cfg)
}
