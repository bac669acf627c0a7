package spec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Edit makes one change, such as "merge 2 3" or "move 7:2".
func (s *Splitter) Edit(edit string) error {
	verb, rest, _ := strings.Cut(edit, " ")
	if !slices.Contains([]string{"auto", "merge", "move", "level", "chunks"}, verb) {
		return fmt.Errorf("unknown command %.40q; help lists them", verb)
	}
	var numbers []int
	for word := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune(" \t,:+", r) }) {
		if n, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, n)
		} else if word != "to" && word != "and" {
			return fmt.Errorf("%.40q is not a number", word)
		}
	}
	switch {
	case verb == "auto":
		s.Auto()
		return nil
	case verb == "merge":
		return s.Merge(numbers...)
	case verb == "move" && len(numbers) == 2:
		return s.Move(numbers[0], numbers[1])
	case verb == "move":
		return errors.New("give the number of a section, then that of a chunk")
	case verb == "level" && len(numbers) == 1:
		return s.ByLevel(numbers[0])
	case verb == "chunks" && len(numbers) == 1:
		return s.Into(numbers[0])
	}
	return errors.New("give one number")
}

// SplitWarnings says what is still wrong with the chunks.
func (f *Feature) SplitWarnings() (warnings []string) {
	for _, c := range f.Work() {
		switch {
		case c.Uncuttable:
			warnings = append(warnings,
				fmt.Sprintf("lines %s are a single %s, too big to cut; shorten it or break it up", c.Lines, c.Unit()))
		case c.Status.AtLeast(Orange):
			warnings = append(warnings, fmt.Sprintf("%s is still %s", c.File, c.Status))
		}
	}
	if f.Finished() && len(f.Work()) > 0 {
		warnings = append(warnings, "every task is ticked, so these chunks repeat finished work")
	}
	return warnings
}
