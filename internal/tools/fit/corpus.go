package main

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/scopefit/scopefit/internal/text"
)

// readCorpus reads a JSON Lines file, which may be gzipped, or train.jsonl in a directory.
func readCorpus[Row any](path string) ([]Row, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, "train.jsonl")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var source io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if source, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}

	var rows []Row
	for decoder := json.NewDecoder(text.NewReader(source)); ; {
		var row Row
		switch err := decoder.Decode(&row); {
		case errors.Is(err, io.EOF) && len(rows) > 0:
			return rows, nil
		case err != nil:
			return nil, fmt.Errorf("%s: row %d: %w", path, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
}

// owner returns the first half of "owner/name". Folds are by owner, since one
// owner's repositories share a style.
func owner(repo string) string {
	name, _, _ := strings.Cut(repo, "/")
	return strings.ToLower(name)
}

// A tally is a share that is being counted.
type tally struct{ hits, total int }

func (t *tally) add(hit bool) {
	t.total++
	if hit {
		t.hits++
	}
}

func (t tally) share() float64 { return float64(t.hits) / float64(t.total) }

func (t tally) String() string {
	if t.total == 0 {
		return "–"
	}
	return fmt.Sprintf("%.1f%% (%d/%d)", 100*t.share(), t.hits, t.total)
}

// printHeader starts a Markdown table.
func printHeader(w io.Writer, names ...string) {
	printRow(w, names...)
	fmt.Fprintln(w, strings.Repeat("|---", len(names))+"|")
}

func printRow(w io.Writer, cells ...string) {
	fmt.Fprintln(w, "| "+strings.Join(cells, " | ")+" |")
}
