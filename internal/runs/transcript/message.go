package transcript

import (
	"path"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/text/markdown"
)

// Bounds on how much of a message is checked. Real ones are a page or two.
const (
	maxClauses     = 2000
	maxClauseChars = 1000
	maxMentions    = 20 // of each kind, in a clause
)

// A clause is the stretch of a message that one negation or hedge governs.
// Code spans keep their backticks.
type clause struct {
	text string
	lead string // the heading or the line ending in a colon that it stands under
	item bool   // it opens a list item or a table row
}

// clauses cuts the agent's own words, without quotes and code blocks.
func clauses(message string) []clause {
	var all []clause
	var heading, lead string
	for _, b := range markdown.Parse(message).Blocks {
		switch {
		case b.Kind == markdown.Heading:
			heading, lead = b.Text, b.Text
			continue
		case b.Task == markdown.OpenTask, b.Kind != markdown.Paragraph && b.Kind != markdown.ListItem && b.Kind != markdown.Table:
			continue
		case b.Kind == markdown.Paragraph && b.Depth == 0:
			lead = heading
		}
		lines := strings.NewReplacer("**", "", "’", "'").Replace(b.Text)
		for line := range strings.Lines(lines) {
			line = strings.Trim(link().ReplaceAllString(text.Truncate(line, 10*maxClauseChars), "$1"), " \t\n|")
			for i, part := range splitClauses(line) {
				all = append(all, clause{text.Truncate(part, maxClauseChars), lead, i == 0 && b.Kind != markdown.Paragraph})
				if len(all) == maxClauses {
					return all
				}
			}
			if b.Kind == markdown.Paragraph && (strings.HasSuffix(line, ":") || strings.HasSuffix(b.Text, "**") && len(line) < 40) {
				lead = line
			}
		}
	}
	return all
}

var (
	link     = text.Pattern(`\[([^\]]*)\]\([^)]*\)|https?://\S+`)
	boundary = text.Pattern("`[^`]*`|(?i:\\b(?:e\\.g|i\\.e|etc|vs)\\.)" +
		"|([.!;]\\s+|,? (?:but|however,?|although|though|whereas) |, (?:and|so) (?:I|we|all|the|it|now|every) )")
)

func splitClauses(line string) []string {
	var parts []string
	start := 0
	for _, m := range boundary().FindAllStringSubmatchIndex(line, -1) {
		if m[2] < 0 {
			continue // a code span or an abbreviation
		}
		parts = append(parts, line[start:m[2]])
		start = m[3]
		if text.HasAnyPrefix(line[m[2]:], ", and ", ", so ") {
			start = m[2] + len(", ")
		}
	}
	return append(parts, line[start:])
}

// prose is the clause with its code spans blanked, so that `if` is no hedge.
// Offsets in it are those of the text.
func (c clause) prose() string {
	return codeSpan().ReplaceAllStringFunc(c.text, func(span string) string { return "`" + strings.Repeat("_", len(span)-2) + "`" })
}

var (
	codeSpan = text.Pattern("`[^`]+`")
	inset    = text.Pattern(`, which [^,]*,`)
	negation = text.Pattern(`(?i)\b(not|no|never|none|nothing|neither|nor|without|unable|cannot|failed to|unchanged|untouched)\b|n't\b`)
	hedge    = text.Pattern(`(?i)\b(should|would|could|might|may|will|must|can|if|once|until|unless|whether|please` +
		`|let me|let's|make sure|ensure|need(s|ed)? to|want|plan to|tried|try|attempted|hope|expect|assum\w+|probably` +
		`|likely|suggest\w*|recommend\w*|propos\w+|consider|todo|next step|e\.g|for example|such as)\b|'ll\b|\?`)
	planned = text.Pattern(`(?i)\b(next steps?|to ?do|remain\w*|follow.?ups?|plan|propos\w+|suggest\w*|recommend\w*` +
		`|future|not (yet )?(done|changed|modified)|unchanged|would|should|could` +
		`|to (be )?(change|modif|create|add|update|verify|test)\w*|acceptance|how to)\b`)
)

