package pack_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/pack"
	"github.com/scopefit/scopefit/internal/test/property"
	"github.com/scopefit/scopefit/internal/text/markdown"
	"github.com/scopefit/scopefit/internal/text/tokens"
)

func options(maxTokens int, strategies ...config.Strategy) pack.Options {
	opts := pack.NewOptions(config.Default(), agent.Implement)
	opts.Tokens = maxTokens
	if len(strategies) > 0 {
		opts.Strategies = strategies
	}
	return opts
}

func mustPack(t testing.TB, in pack.Input, opts pack.Options) pack.Result {
	t.Helper()
	result, err := pack.Pack(t.Context(), in, opts)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func thread(texts ...string) []pack.Item {
	items := make([]pack.Item, len(texts))
	for i, text := range texts {
		items[i] = pack.Item{Name: "comment", Index: i + 1, Kind: pack.Comment, Text: text}
	}
	return items
}

// numbered returns n lines, each the format with its number.
func numbered(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}

func chatter(n int) []string {
	return strings.Split(strings.TrimSpace(numbered(n, "Remark %d is about the colour of the settings page, which nobody likes.")), "\n")
}

func checkPrompt(t *testing.T, prompt string, has, lacks []string) {
	t.Helper()
	for _, s := range has {
		if !strings.Contains(prompt, s) {
			t.Errorf("the prompt lacks %q", s)
		}
	}
	for _, s := range lacks {
		if strings.Contains(prompt, s) {
			t.Errorf("the prompt has %q", s)
		}
	}
	if t.Failed() {
		t.Log(prompt[:min(len(prompt), 5000)])
	}
}

var anyText = rapid.Custom(func(t *rapid.T) string {
	fragment := rapid.OneOf(rapid.StringN(0, 8, -1), rapid.SampledFrom([]string{
		" ", "\n", "\n\n", "\r\n", "\n```\n", "\n````go\n", "\n~~~\n", "> quoted\n", "## Task\n", "### Steps\n\n_No response_\n\n", "+1", "<!--", "-->",
		"The upload is retried twice. ", "12:00:01 ERROR refused\n", "日本語のテキスト", "e\u0301", "👩‍👧", "\xff",
	}))
	var b strings.Builder
	for _, s := range rapid.SliceOfN(fragment, 0, 12).Draw(t, "fragments") {
		b.WriteString(strings.Repeat(s, rapid.SampledFrom([]int{1, 1, 1, 3, 90}).Draw(t, "times")))
	}
	return b.String()
})

// checkInvariants holds for every input and limit.
func checkInvariants(t rapid.TB, in pack.Input, opts pack.Options) {
	over := func(s string) bool {
		return tokens.Scaled(s, opts.Factor) > opts.Tokens || opts.Bytes > 0 && len(s) > opts.Bytes || opts.Chars > 0 && utf8.RuneCountInString(s) > opts.Chars
	}
	result, err := pack.Pack(context.Background(), in, opts)
	if over(in.Task) != errors.Is(err, pack.ErrTaskTooLarge) {
		t.Fatalf("the task is over the limit: %v, but the error is %v", over(in.Task), err)
	}
	if err != nil {
		return
	}
	material, endsWithTask := strings.CutSuffix(result.Prompt, in.Task)
	if !endsWithTask || over(result.Prompt) || result.Tokens != tokens.Scaled(result.Prompt, opts.Factor) || !utf8.ValidString(material) {
		t.Fatalf("%d tokens for limits %+v:\n%s", result.Tokens, opts.Limits, result.Prompt)
	}
	shown := 0
	for _, fate := range result.Items {
		if fate.Action != pack.Dropped {
			shown++
		}
	}
	if fences := closedFences(material); fences != shown || len(result.Items) < len(in.Items) {
		t.Fatalf("%d closed fences for %d items:\n%s", fences, shown, material)
	}
	again, _ := pack.Pack(context.Background(), in, opts)
	if diff := cmp.Diff(result, again); diff != "" {
		t.Fatalf("a second run differs:\n%s", diff)
	}
}

// closedFences counts the backtick code blocks by CommonMark's rule, or gives -1 if one is left open.
func closedFences(s string) int {
	count, open := 0, ""
	for line := range strings.Lines(s) {
		line = strings.TrimSpace(line)
		switch {
		case strings.Trim(line, "`") != "" || len(line) < max(3, len(open)):
		case open == "":
			open = line
		default:
			count, open = count+1, ""
		}
	}
	if open != "" {
		return -1
	}
	return count
}

func TestAnyInputAndLimit(t *testing.T) {
	item := rapid.Custom(func(t *rapid.T) pack.Item {
		return pack.Item{
			Name:   rapid.SampledFrom([]string{"comment", "", "a\n```\nb", "名前 "}).Draw(t, "name"),
			Author: rapid.SampledFrom([]string{"", "ada", "ci[bot]"}).Draw(t, "author"),
			Kind:   rapid.SampledFrom([]pack.Kind{pack.Document, pack.Subject, pack.Comment, pack.Code, pack.Diff}).Draw(t, "kind"),
			Text:   anyText.Draw(t, "text"),
		}
	})
	limit := rapid.OneOf(rapid.IntRange(1, 200), rapid.IntRange(200, 1500), rapid.IntRange(1500, 8000))
	property.Check(t, func(t *rapid.T) {
		in := pack.Input{
			Task:         rapid.SampledFrom([]string{"", " ", "\n"}).Draw(t, "lead") + "Fix uploads" + rapid.StringN(0, 30, -1).Draw(t, "task"),
			Instructions: rapid.SampledFrom([]string{"", "Be brief."}).Draw(t, "instructions"),
			MaxTurns:     rapid.IntRange(0, 200).Draw(t, "turns"),
			Items:        rapid.SliceOfN(item, 0, 12).Draw(t, "items"),
			Repo:         pack.Repo{Paths: rapid.SampledFrom([][]string{nil, {"upload.go"}}).Draw(t, "paths")},
		}
		all := rapid.Permutation(config.Default().Pack.Strategies).Draw(t, "strategies")
		opts := options(limit.Draw(t, "tokens"), all[:rapid.IntRange(0, len(all)).Draw(t, "used")]...)
		opts.Factor = rapid.SampledFrom([]float64{0.5, 1, 1.4, 5}).Draw(t, "factor")
		opts.Bytes = rapid.OneOf(rapid.Just(0), limit).Draw(t, "bytes")
		opts.Chars = rapid.OneOf(rapid.Just(0), limit).Draw(t, "chars")
		checkInvariants(t, in, opts)
	})
}

func FuzzPack(f *testing.F) {
	f.Add(`{"task": "Fix it", "context": {"issue": "### A\n\n_No response_\n\n~~~\nlog", "comments": ["> q\n\n+1", {"body": "b", "path": "a.go"}]}}`, 90)
	f.Fuzz(func(t *testing.T, source string, limit int) {
		if in, strategies, err := pack.ParseInput(source); err == nil && limit > 0 {
			for i := range in.Items {
				in.Items[i].Text = strings.Repeat(in.Items[i].Text, 1+limit%70)
			}
			checkInvariants(t, in, options(limit, strategies...))
		}
	})
}

func TestWhatFitsIsUntouched(t *testing.T) {
	texts := []string{"+1", "+1", "> quoted\n\n_No response_", numbered(100, "12:00:00 INFO step %d")}
	result := mustPack(t, pack.Input{Task: "Fix it", Items: thread(texts...)}, options(5000))
	checkPrompt(t, result.Prompt, texts, []string{"left out", "pruned"})
}

func TestPrune(t *testing.T) {
	log := "```\n" + numbered(200, "12:00:00 INFO step %d") + "12:00:01 ERROR disk full\n" + numbered(200, "12:00:02 INFO undo %d") + "```"
	code := "```go\n" + numbered(100, "x%d := f()") + "```"
	for name, c := range map[string]struct {
		item       pack.Item
		action     pack.Action
		has, lacks []string
	}{
		"plus one":       {item: pack.Item{Text: "+1, same here! 👍"}, action: pack.Dropped},
		"any news":       {item: pack.Item{Text: "Any updates on this?"}, action: pack.Dropped},
		"short answer":   {item: pack.Item{Text: "No."}, action: pack.Kept},
		"short number":   {item: pack.Item{Text: "100"}, action: pack.Kept},
		"plus one, more": {item: pack.Item{Text: "+1, but only on Windows"}, action: pack.Kept},
		"duplicate":      {item: pack.Item{Text: "it crashes\non  start."}, action: pack.Dropped},
		"bot":            {item: pack.Item{Text: "Coverage fell", Author: "codecov[bot]", Bot: true}, action: pack.Dropped},
		"bot in task":    {item: pack.Item{Text: "Nil check", Author: "reviewer[bot]", Bot: true}, action: pack.Kept},
		"bot's review":   {item: pack.Item{Text: "Nil check", Author: "copilot[bot]", Bot: true, Path: "a.go", Line: 3}, action: pack.Kept},
		"our status":     {item: pack.Item{Text: "<!-- scopefit:status -->\nRunning"}, action: pack.Dropped},
		"our answer":     {item: pack.Item{Text: "<!-- scopefit:answer x -->\nThe plan", Bot: true}, action: pack.Kept},
		"quoted reply":   {item: pack.Item{Text: "> It crashes on start.\n\nOnly with SQLite."}, action: pack.Pruned, has: []string{"SQLite"}, lacks: []string{"> It"}},
		"quote and +1":   {item: pack.Item{Text: "> It crashes on start.\n\n+1"}, action: pack.Dropped},
		"new quote":      {item: pack.Item{Text: "> panic: nil map\n\nI get this."}, action: pack.Kept},
		"mail":           {item: pack.Item{Text: "Use v2.\n\nOn Mon, Ada wrote:\n\n> It cra-\n> shes"}, action: pack.Pruned, has: []string{"Use v2."}, lacks: []string{"Ada"}},
		"form":           {item: pack.Item{Text: "### OS\n\nLinux\n\n### Logs\n\n_No response_"}, action: pack.Pruned, has: []string{"Linux"}, lacks: []string{"Logs"}},
		"log":            {item: pack.Item{Text: log}, action: pack.Pruned, has: []string{"step 0", "disk full", "undo 199\n```", "lines cut"}, lacks: []string{"step 100"}},
		"long code":      {item: pack.Item{Text: code}, action: pack.Kept},
	} {
		t.Run(name, func(t *testing.T) {
			c.item.Kind = pack.Comment
			in := pack.Input{Task: "Do what Reviewer says", Items: append(thread("It crashes on start."), c.item)}
			result := mustPack(t, in, options(20_000, config.Prune))
			if got := result.Items[1]; got.Action != c.action {
				t.Errorf("got %+v, want %s", got, c.action)
			}
			checkPrompt(t, result.Prompt, c.has, c.lacks)
		})
	}
}

func TestRelevantAndNewestSurvive(t *testing.T) {
	for _, c := range []struct{ task, relevant string }{
		{"Fix the retry delay", "The bug is in computeRetryDelay."},
		{"Why is parseHTTPHeader slow?", "See parse_http_header."},
		{"Stop caching the retries", "Each retry is cached."},
		{"修复登录超时", "登录的时候总是超时"},
	} {
		for _, at := range []int{0, 150, 299} {
			texts := slices.Insert(chatter(300), at, c.relevant)
			result := mustPack(t, pack.Input{Task: c.task, Items: thread(texts...)}, options(1000))
			checkPrompt(t, result.Prompt, []string{c.relevant, "Remark 299 ", "items left out"}, []string{"Remark 100 "})
		}
	}
}

func TestCutAloneKeepsTheNewest(t *testing.T) {
	result := mustPack(t, pack.Input{Task: "Fix the retry delay", Items: thread(append([]string{"The retry delay is wrong here, I think, but I am not sure of it at all."}, chatter(300)...)...)}, options(1000, config.Cut))
	checkPrompt(t, result.Prompt, []string{"Remark 299 "}, []string{"not sure"})
}

func TestOneHugeItem(t *testing.T) {
	spec := "# Uploads\n\n" + numbered(300, "Paragraph %d says little.\n") + "```go\n" + numbered(300, "a%d()") + "checkQuota(user)\n" + numbered(300, "b%d()") + "```\nThe end."
	in := pack.Input{Task: "Enforce the quota", Items: append(thread("Mind the admins."), pack.Item{Name: "spec", Kind: pack.Subject, Text: spec})}
	for strategy, has := range map[config.Strategy][]string{
		config.Summarise: {"(summarised)", "checkQuota(user)"},
		config.Cut:       {"(cut)", "b299()"},
	} {
		result := mustPack(t, in, options(600, strategy))
		checkPrompt(t, result.Prompt, append(has, "# Uploads", "The end.", "Mind the admins.", pack.GapMark), nil)
		if result.Tokens < 540 {
			t.Errorf("%s used only %d of 600 tokens", strategy, result.Tokens)
		}
		for _, block := range markdown.Parse(result.Prompt).Blocks {
			if strings.Count(block.Text, "```")%2 == 1 {
				t.Errorf("%s left a fence open:\n%s", strategy, block.Text)
			}
		}
	}
}

func checkout(files map[string]string) pack.Repo {
	return pack.Repo{Paths: slices.Sorted(maps.Keys(files)), Read: func(path string) (string, error) { return files[path], nil }}
}

func TestSnippetsLeaveOutSecrets(t *testing.T) {
	repo := checkout(map[string]string{
		"pay/refund.go":    numbered(100, "var filler%d int") + "\nfunc refundPayment(token string) {\n\tpassword := os.Getenv(\"PASSWORD\")\n}\n",
		"ui/theme.go":      "func colour() {}\n",
		".env.local":       "REFUND_PAYMENT=leak",
		"secrets/pay.txt":  "refund payment leak",
		"deploy/pay.pem":   "refund payment leak",
		"pay/key.go":       "// refund payment leak\n// -----BEGIN RSA PRIVATE " + "KEY-----",
		"pay/settings.py":  "# refund payment leak\nAPI_KEY = 'a8f3k29dj4'",
		"pay/connect.sh":   "# refund payment leak\npsql postgres://app:hunter22@db/app",
		"pay/export.sh":    "# refund payment leak\nexport DB_PASSWORD=hunter2hunter2",
		"pay/bundle.other": strings.Repeat("refund payment leak ", 200),
	})
	result := mustPack(t, pack.Input{Task: "Fix refunds of payments", Repo: repo}, options(5000))
	checkPrompt(t, result.Prompt, []string{"### pay/refund.go:91-104", "func refundPayment"}, []string{"leak", "colour"})
}

func TestCodeComesBeforeItsTestsUnlessTheyAreAskedFor(t *testing.T) {
	repo := checkout(map[string]string{"refund.go": "func refund() {}\n", "refund_test.go": "func refund() { refund() }\n", "theme.go": "func colour() {}\n"})
	searched := 0
	repo.Progress = func(done, _ int) { searched = done }
	for task, want := range map[string]string{"Fix refunds": "refund.go:1-1", "Fix the tests of refunds": "refund_test.go:1-1"} {
		if got := mustPack(t, pack.Input{Task: task, Repo: repo}, options(5000)).Items[0].Name; got != want || searched != 3 {
			t.Errorf("%s: the best of %d files is %s, want %s", task, searched, got, want)
		}
	}
}

func BenchmarkPackOneMegabyte(b *testing.B) {
	paragraph := "Remark %d: the `uploadHandler` retries when the proxy drops the connection, see [the log](https://example.com/log).\n"
	for name, items := range map[string][]pack.Item{
		"thread":   thread(strings.Split(numbered(9000, paragraph), "\n\n")...),
		"tiny":     thread(strings.Split(numbered(70_000, "Note %d ok"), "\n")...),
		"document": {{Name: "spec", Text: numbered(9000, paragraph)}},
		"log":      {{Name: "log", Text: numbered(25_000, "2026-01-01 12:00:00 INFO served page %d")}},
		"unbroken": {{Name: "blob", Text: strings.Repeat("a", 1<<20)}},
		"quotes":   thread(strings.Repeat(">", 1<<20)),
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				mustPack(b, pack.Input{Task: "Fix the retries of uploads", Items: items}, options(24_000))
			}
		})
	}
}

func TestSmallRoomStillHoldsTheAnswer(t *testing.T) {
	filler := strings.Join(chatter(200), " ")
	in := pack.Input{Task: "What is the refund window?", Items: []pack.Item{{Name: "policy", Text: filler + " The refund window is 30 days. " + filler}}}
	checkPrompt(t, mustPack(t, in, options(130)).Prompt, []string{"refund window is 30 days"}, nil)
}
