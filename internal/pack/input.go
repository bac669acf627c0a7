package pack

import (
	"cmp"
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
		Task       string          `json:"task"`
		Context    json.RawMessage `json:"context"`
		Strategies []string        `json:"strategies"`
	}
	if err := json.Unmarshal([]byte(source), &wire); err != nil {
		return Input{}, nil, fmt.Errorf("%w; give JSON such as %s", text.ExplainJSON([]byte(source), err), inputExample)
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
		Body           *string   `json:"body"`
		Text           *string   `json:"text"`
		Author         account   `json:"author"`
		User           account   `json:"user"`
		Path           string    `json:"path"`
		Line           int       `json:"line"`
		CreatedAt      time.Time `json:"created_at"`
		CreatedAtCamel time.Time `json:"createdAt"`
	}
	if err := json.Unmarshal(value, &wire); err != nil && value[0] == '{' {
		return Item{}, text.ExplainJSON(value, err)
	}
	if cmp.Or(wire.Body, wire.Text) == nil {
		return Item{}, errors.New(`give a string, or an object such as {"body": "…", "author": "ada", "created_at": "2026-01-31T09:00:00Z", "path": "main.go", "line": 12}`)
	}
	author := string(cmp.Or(wire.Author, wire.User))
	return Item{
		Text: *cmp.Or(wire.Body, wire.Text), Author: author, Bot: strings.HasSuffix(author, "[bot]") || author == "github-actions",
		At: cmp.Or(wire.CreatedAt, wire.CreatedAtCamel), Path: wire.Path, Line: wire.Line,
	}, nil
}

// An account is a login, given as a string or in the object that GitHub's API and gh print.
type account string

func (a *account) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) == nil {
		return nil
	}
	var user struct{ Login string }
	err := json.Unmarshal(data, &user)
	*a = account(user.Login)
	return err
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
