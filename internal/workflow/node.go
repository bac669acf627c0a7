package workflow

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/scopefit/scopefit/internal/text"
)

// maxExpanded bounds a file's bytes once its aliases are written out. A few
// lines of aliases to aliases can otherwise stand for billions of values.
const maxExpanded = 4 * MaxBytes

// nodeBytes is what a value counts for besides its text.
const nodeBytes = 16

// expand copies a tree, with each alias replaced by what it names.
func expand(n *yaml.Node, budget *int) (*yaml.Node, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	*budget -= nodeBytes + len(n.Value)
	if *budget < 0 {
		return nil, fmt.Errorf("over %s with its aliases written out; look for an alias that repeats or contains itself", text.Bytes(maxExpanded))
	}
	clone := *n
	clone.Anchor, clone.Content = "", make([]*yaml.Node, len(n.Content))
	for i, child := range n.Content {
		var err error
		if clone.Content[i], err = expand(child, budget); err != nil {
			return nil, err
		}
	}
	return &clone, nil
}

// The functions below accept nil and nodes of any kind, and find nothing in
// them, so that look-ups can be chained.

// pairs yields the keys and values of a mapping.
func pairs(n *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if n == nil || n.Kind != yaml.MappingNode {
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			if !yield(n.Content[i], n.Content[i+1]) {
				return
			}
		}
	}
}

func field(n *yaml.Node, name string) *yaml.Node {
	for key, v := range pairs(n) {
		if key.Value == name {
			return v
		}
	}
	return nil
}

func items(n *yaml.Node) []*yaml.Node {
	if n == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Content
}

func isScalar(n *yaml.Node) bool {
	return n != nil && n.Kind == yaml.ScalarNode && n.Tag != "!!null"
}

// scalars reads what may be written as one scalar or as a list of them.
func scalars(n *yaml.Node) []*yaml.Node {
	if isScalar(n) {
		return []*yaml.Node{n}
	}
	return items(n)
}

func texts(n *yaml.Node) []string {
	var all []string
	for _, s := range scalars(n) {
		all = append(all, s.Value)
	}
	return all
}

func value(n *yaml.Node) Value {
	if !isScalar(n) {
		return Value{}
	}
	v := Value{Text: n.Value, Line: n.Line, literal: n.Style&yaml.LiteralStyle != 0}
	if v.literal || n.Style&yaml.FoldedStyle != 0 {
		v.Line++ // the node's line is that of the "|" or ">"
	}
	return v
}

func mapping(n *yaml.Node) Mapping {
	var m Mapping
	for key, v := range pairs(n) {
		m = append(m, Entry{Key: key.Value, KeyLine: key.Line, Value: value(v)})
	}
	return m
}

// anyText reports whether the text of any node in the tree matches.
func anyText(n *yaml.Node, match func(string) bool) bool {
	return n != nil && (match(n.Value) || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return anyText(child, match) }))
}

// oneLine writes a node of any kind in flow style.
func oneLine(n *yaml.Node) Value {
	if n == nil {
		return Value{}
	}
	flatten(n)
	return Value{Text: strings.TrimSpace(encode(n)), Line: n.Line}
}

func flatten(n *yaml.Node) {
	n.HeadComment, n.LineComment, n.FootComment = "", "", ""
	n.Style &^= yaml.LiteralStyle | yaml.FoldedStyle
	if n.Kind != yaml.ScalarNode {
		n.Style = yaml.FlowStyle
	}
	for _, child := range n.Content {
		flatten(child)
	}
}

func encode(n *yaml.Node) string {
	var b strings.Builder
	enc := yaml.NewEncoder(&b)
	enc.SetIndent(2)
	// What the parser produced, the encoder can write, and a Builder takes it all.
	_ = enc.Encode(n)
	_ = enc.Close()
	return b.String()
}

func encodeField(n *yaml.Node, name string) string {
	for key, v := range pairs(n) {
		if key.Value == name {
			return encode(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, v}})
		}
	}
	return ""
}
