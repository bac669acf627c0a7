package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/scopefit/scopefit/internal/sizing"
)

// readRequest fills in the request's text from wherever the user put it.
func (a *app) readRequest(source string, f sizeFlags, req *sizing.Request) error {
	const remedy = `give a file, an issue's URL, or --title "…"`
	inFlags := f.title != "" || f.body != ""
	switch {
	case inFlags && source != "":
		return fmt.Errorf("the request is given twice; leave out %q, or --title and --body", source)
	case inFlags, source == "" && f.comment != "":
		req.Title, req.Body = f.title, f.body
	case source == "" && a.interactive():
		return errors.New("nothing to size; " + remedy)
	default:
		content, err := a.readText(cmp.Or(source, "-"), sizing.MaxBytes)
		if errors.Is(err, fs.ErrNotExist) && strings.Contains(source, " ") {
			return fmt.Errorf("there is no file %q; to size these words, put --title before them", source)
		}
		if err != nil {
			return err
		}
		if isJSONObject(content) {
			return errors.New("the request is JSON, not Markdown; use --batch for JSON Lines, or 'scopefit replay' for a webhook's payload")
		}
		req.Title, req.Body = sizing.SplitTitle(content)
	}
	if strings.TrimSpace(req.Title+req.Body+req.Comment) == "" {
		return errors.New("the request is empty; " + remedy)
	}
	return nil
}

// isJSONObject also holds for the first of many.
func isJSONObject(content string) bool {
	var object map[string]json.RawMessage
	return json.NewDecoder(strings.NewReader(content)).Decode(&object) == nil && len(object) > 0
}
