package adopt

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// dependents lists the later steps that would run after a skip and miss the agent's work. They end at
// the next agent that is sure to be asked for, since the steps after that one go by its cap step.
func (s site) dependents() (indexes []int) {
	if s.agent().IsOff() {
		return nil
	}
	skipped := map[string]bool{strings.ToLower(s.agent().ID): true}
	for i := s.index + 1; i < len(s.job.Steps); i++ {
		step := s.job.Steps[i]
		switch {
		case step.RunsAgentAction() && ownCondition(step.If.Text) == "":
			return indexes
		case step.RunsAgentAction(), step.Scopefit() != "", step.IsOff():
			continue
		case waitsFor(step.If.Text, skipped):
		case !s.needsAgent(i):
			continue
		default:
			indexes = append(indexes, i)
		}
		skipped[strings.ToLower(step.ID)] = true
	}
	return indexes
}

// hasRun matches a term of a condition that is false if the step which it names was skipped.
var hasRun = pattern(`(?i)^steps\.([\w-]+)\.(?:(?:outcome|conclusion) ?(?:== ?'(?:success|failure)'|!= ?'skipped')` +
	`|outputs\.[\w-]+(?: ?!= ?''| ?== ?'[a-z][^']*')?)$`)

// waitsFor reports whether a condition is false already when those steps are skipped.
func waitsFor(condition string, skipped map[string]bool) bool {
	return slices.ContainsFunc(terms(condition), func(term string) bool {
		found := hasRun().FindStringSubmatch(term)
		return found != nil && skipped[strings.ToLower(found[1])]
	})
}

// terms lists what must all be true for a condition to hold. It is empty for one with alternatives.
func terms(condition string) []string {
	own := ownCondition(condition)
	if strings.Contains(own, "||") || strings.Contains(own, "!(") {
		return nil
	}
	return strings.Split(strings.ReplaceAll(strings.ReplaceAll(own, " &&", "&&"), "&& ", "&&"), "&&")
}

var comparison = pattern(`^([\w.-]+) ?([=!])= ?('[^']*')$`)

// excludes reports whether two conditions cannot both hold, since they demand different values of one thing.
func excludes(a, b string) bool {
	for _, termA := range terms(strings.ToLower(a)) {
		for _, termB := range terms(strings.ToLower(b)) {
			x, y := comparison().FindStringSubmatch(termA), comparison().FindStringSubmatch(termB)
			if x == nil || y == nil || x[1] != y[1] {
				continue
			}
			bothEqual := x[2] == "=" && y[2] == "="
			if sameValue := x[3] == y[3]; bothEqual && !sameValue || x[2] != y[2] && sameValue {
				return true
			}
		}
	}
	return false
}

// needsAgent reports whether a later step counts on the agent's having run. Most are taken to.
func (s site) needsAgent(i int) bool {
	step, node := s.job.Steps[i], s.list.Content[i]
	condition, id := step.If.Text, s.agent().ID
	forgiven := find(s.node(), "continue-on-error").value
	switch {
	case excludes(condition, s.agent().If.Text), slices.Contains(terms(condition), "failure()"):
		return false
	case readsStep(condition, id) && strings.Contains(condition, "'skipped'"): // it has a skip in mind
		return false
	case afterFailure().MatchString(condition): // a clean-up step, but an action may refuse an empty input
		return references{}.addTree(find(node, "with").value, nil).has("steps", id, "outputs")
	case forgiven != nil && forgiven.Value == "true": // the job is meant to go on without the agent's work
		return references{}.addTree(node, nil).has("steps", id) || s.namesAgentsFile(node)
	}
	return true
}

var fileName = pattern(`[\w-]+\.[a-z]{2,5}\b`)

// namesAgentsFile reports whether a step names the agent's log, or a file that its prompt does.
func (s site) namesAgentsFile(step *yaml.Node) bool {
	prompt := s.agent().With.Get("prompt").Text + " " + s.agent().With.Get("direct_prompt").Text
	names := append(fileName().FindAllString(embedded().ReplaceAllString(prompt, " "), -1), "claude-execution-output")
	return contains(step, func(n *yaml.Node) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(n.Value, name) })
	})
}
