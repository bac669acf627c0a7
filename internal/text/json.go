package text

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
	"unicode"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ErrNotJSON is the cause of an error of syntax from [DecodeJSON].
var ErrNotJSON = errors.New("not valid JSON")

// DecodeJSON decodes an event that a program sent and is waiting on: json/v2
// takes half the time. With an error comes what was read before it.
func DecodeJSON[T any](data []byte) (value T, err error) {
	err = jsonv2.Unmarshal(data, &value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(broken.ByteOffset), len(data))], []byte("\n"))
		return value, fmt.Errorf("%w on line %d: %w", ErrNotJSON, line, broken.Err)
	}
	return value, ExplainJSON(data, err)
}

// A BadJSONValue is a decoder's complaint about a value. [ExplainJSON] puts the key before it.
type BadJSONValue string

func (b BadJSONValue) Error() string { return string(b) }

// ExplainJSON rewords an error from decoding data for the person who wrote it:
// by line and key, with no names of Go types. It returns nil for nil.
func ExplainJSON(data []byte, err error) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if !bytes.ContainsRune(bytes.TrimSpace(data), '\n') {
			return fmt.Errorf("not valid JSON: %w", err)
		}
		before := data[:max(0, min(int(syntax.Offset), len(data))-1)]
		return fmt.Errorf("not valid JSON on line %d: %w", 1+bytes.Count(before, []byte("\n")), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s is a JSON %s, not %s", jsonKey(wrong.Field), Truncate(wrong.Value, 40), jsonKind(wrong.Type))
	}
	if wrong, ok := errors.AsType[*jsonv2.SemanticError](err); ok {
		key := jsonKey(strings.ReplaceAll(string(wrong.JSONPointer), "/", "."))
		if bad, ok := errors.AsType[BadJSONValue](err); ok {
			return fmt.Errorf("%s %w", key, bad)
		}
		kind := map[jsontext.Kind]string{'"': "string", '0': "number", 't': "boolean", 'f': "boolean", '[': "array", '{': "object"}[wrong.JSONKind]
		return fmt.Errorf("%s is a JSON %s that cannot stand there", key, cmp.Or(kind, "value"))
	}
	if wrong, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("%q is not a time such as 2026-12-31T23:59:00Z", Truncate(wrong.Value, 40))
	}
	return err
}

// jsonKey drops the names of embedded structs, which the decoder puts in a key's path.
func jsonKey(path string) string {
	var keys []string
	for key := range strings.SplitSeq(path, ".") {
		if key != "" && !unicode.IsUpper(rune(key[0])) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return "it"
	}
	return fmt.Sprintf("%q", Truncate(strings.Join(keys, "."), 60))
}

func jsonKind(t reflect.Type) string {
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return jsonKind(t.Elem())
	case zero.CanInt(), zero.CanUint():
		return "a whole number"
	case zero.CanFloat(), t == reflect.TypeFor[json.Number]():
		return "a number"
	case t.Kind() == reflect.String:
		return "text in quotes"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "a list"
	}
	return "an object"
}
