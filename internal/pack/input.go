package pack

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/survey"
	"github.com/scopefit/scopefit/internal/text"
)

// The limits on a JSON input.
const (
	MaxInputBytes = 32 << 20
	MaxItems      = 100_000
)

const inputExample = `{"task": "Fix the crash", "context": {"issue": "…", "comments": ["…", "…"]}}`

// ParseInput reads a task, its context and any strategies from JSON. The context keeps the
// order in which it is written.
func ParseInput(source string) (Input, []config.Strategy, error) {
	if strings.TrimSpace(source) == "" {
		return Input{}, nil, errors.New("it is empty; give JSON such as " + inputExample)
	}
	var wire struct {
		Task       string
		Context    json.RawMessage
		Strategies []string
	}
	if err := json.Unmarshal([]byte(source), &wire); err != nil {
		return Input{}, nil, explainJSON(source, err)
	}
	if err := checkKeys(source); err != nil {
		return Input{}, nil, err
	}
	if strings.TrimSpace(wire.Task) == "" {
		return Input{}, nil, errors.New(`"task" is missing or empty; give JSON such as ` + inputExample)
	}
	strategies, err := config.ParseStrategies(wire.Strategies)
	if err != nil {
		return Input{}, nil, err
	}
	items, err := parseContext(string(wire.Context))
	return Input{Task: wire.Task, Items: items}, strategies, err
}

// checkKeys refuses an unknown key, whose text would otherwise be lost without a word.
func checkKeys(source string) error {
	var keys map[string]json.RawMessage
	if err := json.Unmarshal([]byte(source), &keys); err != nil {
		return err
	}
	known := []string{"task", "context", "strategies"}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		if lower := strings.ToLower(key); lower != "id" && !slices.Contains(known, lower) {
			return fmt.Errorf("unknown key %q; did you mean %q? Material goes under \"context\", and limits are flags",
				text.Truncate(key, 60), text.Nearest(key, known))
		}
	}
	return nil
}

func explainJSON(source string, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + strings.Count(source[:max(0, min(int(syntax.Offset), len(source))-1)], "\n")
		return fmt.Errorf("line %d: not valid JSON: %w; give one object such as %s", line, err, inputExample)
	}
	switch mismatch, _ := errors.AsType[*json.UnmarshalTypeError](err); {
	case mismatch != nil && strings.EqualFold(mismatch.Field, "task"):
		return errors.New(`"task" must be a string`)
	case mismatch != nil && strings.EqualFold(mismatch.Field, "strategies"):
		return errors.New(`"strategies" must be a list of names, such as ["prune", "cut"]`)
	}
	return errors.New("it is not a JSON object; give one such as " + inputExample)
}

// parseContext reads valid JSON token by token, since a map would lose the order.
func parseContext(source string) ([]Item, error) {
	if source == "" || source == "null" {
		return nil, nil
	}
	decoder := json.NewDecoder(strings.NewReader(source))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		return nil, errors.New(`"context" must be an object that gives each name a string or a list of strings`)
	}
	var items []Item
	for decoder.More() {
		token, _ := decoder.Token()
		name, _ := token.(string)
		var value json.RawMessage
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		var values []json.RawMessage
		isList := json.Unmarshal(value, &values) == nil
		if !isList {
			values = []json.RawMessage{value}
		}
		if len(items)+len(values) > MaxItems {
			return nil, fmt.Errorf("the context has more than the limit of %s; join or leave out some", text.Count(MaxItems, "item"))
		}
		for i, value := range values {
			item, err := parseItem(value)
			if err != nil {
				return nil, fmt.Errorf("context %q, item %d: %w", text.Truncate(name, 60), i+1, err)
			}
			item.Name, item.Kind = name, kindOf(name, isList)
			if isList {
				item.Index = i + 1
			}
			items = append(items, item)
		}
	}
	return items, nil
}

// parseItem takes a string, or an object that also says who wrote it, when and about what.
func parseItem(value json.RawMessage) (Item, error) {
	var item Item
	if json.Unmarshal(value, &item.Text) == nil {
		// A thread that was flattened to strings often starts each with its author.
		if login, _, found := strings.Cut(item.Text, "[bot]"); found && len(login) < 50 && !strings.ContainsAny(login, " \n") {
			item.Author, item.Bot = strings.TrimLeft(login, "@*[")+"[bot]", true
		}
		return item, nil
	}
	var wire struct {
		Body         *string
		Author, Path string
		Line         int
		CreatedAt    time.Time `json:"created_at"`
	}
	if json.Unmarshal(value, &wire) != nil || wire.Body == nil {
		return Item{}, errors.New(`give a string, or an object such as {"body": "…", "author": "ada", "created_at": "2026-01-31T09:00:00Z", "path": "main.go", "line": 12}`)
	}
	return Item{
		Text: *wire.Body, Author: wire.Author, Bot: strings.HasSuffix(wire.Author, "[bot]"),
		At: wire.CreatedAt, Place: place(wire.Path, wire.Line),
	}, nil
}

// place names a line of a file, or the whole file if line is 0.
func place(file string, line int) string {
	if line > 0 {
		return fmt.Sprintf("%s:%d", file, line)
	}
	return file
}

// kindOf judges an item by its name. Any other list is taken for a thread.
func kindOf(name string, isList bool) Kind {
	name = strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(name)))
	switch name {
	case "issue", "issue_body", "title", "body", "description", "pr", "pr_body", "pull_request":
		return Subject
	case "diff", "patch":
		return Diff
	case "file", "files", "code", "snippets":
		return Code
	case "spec", "specs", "docs", "documents", "log", "logs":
		return Document
	}
	switch {
	case survey.Language(name) != "":
		return Code
	case isList:
		return Comment
	}
	return Document
}
