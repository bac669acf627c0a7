package config

import "strings"

// Labels reports whether oversized issues get a label.
func (o Oversize) Labels() bool {
	switch strings.ToLower(o.Label) {
	case "", "off", "false", "no", "none":
		return false
	}
	return true
}
