package adopt

import (
	"fmt"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A collector is what differs between the collectors of two repositories.
type collector struct {
	action  string
	runner  string   // as YAML on one line
	follows []string // patterns for the names of workflows; none in a collector that only runs daily
}

// The concurrency group is the job's, so that a run which is skipped displaces no waiting one. It
// is one for each workflow, so that the run which does displace another reads the same list.
const collectorText = `# Written by scopefit adopt. It adds Claude's runs, from their logs, to the branch
# scopefit/ledger. Limits count from those, and caps are learned from them.
# It checks out nothing, and runs nothing from the runs that it reads.
name: scopefit audit

on:
  workflow_run:
    types: [completed]
    workflows:
%s  # The first run, on the merge of this file, reads the last month.
  push:
    branches: ["**"]
    paths: [` + CollectorPath + `]
  # The daily run catches up, and its summary shows what the runs cost.
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  audit:
    if: >-
      github.event.workflow_run.conclusion != 'skipped' &&
      (github.event_name != 'push' || github.ref_name == github.event.repository.default_branch)
    runs-on: %s
    timeout-minutes: 20
    concurrency: scopefit-audit-${{ github.event.workflow_run.workflow_id || 'all' }}
    permissions:
      actions: read
      contents: write
    steps:
      - uses: %s
        with:
          command: audit
`

// dailyCollectorText is what the first release wrote. It is here so that adopt can tell it from an edited one.
const dailyCollectorText = `# Written by scopefit adopt. It adds Claude's past runs, from their logs, to the
# branch scopefit/ledger, and caps are learned from those. Its summary shows what they cost.
name: scopefit audit

on:
  schedule:
    - cron: "23 4 * * *"
  workflow_dispatch:

permissions: {}

concurrency: scopefit-audit

jobs:
  audit:
    runs-on: %s
    timeout-minutes: 20
    permissions:
      actions: read
      contents: write
    steps:
      - uses: %s
        with:
          command: audit
`

func (c collector) text() string {
	if len(c.follows) == 0 {
		return fmt.Sprintf(dailyCollectorText, c.runner, c.action)
	}
	var list strings.Builder
	for _, pattern := range c.follows {
		fmt.Fprintf(&list, "      - %q\n", pattern) // YAML has all of Go's escapes
	}
	return fmt.Sprintf(collectorText, list.String(), c.runner, c.action)
}

// parseCollector also reports whether the file is as adopt wrote it, apart from its pin, runner and list.
func parseCollector(w workflow.Workflow) (c collector, unedited bool) {
	content := text.NormalizeLines(w.Source)
	restOfLine := func(start string) string {
		_, rest, _ := strings.Cut(content, start)
		line, _, _ := strings.Cut(rest, "\n")
		return line
	}
	trigger, _ := w.Trigger(event.WorkflowRun)
	c = collector{action: restOfLine("- uses: "), runner: restOfLine("runs-on: "), follows: trigger.Workflows}
	return c, content == c.text()
}
