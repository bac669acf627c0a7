package sizing

import (
	"strings"
	"testing"

	"github.com/scopefit/scopefit/internal/config"
)

func BenchmarkSizeOrdinary(b *testing.B) {
	req := Request{Title: "Saving a profile with no name crashes the settings page", Body: strings.Repeat(
		"### What happened?\n\nWhen I clear the name in `ProfileForm` and press save, the page goes blank. "+
			"It worked in 2.3, so the change in src/profile/save.ts (#412) may be the cause.\n\n"+
			"1. Open the settings\n2. Clear the name\n3. Press save\n\n"+
			"```\nTypeError: name is undefined\n    at save (src/profile/save.ts:14)\n```\n\n- [x] I searched the existing issues\n\n", 6)}
	cfg := config.Default()
	b.SetBytes(int64(len(req.Body)))
	for b.Loop() {
		Size(req, cfg)
	}
}

func BenchmarkSize256KB(b *testing.B) {
	cfg := config.Default()
	for name, unit := range map[string]string{
		"letter": "a", "quotes": ">", "lists": "- ", "deep lists": strings.Repeat("- ", 20) + "a\n", "brackets": "[",
		"links": "[a](", "backticks": "` ``", "comments": "<!--", "words": "a ", "sentences": "a. ", "lines": "A\n",
		"tasks": "- [ ] add\n", "verbs": "migrate ", "clauses": "add, ", "courtesy": "please ", "refactor": "refactor the the ",
		"paths": "a/b ", "labels": "a:\n", "stops": "語。", "questions": "why a and ", "trigger": "@claude a. ", "fences": "```\n",
		"wishes": "it should go, add ", "deliverables": "rewrite the api and ", "epics": "port the entire app if, ", "rows": "|a|\n|-|\n",
		"orders": "Can you add it? ", "files": "a.go ", "tags": "<code>", "emphasis": "*a ", "routes": "/[a", "unspaced": "語",
	} {
		hostile := strings.Repeat(unit, 256<<10/len(unit))
		for part, req := range map[string]Request{
			"title": {Title: hostile}, "body": {Title: "Why?", Body: hostile}, "comment": {Title: "Note", Comment: hostile},
		} {
			req.Files = []string{"a/b/c.go"}
			b.Run(name+" in the "+part, func(b *testing.B) {
				for b.Loop() {
					Size(req, cfg)
				}
			})
		}
	}
}
