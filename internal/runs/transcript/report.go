package transcript

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// Summary is the verdict for a job's page. Like the ledger, it quotes neither the agent nor its tools.
func (v Verdict) Summary() doc.Doc {
	var findings []doc.Text
	for _, f := range v.Findings {
		findings = append(findings, doc.Plain(text.Truncate(f.Message, 300)))
	}
	return doc.Doc{doc.Heading(3, doc.Plain("scopefit: the run")), v.facts(), doc.ShortList(runs.MaxFindings, findings...)}
}

// Report is the verdict with the evidence for each finding.
func (v Verdict) Report() doc.Doc {
	if len(v.Findings) == 0 {
		return doc.Doc{v.facts()}
	}
	lines := []string{"Findings"}
	for _, f := range v.Findings {
		lines = append(lines, "  - "+f.Message)
		for _, quote := range [][2]string{{"agent:", f.Claim}, {"ran:", f.Command}, {"source:", f.Evidence}} {
			if quote[1] != "" {
				lines = append(lines, fmt.Sprintf("      %-7s %s", quote[0], quote[1]))
			}
		}
	}
	return doc.Doc{v.facts(), doc.Lines(lines...)}
}

func (v Verdict) facts() doc.Block {
	run := v.Run
	turns := text.Commas(run.Turns)
	if run.MaxTurns > 0 {
		turns += " of " + text.Commas(run.MaxTurns)
	}
	if run.Attempt > 1 {
		turns += fmt.Sprintf(", after attempt %d", run.Attempt)
	}
	cost := text.Dollars(run.Cost())
	if run.CostUSD == nil {
		cost = "unknown"
	} else if run.Cost() > 0 && run.Cost() < 0.005 {
		cost = "<$0.01"
	}
	if run.CostEstimated {
		cost += ", from the price table"
	}
	rows := [][]doc.Text{doc.Row("", ""), doc.Row("Outcome", string(run.Outcome)), doc.Row("Turns", turns), doc.Row("Cost", cost)}
	add := func(label string, known bool, value string) {
		if known {
			rows = append(rows, doc.Row(label, value))
		}
	}
	t := runs.SumTokens(run.Tokens)
	add("Model", run.Model != "", run.Model)
	add("Tokens", t.Total() > 0, fmt.Sprintf("%s in, %s out, %s cache read, %s cache write",
		text.Commas(int(t.Input)), text.Commas(int(t.Output)), text.Commas(int(t.CacheRead)), text.Commas(int(t.CacheWrite))))
	add("Time", run.DurationMS > 0, (time.Duration(run.DurationMS) * time.Millisecond).Round(time.Second/10).String())
	add("Failures", v.Failures != Failures{}, fmt.Sprintf("%s, %s with a retryable error",
		text.Count(v.Failures.Passing+v.Failures.Lasting, "tool call"), text.Commas(v.Failures.Passing)))
	add("Denied", len(run.Denials) > 0, cmp.Or(strings.Join(v.AllowTools, ", "), "no narrow rule would allow these calls"))
	add("Branch", run.Branch != "", run.Branch)
	add("Next", true, string(run.Next)+": "+run.Reason)
	return doc.Table("ll", rows...)
}
