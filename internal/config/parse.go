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

// Problems is the error that [Load] returns: each mistake it found, up to
// maxProblems.
type Problems []text.Problem

const maxProblems = 10

func (ps Problems) Error() string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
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

// Parse is [Load] for the keys of one file alone, whatever it extends.
func Parse(file string, data []byte) (Config, error) { return Load(file, data, Parents{}) }

// Load reads a config file over those that it extends, and they over the defaults.
// File is its name in messages. An error of type [Problems] comes with the keys
// that could be read: enough to tell whom to report it to, but not to act on.
func Load(file string, data []byte, parents Parents) (Config, error) {
	d := decoder{file: file}
	cfg := Default()
	layers, err := d.chain(layer{file, d.document(data)}, parents)
	if err != nil || len(d.problems) > 0 {
		// A dry run must stop nothing, even if the rest of its file or its parent cannot be read.
		source, _ := text.Decode(data)
		cfg.DryRun = dryRunLine().MatchString(source)
	}
	if err != nil {
		return cfg, err
	}
	for _, layer := range layers {
		if layer.root == nil {
			continue
		}
		inherited := cfg.Rules
		for i := range inherited {
			inherited[i].At.Inherited = true
		}
		d.file, cfg.Rules, cfg.Extends, cfg.ProbotExtends = layer.file, nil, "", ""
		d.value(layer.root, reflect.ValueOf(&cfg).Elem(), "", "")
		cfg.Rules = append(inherited, cfg.Rules...)
	}
	if len(d.problems) > 0 {
		if _, notUTF8 := text.Decode(data); notUTF8 != nil {
			d.reportError(1, "", notUTF8)
		}
		return cfg, d.problems
	}
	cfg.Warnings = d.warnings
	cfg.Turns.Stated = d.stated
	return cfg, nil
}

var dryRunLine = text.Pattern(`(?mi)^dry_run *: +(true|yes|on)\b`)

// document returns the file's one YAML document, or nil if it has none.
func (d *decoder) document(data []byte) *yaml.Node {
	if len(data) > MaxBytes {
		d.reportError(1, "", text.TooLargeError{Limit: MaxBytes})
		return nil
	}
	source, _ := text.Decode(data) // Load names a wrong encoding beside any problem that it causes
	var root *yaml.Node
	for stream := yaml.NewDecoder(strings.NewReader(unpasted(source))); ; {
		var doc yaml.Node
		switch err := stream.Decode(&doc); {
		case errors.Is(err, io.EOF):
			return root
		case err != nil:
			d.syntaxError(err, source)
			return nil
		case len(doc.Content) == 0 || doc.Content[0].Tag == nullTag:
		case root != nil:
			d.report(doc.Line, "a second YAML document starts here", "remove the --- line")
			return nil
		default:
			root = doc.Content[0]
		}
	}
}

// syntaxError takes the line out of the library's message, which is the only
// place that has it.
func (d *decoder) syntaxError(err error, source string) {
	line, message := 1, strings.TrimPrefix(err.Error(), "yaml: ")
	if m := regexp.MustCompile(`^line (\d+): (.*)`).FindStringSubmatch(message); m != nil {
		line, _ = strconv.Atoi(m[1])
		message = m[2]
	}
	if at, login := unquotedBot(source, line); login != "" && strings.HasPrefix(message, "did not find expected ','") {
		d.report(at, "not valid YAML: within { } or [ ], a name cannot hold brackets",
			fmt.Sprintf("quote the name, as in %q", text.Truncate(login, 60)))
		return
	}
	d.report(line, "not valid YAML: "+text.Truncate(message, 200),
		"indent with spaces, and quote a value that starts with @, * or #")
}

// unquotedBot finds a login such as dependabot[bot] within { } or [ ]. It looks from the
// line that the library reports, which for this mistake is at or before the opening bracket.
func unquotedBot(source string, from int) (line int, login string) {
	bare := regexp.MustCompile(`^[^#]*?(?:^|[\s\[{,])([\w-]+\[bot\])`)
	inFlow := false
	for i, content := range strings.Split(source, "\n") {
		if i+1 < from {
			continue
		}
		found := bare.FindStringSubmatch(content)
		before, _, _ := strings.Cut(content, "[bot]")
		inFlow = inFlow || strings.ContainsAny(before, "{[")
		if found != nil && inFlow {
			return i + 1, found[1]
		}
	}
	return 0, ""
}
