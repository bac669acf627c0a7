package status

import (
	"fmt"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// SplitInto names a request's sub-issues, and says how to go on.
func SplitInto(r request.Request, caveat text.Problem) doc.Doc {
	var children []string
	for _, number := range r.Children {
		children = append(children, fmt.Sprintf("#%d", number))
	}
	split := "**Split** into " + text.List(children, "and")
	where := "here"
	if r.Parent != 0 {
		where = fmt.Sprintf("on #%d", r.Parent)
		split += fmt.Sprintf(", under #%d", r.Parent)
	}
	if !caveat.IsZero() {
		return doc.Doc{doc.RawMarkdown(split + "."), doc.Paragraph(doc.Prose(caveat.Cause + " " + caveat.Remedy))}
	}
	return doc.Doc{doc.RawMarkdown(split + ". Read them, then comment `/scopefit run all` " + where + " to run them in order.")}
}
