package config

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/text"
)

// A Problem is one mistake in a config file.
type Problem struct {
	File    string
	Line    int
	Message string // the cause and the remedy
}

func (p Problem) Error() string { return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message) }

// Problems is the error that [Parse] returns: each mistake it found, up to
// maxProblems.
type Problems []Problem

const maxProblems = 10

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.Error()
	}
	return strings.Join(lines, "\n")
}

// A keyError lets validate name the key of its section that is at fault, so
// that the problem points at that key's line.
type keyError struct {
	key string
	err error
}

func (e keyError) Error() string { return e.key + ": " + e.err.Error() }

// Parse reads a config file over the defaults. File is its name in messages.
// Any error is of type [Problems], and comes with the keys that could be read:
// enough to tell whom to report it to, but not to act on.
func Parse(file string, data []byte) (Config, error) {
	d := decoder{file: file}
	cfg := Default()
	source, notUTF8 := text.Decode(data)
	if len(data) > MaxBytes {
		d.report(1, "%v", text.TooLargeError{Limit: MaxBytes})
	} else if root := d.document(source); root != nil {
		d.value(root, reflect.ValueOf(&cfg).Elem(), "", "")
	}
	if len(d.problems) > 0 {
		if notUTF8 != nil {
			d.report(1, "%v", notUTF8)
		}
		return cfg, d.problems
	}
	return cfg, nil
}

// document returns the file's one YAML document, or nil if it has none.
func (d *decoder) document(source string) *yaml.Node {
	var root *yaml.Node
	for stream := yaml.NewDecoder(strings.NewReader(source)); ; {
		var doc yaml.Node
		switch err := stream.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			d.syntaxError(err)
			return nil
		case len(doc.Content) == 0 || doc.Content[0].Tag == nullTag:
		case root != nil:
			d.report(doc.Line, "a second YAML document starts here; remove the --- line")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

// syntaxError takes the line out of the library's message, which is the only
// place that has it.
func (d *decoder) syntaxError(err error) {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if m := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
	}
	d.report(line, "not valid YAML: %s; indent with spaces, and quote a value that starts with @, * or #", text.Truncate(message, 200))
}
