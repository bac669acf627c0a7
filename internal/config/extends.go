package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/text"
)

// maxParents bounds a chain of extends, each link of which costs a call to GitHub.
const maxParents = 4

// A Parent is a config file in another repository, named by `extends`.
type Parent struct{ Owner, Repo, Path string }

func (p Parent) String() string { return path.Join(p.Owner, p.Repo, p.Path) }

// Parents is where the files that a config extends come from.
type Parents struct {
	Owner string // of the config's own repository, for a parent named without one; empty leaves that to Read
	// Read returns a file of a default branch. An error of type [Unreadable]
	// becomes one of the [Problems] of the file that named it; any other is passed on.
	Read func(Parent) ([]byte, error)
}

// Unreadable says why a parent cannot be read, where trying again will not help.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

// OnlyUnreadableParents reports whether the files that could be read have no mistake of their own.
func (ps Problems) OnlyUnreadableParents() bool {
	return len(ps) > 0 && !slices.ContainsFunc(ps, func(p text.Problem) bool {
		return !strings.HasPrefix(strings.TrimPrefix(p.Cause, "_"), "extends: ")
	})
}

// A layer is one file of a chain.
type layer struct {
	file string
	root *yaml.Node // nil if the file is empty
}

// chain returns first and all that it extends, the furthest parent first.
func (d *decoder) chain(first layer, parents Parents) ([]layer, error) {
	layers := []layer{first}
	for {
		key, value := extendsOf(layers[0].root)
		if key == nil || parents.Read == nil {
			return layers, nil
		}
		parent, err := parseParent(value.Value, parents.Owner)
		var data []byte
		switch {
		case err != nil:
		case slices.ContainsFunc(layers, func(l layer) bool { return strings.EqualFold(l.file, parent.String()) }):
			err = Unreadable("it extends itself, directly or through others; remove this line")
		case len(layers) > maxParents:
			err = Unreadable(fmt.Sprintf("a config may have at most %d parents, one above another; merge some", maxParents))
		default:
			data, err = parents.Read(parent)
		}
		if _, unreadable := errors.AsType[Unreadable](err); unreadable {
			d.reportError(key.Line, fmt.Sprintf("%s: %q: ", key.Value, text.Truncate(value.Value, 200)), err)
			return layers, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading %s: %w", parent, err)
		}
		parents.Owner, d.file = parent.Owner, parent.String()
		layers = slices.Insert(layers, 0, layer{d.file, d.document(data)})
	}
}

// extendsOf finds the key that names a parent, or gives nil.
func extendsOf(root *yaml.Node) (key, value *yaml.Node) {
	if root == nil || root.Kind != yaml.MappingNode {
		return nil, nil
	}
	for pair := range slices.Chunk(root.Content, 2) {
		if (pair[0].Value == "extends" || pair[0].Value == "_extends") && pair[1].Tag != nullTag {
			return pair[0], pair[1]
		}
	}
	return nil, nil
}

// parseParent reads Probot's form, [OWNER/]REPO[:PATH]. Only YAML files can be
// named, because a message about a parent quotes it.
func parseParent(s, owner string) (Parent, error) {
	m := regexp.MustCompile(`^(?:([\w-]{1,39})/)?([\w.-]{1,100})(?::/?([\w./-]{1,200}))?$`).FindStringSubmatch(strings.TrimSpace(s))
	if m == nil || m[3] != "" && !isYAML(m[3]) || strings.Contains(s, "..") {
		return Parent{}, Unreadable("write OWNER/REPO, or OWNER/REPO:PATH of a .yml file")
	}
	return Parent{cmp.Or(m[1], owner), m[2], cmp.Or(m[3], Path)}, nil
}