// asserts reports whether the clause states something as so, up to an offset:
// what follows a claim, such as "with no warnings", does not take it back.
func (c clause) asserts(until int) bool {
	said := inset().ReplaceAllString(c.prose()[:until], "")
	return !negation().MatchString(said) && !hedge().MatchString(said) && !planned().MatchString(c.lead) && !strings.HasSuffix(c.text, "?")
}

// A mention is a file or a symbol that a clause names.
type mention struct {
	name       string
	start, end int
}

var pathLike = text.Pattern(`[\pL\pN_.@~/\\-]*[\pL\pN_]\.[A-Za-z][A-Za-z0-9]{0,9}\b|\b(?:[\w.-]+/)*(?:Makefile|Dockerfile)\b`)

const extensions = `go mod sum py pyi ipynb js jsx mjs cjs ts tsx rs java kt kts scala rb php c cc cpp h hpp cs csproj swift m dart ex exs
	lua r sh bash ps1 sql proto graphql tf html css scss vue svelte md mdx rst txt json yml yaml toml ini cfg conf xml csv lock gradle`

// paths finds the names of files, but not "Node.js", "res.json()" or "*.go".
func (c clause) paths(root string) []mention {
	var found []mention
	for _, m := range pathLike().FindAllStringIndex(c.text, maxMentions) {
		name, before, after := c.text[m[0]:m[1]], c.text[:m[0]], c.text[m[1]:]
		extension := strings.TrimPrefix(path.Ext(name), ".")
		switch {
		case extension != "" && !oneOf(extension, extensions),
			text.HasAnyPrefix(after, "(", "/"), strings.Contains(name, "..."),
			before != "" && strings.ContainsAny(before[len(before)-1:], "*>}]$"),
			oneOf(strings.ToLower(name), "node.js next.js vue.js react.js nuxt.js express.js three.js d3.js chart.js nest.js ember.js"):
		default:
			found = append(found, mention{relative(root, name), m[0], m[1]})
		}
	}
	return found
}

var folder = text.Pattern("`((?:[\\w.-]+/)+[\\w-]+)/`")

// folders finds code spans that end in a slash. Without one, a/b may as well be
// a branch or a media type.
func (c clause) folders() []mention {
	var found []mention
	for _, m := range folder().FindAllStringSubmatchIndex(c.text, maxMentions) {
		found = append(found, mention{relative("", c.text[m[2]:m[3]]), m[2], m[3]})
	}
	return found
}

var identifier = text.Pattern(`^(?:[A-Za-z_]\w*(?:\.|::|#|->))*([A-Za-z_]\w{2,})(\(.*\))?$`)
var bareCall = text.Pattern("`[^`]*`|\\b([A-Za-z_]\\w{2,})\\(\\)|\\b(?:function|method|class) ([A-Za-z]+_\\w+|[a-z]+[A-Z]\\w+)")
var builtIn = text.Pattern(`^(?:Value|Type|Key|Index|Attribute|Name|Runtime|Import|OS|IO|Assertion|ZeroDivision` +
	`|FileNotFound|Range|Reference|Syntax)Error$|^(?:Null|Illegal)\w+Exception$`)
var compound = text.Pattern(`[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z]`)

// symbols finds names that can only be code: calls, and code spans in camel or
// snake case. A lone `word` may as well be a command or a value.
func (c clause) symbols() []mention {
	var found []mention
	for _, m := range bareCall().FindAllStringSubmatchIndex(c.text, maxMentions) {
		if start, end := max(m[2], m[4]), max(m[3], m[5]); start >= 0 {
			found = append(found, mention{c.text[start:end], m[0], m[1]})
		} else if id := identifier().FindStringSubmatch(strings.Trim(c.text[m[0]:m[1]], "`")); id != nil &&
			!builtIn().MatchString(id[1]) && (id[2] != "" || compound().MatchString(id[1])) {
			found = append(found, mention{id[1], m[0], m[1]})
		}
	}
	return found
}
