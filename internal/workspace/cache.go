package workspace

import (
	"os"
	"path/filepath"
	"sync"
)

// A Cache is a folder of small files that can be made again. Only its owner may read it.
type Cache struct {
	Dir string
	// Warn is told of the first failure to write.
	Warn func(error)

	once sync.Once
}

// Load gives nil for a file that cannot be read.
func (c *Cache) Load(name string) []byte {
	content, _ := os.ReadFile(filepath.Join(c.Dir, filepath.FromSlash(name)))
	return content
}

// Store writes a file. An interruption may leave half of one.
func (c *Cache) Store(name string, content []byte) {
	path := filepath.Join(c.Dir, filepath.FromSlash(name))
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		c.once.Do(func() { c.Warn(err) })
	}
}
