package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/test/testbin"
	"github.com/scopefit/scopefit/internal/text"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema and the manual's tables of keys")

// A schema is the part of JSON Schema (draft 7) that the config's tags can say.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        types              `json:"type"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Minimum     json.Number        `json:"minimum,omitempty"`
	Maximum     json.Number        `json:"maximum,omitempty"`
	Default     json.RawMessage    `json:"default,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`

	keys   []string // of Properties, in the struct's order
	phrase string   // the type in words
}

type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

// describe builds the schema of a key from its default value and its tags.
func describe(t *testing.T, v reflect.Value, tag reflect.StructTag) *schema {
	switch v.Kind() {
	case reflect.Pointer:
		return describe(t, reflect.Zero(v.Type().Elem()), tag)
	case reflect.Struct:
		s := &schema{Type: types{"object", "null"}, Properties: map[string]*schema{}, Others: json.RawMessage("false")}
		for _, field := range reflect.VisibleFields(v.Type()) {
			key := field.Tag.Get("yaml")
			if field.Anonymous || key == "" {
				continue
			}
			value := v.FieldByIndex(field.Index)
			child := describe(t, value, field.Tag)
			child.Description = field.Tag.Get("doc")
			if value.Kind() != reflect.Struct {
				child.Default = encodeDefault(t, value)
			}
			s.keys, s.Properties[key] = append(s.keys, key), child
		}
		s.phrase = "`{" + strings.Join(s.keys, ", ") + "}`"
		return s
	case reflect.Map:
		entry := describe(t, reflect.Zero(v.Type().Elem()), tag)
		return &schema{Type: types{"object", "null"}, Others: mustJSON(t, entry), phrase: "by name: " + entry.phrase}
	case reflect.Slice: // a single value is a list of one
		item := describe(t, reflect.Zero(v.Type().Elem()), tag)
		item.dropDefaults()
		return &schema{Type: types{"array", item.Type[0], "null"}, Items: item, phrase: "list of " + item.phrase}
	}
	return describeScalar(v, tag)
}

// dropDefaults is for the items of a list, whose zero values mean "not set".
func (s *schema) dropDefaults() {
	s.Default = nil
	for _, child := range s.Properties {
		child.dropDefaults()
	}
}

func describeScalar(v reflect.Value, tag reflect.StructTag) *schema {
	s := &schema{Minimum: json.Number(tag.Get("min")), Maximum: json.Number(tag.Get("max"))}
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		return &schema{Type: types{"string"}, Pattern: `^([0-9.]+(ms|s|m|h))+$`, phrase: "duration"}
	case v.Kind() == reflect.Bool:
		s.Type, s.phrase = types{"boolean"}, "boolean"
	case v.CanInt():
		s.Type, s.phrase = types{"integer"}, "integer"
	case v.CanFloat():
		s.Type, s.phrase = types{"number"}, "number"
	case tag.Get("enum") != "":
		s.Type, s.Enum = types{"string"}, strings.Split(tag.Get("enum"), ",")
		s.phrase = text.List(strings.Fields("`"+strings.Join(s.Enum, "` `")+"`"), "or")
	default:
		s.Type, s.phrase = types{"string"}, "text"
	}
	switch {
	case s.Minimum != "" && s.Maximum != "":
		s.phrase += fmt.Sprintf(", %s–%s", s.Minimum, s.Maximum)
	case s.Minimum != "":
		s.phrase += " from " + s.Minimum.String()
	case s.Maximum != "":
		s.phrase += " up to " + s.Maximum.String()
	}
	return s
}

// encodeDefault writes a value as a config file would, or nothing for an empty one.
func encodeDefault(t *testing.T, v reflect.Value) json.RawMessage {
	if d, ok := v.Interface().(time.Duration); ok {
		return mustJSON(t, strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(d.String()))
	}
	switch v.Kind() {
	case reflect.Struct:
		keys := map[string]json.RawMessage{}
		for _, field := range reflect.VisibleFields(v.Type()) {
			if key := field.Tag.Get("yaml"); !field.Anonymous && key != "" {
				keys[key] = encodeDefault(t, v.FieldByIndex(field.Index))
			}
		}
		return mustJSON(t, keys)
	case reflect.Map:
		entries := map[string]json.RawMessage{}
		for name, entry := range v.Seq2() {
			entries[name.String()] = encodeDefault(t, entry)
		}
		if len(entries) == 0 {
			return nil
		}
		return mustJSON(t, entries)
	case reflect.Pointer:
		return nil
	case reflect.Slice, reflect.String:
		if v.Len() == 0 {
			return nil
		}
	}
	return mustJSON(t, v.Interface())
}

