package spec

import (
	"path"
	"strings"
	"unicode"

	"github.com/scopefit/scopefit/internal/text/markdown"
)

// An entity is a thing that a spec names as code does: a type, a constant, a
// function or a file.
type entity struct {
	name        string
	isFile      bool
	inCode      bool   // the spec writes it as code somewhere
	declaration string // the code that declares it, if the spec has any
}

// A mention is one naming of an entity. Its weight says how surely the place
// is where the entity gets built.
type mention struct{ entity, weight int }

const (
	inPassing   = 1
	inHeading   = 5
	declaration = 1000
)

// A glossary numbers the entities of a feature.
type glossary struct {
	entities []entity
	index    map[string]int
}

const maxName = 100

func (g *glossary) mention(b *block, name string, weight int) int {
	id, known := g.index[name]
	if !known {
		id = len(g.entities)
		g.entities, g.index[name] = append(g.entities, entity{name: name}), id
	}
	b.mentions = append(b.mentions, mention{id, weight})
	return id
}

// refersTo reports whether a bare word is an entity that was met before. Names
// in lower case are too often plain English.
func (g *glossary) refersTo(word string) bool {
	if first := word[0]; (first < 'A' || first > 'Z') && !strings.Contains(word, "_") {
		return false
	}
	_, known := g.index[word]
	return known
}

func (r *reader) readNames(p *markdown.Block, words []string, b *block) {
	weight := inPassing
	if p.Kind == markdown.Heading {
		weight = inHeading
	}
	for _, code := range p.Spans {
		if name, isFile := nameInSpan(code); name != "" {
			id := r.mention(b, name, weight)
			r.entities[id].isFile, r.entities[id].inCode = isFile, true
		}
	}
	for _, word := range words {
		if isCompound(word) || r.refersTo(word) {
			r.mention(b, word, weight)
		}
	}
}

// nameInSpan reduces `Order.total()` to Order.total and `api/order.go:12` to
// api/order.go. A command, a value or an expression names nothing.
func nameInSpan(code string) (name string, isFile bool) {
	name, _, _ = strings.Cut(code, "(")
	if file, line, _ := strings.Cut(name, ":"); line != "" && unicode.IsDigit(rune(line[0])) {
		name = file
	}
	strange := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_./:-", r)
	}
	if len(name) < 3 || len(name) > maxName || name[0] == '-' || strings.ContainsFunc(name, strange) || !strings.ContainsFunc(name, unicode.IsLetter) {
		return "", false
	}
	switch name {
	case "true", "false", "null", "nil", "None", "undefined", "string", "int", "bool", "boolean", "number":
		return "", false
	}
	extension := path.Ext(name)
	return name, extension != "" && extension == strings.ToLower(extension) && (len(extension) <= 3 || strings.Contains(name, "/"))
}

// isCompound recognises OrderLine and MAX_RETRIES in plain prose.
func isCompound(word string) bool {
	if len(word) > maxName || word[0] < 'A' || word[0] > 'Z' {
		return false
	}
	switch word {
	case "GitHub", "GitLab", "JavaScript", "TypeScript", "PostgreSQL", "MySQL", "GraphQL", "OpenAPI", "OpenAI", "PowerShell", "WebSocket":
		return false
	}
	for i := 2; i < len(word); i++ {
		if unicode.IsUpper(rune(word[i])) && (word[i-1] == '_' || unicode.IsLower(rune(word[i-1]))) {
			return true
		}
	}
	return false
}

// readCode finds the types and constants that a code block declares, and the
// known entities that it uses.
func (r *reader) readCode(code string, b *block) {
	offset := 0
	for line := range strings.Lines(code) {
		words := splitWords(line)
		if name, isRecord := declared(line, words); name != "" {
			if id := r.mention(b, name, declaration); r.entities[id].declaration == "" {
				r.entities[id].declaration = declarationAt(code[offset:])
			}
			if isRecord {
				r.records[strings.ToLower(name)] = true
			}
		}
		for _, word := range words {
			if r.refersTo(word) {
				id := r.mention(b, word, inPassing)
				r.entities[id].inCode = true
			}
		}
		offset += len(line)
	}
}

// declared returns the name that a line declares, in any of the usual languages.
func declared(line string, words []string) (name string, isRecord bool) {
	if start := strings.TrimLeft(line, " \t"); start == "" || !unicode.IsLetter(rune(start[0])) { // a comment
		return "", false
	}
	for i, word := range words[:max(len(words)-1, 0)] {
		name = words[i+1]
		switch strings.ToLower(word) {
		case "export", "pub", "crate", "public", "internal", "abstract", "final", "sealed", "static", "data", "default", "create":
			continue
		case "table":
			if follows(words, i, "IF", "NOT", "EXISTS") && i+4 < len(words) {
				name = words[i+4]
			}
			if i > 0 && len(name) <= maxName {
				return name, true
			}
		case "type", "class", "struct", "record", "interface", "message", "model", "enum", "trait", "const":
			if word[0] >= 'a' && unicode.IsUpper(rune(name[0])) && len(name) <= maxName && strings.Contains(line, word+" "+name) {
				return name, word != "enum" && word != "trait" && word != "const"
			}
		}
		break
	}
	return "", false
}

// declarationAt returns the first line of code with the lines indented under
// it and their closing bracket. A long body is left out: it is behaviour, and
// the other chunks need only the shape.
func declarationAt(code string) string {
	const maxLines, maxBytes = 25, 1500
	head := firstLines(code[:min(len(code), maxBytes)], maxLines)
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	first := firstLines(head, 1)
	length := len(first)
	for line := range strings.Lines(head[length:]) {
		trimmed := strings.TrimSpace(line)
		if trimmed != "" && trimmed != "{" && indent(line) <= indent(first) {
			if strings.ContainsAny(trimmed[:1], "})]") {
				length += len(line)
			}
			return strings.TrimRight(strings.ToValidUTF8(head[:length], ""), " \t\n")
		}
		length += len(line)
	}
	if len(head) < len(code) {
		return strings.TrimRight(strings.ToValidUTF8(first, ""), " \t\n") + " …"
	}
	return strings.TrimRight(head, " \t\n")
}
