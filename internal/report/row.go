package report

import "github.com/scopefit/scopefit/internal/bot/request"

// A Row is a request's line of the status comment in plain text, so that the dashboard uses the same words.
type Row struct{ State, Turns, Cost string }

// RowOf describes where a request stands.
func RowOf(r request.Request) Row {
	row := Row{State: stateWords(r), Turns: turnsCell(r), Cost: costCell(r)}
	if r.WasStopped() {
		row.State = "stopped" // the comment goes on to name the person, in Markdown
	}
	return row
}
