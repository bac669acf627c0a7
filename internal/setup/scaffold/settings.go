package scaffold

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/scopefit/scopefit/internal/text"
)

// mergeHooks adds the entries of hooks, a settings file itself, to settings.
// An event that already runs scopefit is left alone. The new text is spliced
// in, so the rest keeps its order, layout and spelling.
func mergeHooks(settings, hooks string) (string, error) {
	if strings.TrimSpace(settings) == "" {
		settings = "{}\n"
	}
	var whole json.RawMessage
	if err := json.Unmarshal([]byte(settings), &whole); err != nil {
		return "", fmt.Errorf("%w; look for a comment or a trailing comma", text.ExplainJSON([]byte(settings), err))
	}
	for _, event := range top(hooks).child("hooks").members() {
		entry := strings.Trim(event.text(), "[]"+jsonSpace) // the list has one
		var err error
		settings, err = addHook(top(settings), []string{"hooks", event.key}, entry)
		if err != nil {
			return "", err
		}
	}
	return settings, nil
}

// addHook follows path down from v, making what is missing, and appends entry
// to the list at its end.
func addHook(v jsonValue, path []string, entry string) (string, error) {
	switch old := v.text(); {
	case old == "null":
		return v.doc[:v.StartOffset] + v.format(nest(path, entry), v.depth) + v.doc[v.EndOffset:], nil
	case len(path) == 0 && old[0] != '[':
		return "", fmt.Errorf("%s must be a list; fix or remove it", v.describe())
	case len(path) == 0 && regexp.MustCompile(`scopefit(\.exe)?[\\"']* hook\b`).MatchString(old):
		return v.doc, nil
	case len(path) == 0:
		return v.append("", entry), nil
	case old[0] != '{':
		return "", fmt.Errorf("%s must be an object; fix or remove it", v.describe())
	}
	if child := v.child(path[0]); child.key != "" {
		return addHook(child, path[1:], entry)
	}
	return v.append(`"`+path[0]+`": `, nest(path[1:], entry)), nil
}

// nest wraps entry in a list, and that in an object for each key of path.
func nest(path []string, entry string) string {
	if len(path) == 0 {
		return "[" + entry + "]"
	}
	return `{"` + path[0] + `":` + nest(path[1:], entry) + "}"
}

// A jsonValue is a place in a valid JSON document.
type jsonValue struct {
	doc string
	hujson.Value
	key   string // in its parent, if that is an object
	depth int
}

const jsonSpace = " \t\r\n"

func top(doc string) jsonValue {
	value, _ := hujson.Parse([]byte(doc)) // the document is known to be valid
	return jsonValue{doc: doc, Value: value}
}

func (v jsonValue) text() string { return v.doc[v.StartOffset:v.EndOffset] }

func (v jsonValue) describe() string {
	what := "the file"
	if v.key != "" {
		what = `"` + v.key + `"`
	}
	return fmt.Sprintf("line %d: %s", 1+strings.Count(v.doc[:v.StartOffset], "\n"), what)
}

func (v jsonValue) members() (all []jsonValue) {
	for _, member := range v.Value.Value.(*hujson.Object).Members {
		all = append(all, jsonValue{v.doc, member.Value, member.Name.Value.(hujson.Literal).String(), v.depth + 1})
	}
	return all
}

// child returns the last member of that name, which is the one that counts.
func (v jsonValue) child(key string) (found jsonValue) {
	for _, child := range v.members() {
		if child.key == key {
			found = child
		}
	}
	return found
}

// append returns the document with one more member or item at the end of v.
func (v jsonValue) append(label, value string) string {
	before := strings.TrimRight(v.doc[:v.EndOffset-1], jsonSpace)
	if len(before) > v.StartOffset+1 {
		before += ","
	}
	return before + "\n" + v.indent(v.depth+1) + label + v.format(value, v.depth+1) + "\n" + v.indent(v.depth) + v.doc[v.EndOffset-1:]
}

func (v jsonValue) format(value string, depth int) string {
	var out bytes.Buffer
	_ = json.Indent(&out, []byte(value), v.indent(depth), v.indent(1)) // value is our own JSON
	return out.String()
}

// indent goes by the document's first indented line.
func (v jsonValue) indent(depth int) string {
	unit := regexp.MustCompile(`\n[ \t]{1,8}`).FindString(v.doc)
	return strings.Repeat(cmp.Or(unit, "\n  ")[1:], depth)
}
