package report

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/runs"
	"github.com/scopefit/scopefit/internal/runs/transcript"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Run is the verdict on a run as Markdown, for a step summary. Like the
// ledger, it quotes neither the agent nor its tools.
func Run(v transcript.Verdict) string {
	var table, findings []string
	for _, fact := range runFacts(v) {
		table = append(table, "| "+fact[0]+" | "+markdown.Escape(fact[1])+" |")
	}
	for _, f := range v.Findings {
		findings = append(findings, f.Message)
	}
	return paragraphs("### scopefit: the run", "| | |\n|---|---|\n"+strings.Join(table, "\n"), bullets(findings, runs.MaxFindings, markdown.Escape)) + "\n"
}

// RunText is the verdict on a run for a terminal, with the evidence for each finding.
func RunText(v transcript.Verdict) string {
	var out strings.Builder
	for _, fact := range runFacts(v) {
		fmt.Fprintf(&out, "%-9s %s\n", fact[0], text.Printable(fact[1]))
	}
	if len(v.Findings) > 0 {
		out.WriteString("\nFindings\n")
	}
	for _, f := range v.Findings {
		fmt.Fprintf(&out, "  - %s\n", text.Printable(f.Message))
		for _, quote := range [][2]string{{"agent:", f.Claim}, {"ran:", f.Command}, {"source:", f.Evidence}} {
			if quote[1] != "" {
				fmt.Fprintf(&out, "      %-7s %s\n", quote[0], text.Printable(quote[1]))
			}
		}
	}
	return out.String()
}

// runFacts lists the labels and values that both forms show.
func runFacts(v transcript.Verdict) [][2]string {
	e := v.Run
	turns, cost := text.Commas(e.Turns), dollarsOrUnknown(e.CostUSD)
	if e.MaxTurns > 0 {
		turns += " of " + text.Commas(e.MaxTurns)
	}
	if e.Attempt > 1 {
		turns += fmt.Sprintf(", after attempt %d", e.Attempt)
	}
	if e.CostEstimated {
		cost += ", from the price table"
	}
	facts := [][2]string{{"Outcome", string(e.Outcome)}, {"Turns", turns}, {"Cost", cost}}
	add := func(label string, known bool, value string) {
		if known {
			facts = append(facts, [2]string{label, value})
		}
	}
	t := runs.SumTokens(e.Tokens)
	add("Model", e.Model != "", e.Model)
	add("Tokens", t.Total() > 0, fmt.Sprintf("%s in, %s out, %s cache read, %s cache write",
		text.Commas(int(t.Input)), text.Commas(int(t.Output)), text.Commas(int(t.CacheRead)), text.Commas(int(t.CacheWrite))))
	add("Time", e.DurationMS > 0, (time.Duration(e.DurationMS) * time.Millisecond).Round(time.Second/10).String())
	add("Failures", v.Failures != transcript.Failures{}, fmt.Sprintf("%s, %s with a retryable error",
		text.Count(v.Failures.Passing+v.Failures.Lasting, "tool call"), text.Commas(v.Failures.Passing)))
	add("Denied", len(e.Denials) > 0, cmp.Or(strings.Join(v.AllowTools, ", "), "no narrow rule would allow these calls"))
	add("Branch", e.Branch != "", e.Branch)
	return append(facts, [2]string{"Next", string(e.Next) + ": " + e.Reason})
}
