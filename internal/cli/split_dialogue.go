package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/report"
	"github.com/scopefit/scopefit/internal/spec"
	"github.com/scopefit/scopefit/internal/text"
)

const splitMenu = `  accept      write the files       sections   list the sections by number
  merge 2 3   join chunks 2 and 3   move 7 2   give section 7 to chunk 2
  level 2     cut at ## headings    chunks 4   cut into 4 even chunks
  auto        start again           quit       write nothing
`

// discuss lets a person change the split, and reports whether they accept it.
func (s *specSplit) discuss(splitter *spec.Splitter) bool {
	fmt.Fprint(s.stdout, splitMenu)
	for answers := bufio.NewScanner(s.stdin); ; {
		fmt.Fprint(s.stdout, "\nsplit [accept]> ")
		if !answers.Scan() {
			fmt.Fprintln(s.stdout)
			return false
		}
		switch answer := strings.ToLower(strings.TrimSpace(answers.Text())); answer {
		case "", "a", "accept", "y", "yes":
			// Asking here keeps the person's changes, which a refusal would lose.
			f := splitter.Feature()
			_, taken := s.targets(&f)
			if len(taken) == 0 || s.force {
				return true
			}
			fmt.Fprintf(s.stdout, "  That would overwrite %s; type force to go ahead, or quit.\n", text.Printable(text.Truncate(text.List(taken, "and"), 300)))
		case "force", "--force":
			s.force = true
			return true
		case "q", "quit", "n", "no":
			return false
		case "s", "sections":
			fmt.Fprint(s.stdout, "\n"+report.SpecSectionsText(splitter.Sections()))
		case "?", "h", "help":
			fmt.Fprint(s.stdout, splitMenu)
		default:
			if err := applyEdit(splitter, answer); err != nil {
				fmt.Fprintln(s.stdout, "  "+text.Printable(err.Error()))
			} else {
				fmt.Fprint(s.stdout, "\n"+report.SpecWholePlanText(splitter.Feature()))
			}
		}
	}
}

// applyEdit makes one change, such as "merge 2 3" or "move 7:2".
func applyEdit(splitter *spec.Splitter, edit string) error {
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
		splitter.Auto()
		return nil
	case verb == "merge":
		return splitter.Merge(numbers...)
	case verb == "move" && len(numbers) == 2:
		return splitter.Move(numbers[0], numbers[1])
	case verb == "move":
		return errors.New("give the number of a section, then that of a chunk")
	case verb == "level" && len(numbers) == 1:
		return splitter.ByLevel(numbers[0])
	case verb == "chunks" && len(numbers) == 1:
		return splitter.Into(numbers[0])
	}
	return errors.New("give one number")
}
