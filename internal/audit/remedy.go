package audit

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/workflow"
)

// A remedy is what mends a finding.
type remedy struct {
	advice string // in a few words; findings with the same advice become one [Action]
	edit   string // lines for the workflow, under a comment that says where they go
	rule   string // the effect of a rule for the config, which applies only to an adopted job
	adopt  bool   // adopting the job is the remedy
	done   bool   // the latest run shows that it has been applied

	saves      float64 // a share of the job's cost
	assumption string  // on which that rests
}

const inArgs = "# In the step's claude_args:\n"

// forJob leaves out what cannot work for the job. The caller of a shared workflow has no agent
// step to adopt, and no collector, so it gets a rule only if its runs show that rules reach it.
func (s subject) forJob(r remedy) remedy {
	log := s.latest().Log
	r.adopt = (r.adopt || r.rule != "") && !log.Recorded && log.Shared == ""
	if log.Shared != "" && !log.Recorded {
		r.rule = ""
	}
	if r.rule != "" {
		r.edit = strings.Replace(r.edit, inArgs, "# Use the config below, or put this in the step's claude_args:\n", 1)
	} else if r.adopt {
		r.edit = strings.Replace(r.edit, inArgs, "# Adopt the workflow, or put this in the step's claude_args:\n", 1)
	}
	if log.Shared != "" && strings.Contains(r.edit, "the step's") {
		r.edit = "# The step is in " + yamlString(log.Shared) + ".\n" + r.edit
	}
	if log.Recorded { // the agent's own input only takes that step's output
		r.edit = strings.Replace(r.edit, "the step's claude_args", "the scopefit step's claude_args", 1)
	}
	return r
}

// fix is a remedy in full, for a reader who sees this one finding alone.
func (s subject) fix(r remedy) string {
	var parts []string
	switch {
	case r.rule != "" && r.adopt:
		parts = append(parts, "# After "+adoptCommand(s.path)+", in "+config.Path+":")
	case r.rule != "":
		parts = append(parts, "# In "+config.Path+":")
	case r.adopt:
		parts = append(parts, adoptCommand(s.path))
	}
	if r.rule != "" {
		parts = append(parts, "rules:", "  - when: "+s.when(), "    "+r.rule)
	} else if r.edit != "" {
		parts = append(parts, r.edit)
	}
	return strings.Join(parts, "\n")
}

// when is the condition of a rule for this job.
func (s subject) when() string {
	var conditions []string
	if workflow.IsFile(s.file) {
		conditions = append(conditions, "workflow: "+yamlString(s.file))
	}
	if s.ID != "" && (conditions == nil || !s.only) {
		conditions = append(conditions, "job: "+yamlString(s.ID))
	}
	return "{" + strings.Join(conditions, ", ") + "}"
}

// plain is a name that needs no quotes, in a shell or in YAML.
var plain = regexp.MustCompile(`^[\w.][\w./-]*$`)

// adoptCommand adopts one workflow, or all of them if its path is unknown or would need quotes.
func adoptCommand(path string) string {
	if workflow.IsFile(path) && plain.MatchString(path) {
		return "scopefit adopt " + path
	}
	return "scopefit adopt"
}

func yamlString(s string) string {
	if plain.MatchString(s) {
		return s
	}
	return strconv.Quote(s)
}
