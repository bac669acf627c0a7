package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/text"
)

const nullTag = "!!null"

// A decoder fills a Config from YAML nodes. The library's own strict mode
// knows neither ranges nor choices, and cannot say what would have been right.
type decoder struct {
	file     string
	problems Problems
	warnings Problems
	stated   []string // see [Turns.Stated]
	values   int      // decoded so far
}

// maxValues is more than a file can hold, unless aliases multiply its lists.
const maxValues = MaxBytes

// retiredKeys says, of each key that a release once read, why it is now ignored.
var retiredKeys = map[string]string{
	"spec.calibrated": "the estimate's fitted constants are part of each release",
}

type validator interface{ validate() error }

func (d *decoder) report(line int, cause, remedy string) {
	if len(d.problems) < maxProblems {
		d.problems = append(d.problems, text.Problem{File: d.file, Line: line, Cause: cause, Remedy: remedy})
	}
}

// reportError reports an error about a subject, such as a key.
func (d *decoder) reportError(line int, subject string, err error) {
	p := text.ProblemFrom(d.file, line, err)
	d.report(line, subject+p.Cause, p.Remedy)
}

// value decodes node into v, which is the key with the given dotted name.
func (d *decoder) value(node *yaml.Node, v reflect.Value, name string, tag reflect.StructTag) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	d.values++
	switch {
	case d.values > maxValues:
		d.report(node.Line, name+": with its aliases the config has over "+text.Commas(maxValues)+" values", "shorten the lists")
	case node.Tag == nullTag: // a key with nothing after it keeps its default
	case v.Kind() == reflect.Pointer: // where false differs from not set
		v.Set(reflect.New(v.Type().Elem()))
		d.value(node, v.Elem(), name, tag)
	case v.Kind() == reflect.Struct:
		d.section(node, v, name)
	case v.Kind() == reflect.Map:
		d.table(node, v, name, tag)
	case v.Kind() == reflect.Slice:
		d.list(node, v, name, tag)
	case node.Kind != yaml.ScalarNode:
		d.report(node.Line, name+": give a single value, not a list or keys", "")
	default:
		if slices.Contains(finalKeys, name) {
			d.stated = append(d.stated, name)
		}
		if err := setScalar(v, unquoted(node.Value), tag); err != nil {
			d.reportError(node.Line, fmt.Sprintf("%s: %q is ", name, text.Truncate(node.Value, 60)), err)
		}
	}
}

func (d *decoder) section(node *yaml.Node, v reflect.Value, name string) {
	var keys []string
	fields := map[string]reflect.StructField{}
	validators := []reflect.Value{v}
	for _, field := range reflect.VisibleFields(v.Type()) {
		if key := field.Tag.Get("yaml"); field.Anonymous {
			validators = append(validators, v.FieldByIndex(field.Index))
		} else if key != "" {
			keys, fields[key] = append(keys, key), field
		} else if field.Type == reflect.TypeFor[Place]() {
			v.FieldByIndex(field.Index).Set(reflect.ValueOf(Place{File: d.file, Line: node.Line}))
		}
	}
	if node.Kind != yaml.MappingNode {
		d.report(node.Line, fmt.Sprintf("%sgive keys here, such as %q", prefix(name, ": "), keys[0]+": …"), "")
		return
	}
	before := len(d.problems)
	lines := d.pairs(node, name, func(key, value *yaml.Node) {
		dotted := prefix(name, ".") + text.Truncate(key.Value, 60)
		field, known := fields[key.Value]
		if why, isRetired := retiredKeys[dotted]; isRetired {
			cause := dotted + " is no longer used, because " + why
			d.warnings = append(d.warnings, text.Problem{File: d.file, Line: key.Line, Cause: cause, Remedy: "remove it"})
			return
		}
		if !known {
			meant := cmp.Or(misplaced(v.Type(), key.Value), prefix(name, ".")+text.Nearest(key.Value, keys))
			d.report(key.Line, fmt.Sprintf("unknown key %q", dotted), fmt.Sprintf("did you mean %q?", meant))
			return
		}
		into, reported := v.FieldByIndex(field.Index), len(d.problems)
		d.value(value, into, dotted, field.Tag)
		if v.Type() == reflect.TypeFor[When]() && len(d.problems) == reported && (into.IsZero() || into.Kind() == reflect.Slice && into.Len() == 0) {
			d.report(key.Line, dotted+": it is empty, so the rule would apply to everything", "give it a value, or remove it")
		}
	})
	for _, section := range validators {
		check, ok := section.Interface().(validator)
		if !ok || len(d.problems) > before {
			continue
		}
		err := check.validate()
		if keyed, ok := errors.AsType[keyError](err); ok {
			d.reportError(max(lines[keyed.key], node.Line), prefix(name, "."), err)
		} else if err != nil {
			d.reportError(node.Line, prefix(name, ": "), err)
		}
	}
}

