package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Cap is the step summary of a run's limits: those that the workflow states,
// those that the run gets, and why. Unless they are applied, it only would get them.
func Cap(decision string, stated, run agent.Limits, reasons []string, applied bool) string {
	column := "This run"
	if !applied {
		column = "Would be"
	}
	table := []string{"| | The workflow states | " + column + " |", "|---|---|---|"}
	for _, key := range agent.Keys() {
		if before, after := key.Of(stated), key.Of(run); key.Flag != "" && before+after != "" {
			table = append(table, fmt.Sprintf("| `%s` | %s | %s |", key.Flag, markdown.Escape(cmp.Or(before, "none")), markdown.Escape(cmp.Or(after, "none"))))
		}
	}
	return paragraphs("### scopefit: "+sentence(text.Truncate(decision, 300)), strings.Join(table, "\n"), bullets(reasons, len(reasons), sentence))
}
