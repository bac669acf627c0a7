package status

import (
	"slices"

	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/text/doc"
)

// ReplyMarker starts our answer to the comment that has this key.
func ReplyMarker(key string) string { return "<!-- scopefit:reply " + key + " -->" }

const commands = "To start a run, mention the agent and say what you want done. With write access, you can also comment:\n\n" +
	"- `/scopefit run` to run what is held, or else the issue. Add `turns=120`, `budget=5` or `mode=plan` to set its limits.\n" +
	"- `/scopefit run all` to run the sub-issues in order, each in its own pull request. `budget=20` bounds them all together.\n" +
	"- `/scopefit stop` to cancel the runs here, and end a `run all`.\n" +
	"- `/scopefit status` to see how they are doing.\n" +
	"- `/scopefit size` to size the issue without running it.\n" +
	"- `/scopefit split` to cut it into sub-issues."

// Help answers "/scopefit help".
func Help(key, phrase string) string {
	return render(ReplyMarker(key), doc.Doc{doc.RawMarkdown(commands)}, phrase)
}

// Progress answers "/scopefit status".
func Progress(key string, requests []request.Request, phrase string) string {
	requests = slices.DeleteFunc(slices.Clone(requests), func(r request.Request) bool {
		return r.AskedBack || r.State == request.HandledElsewhere || r.State == request.Released
	})
	headline := "No run is under way here. `/scopefit help` says how to start one."
	if (request.Thread{Requests: requests}).Live() {
		headline = "A run is under way. `/scopefit stop` cancels it."
	}
	if (request.Thread{Requests: requests}).RunsAll() {
		headline = "The sub-issues are being run. `/scopefit stop` stops them."
	}
	page := doc.Doc{doc.RawMarkdown(headline)}
	if len(requests) > 0 {
		page = slices.Concat(page, table(requests), latestPlan(requests))
	}
	return render(ReplyMarker(key), page, phrase)
}