func mustJSON[T any](t *testing.T, v T) json.RawMessage {
	t.Helper()
	data, err := json.Marshal(v)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestReferenceSchema(t *testing.T) {
	root := describe(t, reflect.ValueOf(Default()), "")
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", Path
	data, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	testbin.Generated(t, "docs/scopefit.schema.json", string(data)+"\n", *update)
}

// tuning lists the keys, and the groups of keys, that the manual keeps apart because few people need them.
var tuning = []string{
	"github_tools", "complexity", "scope", "loops", "tokens", "pack", "scan",
	"turns.per_point", "turns.size_weight", "turns.per_doubling", "turns.learning",
	"record.backoff", "record.denial_share", "record.passing_errors", "record.lasting_errors",
	"record.test_commands", "record.test_failures", "hook.quiet_below", "hook.planning",
	"spec.stack", "spec.tdd", "spec.classic", "spec.complexity", "spec.coupling", "spec.function_points", "spec.plan",
}

func isTuning(key string) bool {
	return slices.ContainsFunc(tuning, func(group string) bool { return strings.HasPrefix(key+".", group+".") })
}

func TestReferenceManual(t *testing.T) {
	root := describe(t, reflect.ValueOf(Default()), "")
	var settings, advanced strings.Builder
	write := func(heading, about string, keys []string) {
		usual, tuned := table{t: t}, table{t: t, tuning: true}
		for _, key := range keys {
			usual.add(key, section(root.Properties[key]))
			tuned.add(key, section(root.Properties[key]))
		}
		if usual.rows.Len() > 0 {
			fmt.Fprintf(&settings, "\n### %s\n\n%s%s", heading, about, &usual)
			heading, about = heading+", continued", ""
		}
		if tuned.rows.Len() > 0 {
			fmt.Fprintf(&advanced, "\n### %s\n\n%s%s", heading, about, &tuned)
		}
	}
	isSection := func(key string) bool { return section(root.Properties[key]).Properties != nil }
	write("Top-level keys", "", slices.DeleteFunc(slices.Clone(root.keys), isSection))
	for _, key := range root.keys {
		if isSection(key) {
			write(key, root.Properties[key].Description+"\n\n", []string{key})
		}
	}
	page := "\n## Settings\n" + settings.String() +
		"\n## Tuning\n\nThese keys adjust scopefit's formulas and patterns. Few repositories need any of them.\n" + advanced.String()
	testbin.Generated(t, "docs/reference/configuration.md", page, *update)
}

// section shows a list of sections, such as the rules, as one of them.
func section(s *schema) *schema {
	if s.Items == nil || s.Items.Properties == nil {
		return s
	}
	item := *s.Items
	item.Description = s.Description
	return &item
}

// A table lists either the tuning keys or the others. Defaults that are too long for a cell follow it.
type table struct {
	t           *testing.T
	tuning      bool
	rows, below strings.Builder
}

func (tb *table) String() string {
	return "| Key | Values | Default | Meaning |\n|---|---|---|---|\n" + tb.rows.String() + tb.below.String()
}

func (tb *table) add(name string, s *schema) {
	if s.Description == "" {
		tb.t.Errorf("the key %s has no doc tag", name)
	}
	for _, key := range s.keys {
		tb.add(name+"."+key, s.Properties[key])
	}
	if s.Properties != nil || isTuning(name) != tb.tuning {
		return
	}
	shown := "none"
	if len(s.Default) > 100 {
		shown = "below"
		fmt.Fprintf(&tb.below, "\n<details><summary>Default of <code>%s</code></summary>\n\n```yaml\n%s```\n\n</details>\n", name, tb.yaml(s.Default, 0))
	} else if s.Default != nil {
		shown = "`" + strings.TrimSpace(tb.yaml(s.Default, yaml.FlowStyle)) + "`"
	}
	cell := strings.NewReplacer("|", `\|`).Replace
	fmt.Fprintf(&tb.rows, "| `%s` | %s | %s | %s |\n", name, s.phrase, cell(shown), cell(s.Description))
}

// yaml rewrites JSON with no more quotes than YAML needs.
func (tb *table) yaml(data json.RawMessage, style yaml.Style) string {
	var doc yaml.Node
	if err := yaml.Unmarshal(data, &doc); err != nil {
		tb.t.Fatal(err)
	}
	unquote(&doc)
	doc.Content[0].Style = style
	out, err := yaml.Marshal(&doc)
	if err != nil {
		tb.t.Fatal(err)
	}
	return string(out)
}

func unquote(n *yaml.Node) {
	n.Style &^= yaml.DoubleQuotedStyle
	for _, child := range n.Content {
		unquote(child)
	}
}