// pairs visits each key of a mapping once, and returns the line of each.
func (d *decoder) pairs(node *yaml.Node, name string, visit func(key, value *yaml.Node)) map[string]int {
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if first, repeated := lines[key.Value]; repeated {
			dotted := prefix(name, ".") + text.Truncate(key.Value, 60)
			d.report(key.Line, fmt.Sprintf("%q is already set on line %d", dotted, first), "keep one")
			continue
		}
		lines[key.Value] = key.Line
		visit(key, pair[1])
	}
	return lines
}

// table merges the user's entries over the default ones.
func (d *decoder) table(node *yaml.Node, v reflect.Value, name string, tag reflect.StructTag) {
	if node.Kind != yaml.MappingNode {
		d.report(node.Line, name+`: give lines of "name: value"`, "")
		return
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	d.pairs(node, name, func(key, value *yaml.Node) {
		index := reflect.ValueOf(key.Value).Convert(v.Type().Key())
		entry := reflect.New(v.Type().Elem()).Elem()
		if old := v.MapIndex(index); old.IsValid() {
			entry.Set(old)
		}
		d.value(value, entry, name+"."+text.Printable(text.Truncate(key.Value, 60)), tag)
		v.SetMapIndex(index, entry)
	})
}

// list replaces the default list. A single value is a list of one, or of what its commas separate.
func (d *decoder) list(node *yaml.Node, v reflect.Value, name string, tag reflect.StructTag) {
	items := node.Content
	if node.Kind != yaml.SequenceNode {
		items = []*yaml.Node{node}
	}
	if node.Kind == yaml.ScalarNode {
		items = nil
		for _, value := range commaSeparated(node.Value) {
			items = append(items, &yaml.Node{Kind: yaml.ScalarNode, Value: value, Line: node.Line})
		}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if item.Tag == nullTag {
			d.report(item.Line, name+": an item is empty", "remove it or give it a value")
		}
		d.value(item, v.Index(i), name, tag)
	}
}

// setScalar's errors complete the sentence `"value" is …`.
func setScalar(v reflect.Value, s string, tag reflect.StructTag) error {
	switch {
	case v.Type() == reflect.TypeFor[time.Duration]():
		duration, err := time.ParseDuration(s)
		if err != nil || duration < 0 {
			return errors.New("not a duration; write it like 90s, 30m or 6h")
		}
		v.SetInt(int64(duration))
	case v.Kind() == reflect.Bool:
		word, err := choose(s, []string{"true", "false", "yes", "no", "on", "off"})
		if err != nil {
			return errors.New("neither true nor false")
		}
		v.SetBool(word == "true" || word == "yes" || word == "on")
	case v.CanInt():
		n, err := strconv.ParseInt(strings.ReplaceAll(s, "_", ""), 10, 32)
		if err != nil {
			return errors.New("not a whole number under two billion; use digits only")
		}
		v.SetInt(n)
		return checkRange(float64(n), tag)
	case v.CanFloat():
		n, err := strconv.ParseFloat(s, 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return errors.New("not a number; write it like 0.9 or 25, with no unit")
		}
		v.SetFloat(n)
		return checkRange(n, tag)
	case tag.Get("enum") != "":
		choice, err := choose(s, strings.Split(tag.Get("enum"), ","))
		v.SetString(choice)
		return err
	default:
		v.SetString(s)
	}
	return nil
}

func choose(s string, choices []string) (string, error) {
	for _, choice := range choices {
		if strings.EqualFold(s, choice) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("not %s; did you mean %q?", text.List(choices, "or"), text.Nearest(s, choices))
}

func checkRange(n float64, tag reflect.StructTag) error {
	if least, err := strconv.ParseFloat(tag.Get("min"), 64); err == nil && n < least {
		return fmt.Errorf("too low; the least is %s", tag.Get("min"))
	}
	if most, err := strconv.ParseFloat(tag.Get("max"), 64); err == nil && n > most {
		return fmt.Errorf("too high; the most is %s", tag.Get("max"))
	}
	return nil
}

// prefix is name with a separator after it, or nothing at the top level.
func prefix(name, separator string) string {
	if name == "" {
		return ""
	}
	return name + separator
}
