package cli

import (
	"bufio"
	"fmt"
	"strings"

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
			_, taken := s.out.Targets(&f)
			if len(taken) == 0 || s.out.Force {
				return true
			}
			fmt.Fprintf(s.stdout, "  That would overwrite %s; type force to go ahead, or quit.\n", text.Printable(text.Truncate(text.List(taken, "and"), 300)))
		case "force", "--force":
			s.out.Force = true
			return true
		case "q", "quit", "n", "no":
			return false
		case "s", "sections":
			fmt.Fprint(s.stdout, "\n"+spec.SectionsText(splitter.Sections()))
		case "?", "h", "help":
			fmt.Fprint(s.stdout, splitMenu)
		default:
			if err := splitter.Edit(answer); err != nil {
				fmt.Fprintln(s.stdout, "  "+text.Printable(err.Error()))
			} else {
				fmt.Fprint(s.stdout, "\n"+spec.WholePlanText(splitter.Feature()))
			}
		}
	}
}
