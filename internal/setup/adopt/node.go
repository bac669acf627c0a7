package adopt

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// An entry is a key of a mapping, and its value. Both are nil if it is absent.
type entry struct {
	parent     *yaml.Node
	index      int // of the key
	key, value *yaml.Node
}

// find ignores case, as GitHub does for inputs. It does not look through an
// alias, whose bytes are elsewhere.
func find(mapping *yaml.Node, key string) entry {
	if mapping != nil && mapping.Kind == yaml.MappingNode {
		for i := 0; i < len(mapping.Content); i += 2 {
			if strings.EqualFold(mapping.Content[i].Value, key) {
				return entry{mapping, i, mapping.Content[i], mapping.Content[i+1]}
			}
		}
	}
	return entry{parent: mapping}
}

func (e entry) exists() bool { return e.key != nil }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

func isBlock(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

func isQuoted(n *yaml.Node) bool {
	return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}

// isShared reports whether an edit to the node would show elsewhere too.
func (s source) isShared(n *yaml.Node) bool {
	return n != nil && (n.Kind == yaml.AliasNode || n.Anchor != "" && contains(s.root, func(other *yaml.Node) bool { return other.Alias == n }))
}

// contains reports whether any node of the tree matches.
func contains(n *yaml.Node, match func(*yaml.Node) bool) bool {
	return n != nil && (match(n) || slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return contains(child, match) }))
}
