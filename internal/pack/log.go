package pack

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// A log longer than longLog lines is folded to its head, its tail and some error lines.
const (
	longLog   = 60
	logHead   = 10
	logErrors = 20
	logTail   = 15
)

// isLongLog judges a block by its label or by a sample of its lines: a log's lines carry
// times, levels and stack frames, or start like the line before.
func isLongLog(block markdown.Block) bool {
	if block.EndLine-block.StartLine < longLog || block.Kind == markdown.Table || block.Kind == markdown.FrontMatter {
		return false
	}
	mayRepeat := false
	switch strings.ToLower(block.Info) {
	case "log", "logs", "console", "output", "pytb", "traceback", "stacktrace":
		return true
	case "", "text", "txt", "plain", "plaintext", "sh", "shell", "bash":
		mayRepeat = true
	}
	const samples, sampleBytes = 50, 120
	lines := strings.Split(block.Source, "\n")
	alike, sampled := 0, 0
	for i := 1; i < len(lines); i += 1 + len(lines)/samples {
		sampled++
		start := firstWord(lines[i])
		if mayRepeat && start != "" && start == firstWord(lines[i-1]) || logLine().MatchString(lines[i][:min(len(lines[i]), sampleBytes)]) {
			alike++
		}
	}
	return 5*alike >= 2*sampled
}

// firstWord returns the first word of a line that is not indented, without its digits.
func firstWord(line string) string {
	word, _, _ := strings.Cut(line, " ")
	if word = withoutDigits(word); !strings.ContainsFunc(word, unicode.IsLetter) && !strings.HasPrefix(word, "[") || word[0] == '\t' {
		return ""
	}
	return word
}

func withoutDigits(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}, s)
}

var logLine = text.Pattern(`\d\d:\d\d:\d\d|\b(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|PASS|PASSED|FAIL|FAILED)\b|^\s*(?:at \S|File "|#\d+ )|\.\w+:\d+`)

func isErrorLine(line string) bool {
	line = strings.ToLower(line)
	return slices.ContainsFunc(
		[]string{"error", "err!", "fail", "fatal", "panic", "exception", "traceback", "caused by", "critical", "assert", "denied", "refused", "timed out", "segmentation"},
		func(word string) bool { return strings.Contains(line, word) })
}

// foldLog keeps the head and the tail, which hold the fences if there are any, and between
// them the first and last error lines that differ in more than their numbers.
func foldLog(lines []string) []string {
	var errors []int
	seen := map[string]bool{}
	tail := len(lines) - logTail
	for i := logHead; i < tail; i++ {
		if !isErrorLine(lines[i]) {
			continue
		}
		if shape := withoutDigits(lines[i]); !seen[shape] {
			seen[shape] = true
			errors = append(errors, i)
		}
	}
	if len(errors) > logErrors {
		errors = slices.Delete(errors, logErrors/2, len(errors)-logErrors/2)
	}
	folded := slices.Clone(lines[:logHead])
	next := logHead
	for _, i := range append(errors, tail) {
		if i > next {
			folded = append(folded, fmt.Sprintf("[… %d lines cut …]", i-next))
		}
		folded, next = append(folded, lines[i]), i+1
	}
	return append(folded, lines[next:]...)
}

// Summary says in a line how full the prompt is, and what became of its items.
func (r Result) Summary(limit int) string {
	counts := map[Action]int{}
	for _, item := range r.Items {
		counts[item.Action]++
	}
	parts := []string{fmt.Sprintf("%s of %s", text.Commas(r.Tokens), text.Count(limit, "token"))}
	for _, action := range []Action{Kept, Pruned, Retrieved, Summarised, Cut, Dropped} {
		if counts[action] > 0 {
			parts = append(parts, fmt.Sprintf("%s %s", text.Commas(counts[action]), action))
		}
	}
	return strings.Join(parts, ", ")
}
