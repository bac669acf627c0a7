package bot_test

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/pack"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

type fixedSummary string

func (s fixedSummary) Summarise(context.Context, string, string, int) (string, pack.Usage, error) {
	return string(s), pack.Usage{Requests: 1, InputTokens: 9000, OutputTokens: 12}, nil
}

func TestALongIssueIsSummarisedByTheOperatorsModel(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	var log strings.Builder
	w.bot.Summariser, w.bot.Log = fixedSummary("Empty carts have no total."), slog.New(slog.NewTextHandler(&log, nil))
	w.configure("pack: {max_tokens: 2000}")
	n := w.deliver(w.OpenIssue(stranger, bugTitle, strings.Repeat("The cart was empty again today, and the page broke.\n\n", 500))).Number
	w.say(n, "@claude fix this")
	wantText(t, w.wantRuns(1).Inputs["task"], "(summarised)", "Empty carts have no total.")
	wantText(t, log.String(), "input_tokens=9000 output_tokens=12")
}

func TestEachModePacksWithItsOwnStrategies(t *testing.T) {
	for ask, listsFiles := range map[string]bool{"@claude fix the cart total": true, "@claude why is the cart total wrong?": false} {
		t.Run(ask, func(t *testing.T) {
			w := newWorld(t, githubtest.Options{})
			w.configure("pack: {modes: {ask: [prune, cut]}}")
			for _, path := range []string{"shop/cartTotal.go", "shop/login.go", "vendor/cart/total.go"} {
				w.SetFile(path, "package shop\n")
			}
			w.say(w.openBug(), ask)
			task := w.wantRuns(1).Inputs["task"]
			if strings.Contains(task, "shop/cartTotal.go") != listsFiles || strings.Contains(task, "login.go") || strings.Contains(task, "vendor/") {
				t.Errorf("the likeliest file should be listed: %v, and no other:\n%s", listsFiles, task)
			}
		})
	}
}

func TestAReplyInALongReviewKeepsWhatItAnswers(t *testing.T) {
	w := newWorld(t, githubtest.Options{})
	w.configure("pack: {max_tokens: 2000}")
	n := w.OpenPull(githubtest.NewPull{Author: maintainer, Title: "Add carts", Files: githubtest.Files{"cart.go": "package shop\n"}}).Number
	first := w.Review(n, "reviewer[bot]", "", githubtest.Inline{Path: "cart.go", Line: 1, Body: "The lock is never released."})
	var others []githubtest.Inline
	for i := range 60 {
		others = append(others, githubtest.Inline{Path: "cart.go", Line: 2 + i, Body: fmt.Sprintf("Please fix the name of cart variable %d, which says too little.", i)})
	}
	w.Review(n, stranger, "", others...)
	w.gh.Advance(time.Minute)
	answered := first[len(first)-1].Event().Comment.ID
	for _, hook := range w.Review(n, maintainer, "", githubtest.Inline{Path: "cart.go", Line: 1, Body: "@claude fix this", ReplyTo: answered}) {
		w.deliver(hook)
	}
	wantText(t, w.wantRuns(1).Inputs["task"], "on cart.go:1\n```\nThe lock is never released.", "items left out", "+package shop")
}
