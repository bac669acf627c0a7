package config

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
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

func TestReferenceManual(t *testing.T) {
	root := describe(t, reflect.ValueOf(Default()), "")
	top := table{t: t}
	var sections strings.Builder
	for _, key := range root.keys {
		s := root.Properties[key]
		if s.Items != nil && s.Items.Properties != nil { // a list of sections is shown as one of them
			s.Items.Description, s = s.Description, s.Items
		}
		if s.Properties == nil {
			top.add(key, s)
			continue
		}
		section := table{t: t}
		section.add(key, s)
		fmt.Fprintf(&sections, "\n## %s\n\n%s\n\n%s", key, s.Description, &section)
	}
	testbin.Generated(t, "docs/reference/configuration.md", "\n## Top-level keys\n\n"+top.String()+sections.String(), *update)
}

// A table lists keys. Defaults that are too long for a cell follow it.
type table struct {
	t           *testing.T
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
	if s.Properties != nil {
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
