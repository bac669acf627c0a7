package sizing

import (
	"math"
	"slices"
	"strings"
)

// A Signal is something in a request that bears on how much it asks for.
type Signal struct {
	Name    string
	Meaning string
	// Against says that the signal can only lower the score; the others can
	// only raise it. Fixing the direction keeps a fit on few issues sensible.
	Against bool

	measure func(outline) float64
}

// Signals lists what the oversize score weighs.
func Signals() []Signal {
	return []Signal{
		{"tracking", "words of a tracking issue", false, func(o outline) float64 { return is(trackingWord().in(o.all)) }},
		{"collection", "talk of several issues or tasks", false, func(o outline) float64 { return some(collection().count(o.all)) }},
		{"linked_issues", "linked issues", false, func(o outline) float64 { return some(o.links - 1) }},
		{"phases", "phases", false, func(o outline) float64 { return some(o.phases) }},
		{"open_tasks", "open tasks", false, func(o outline) float64 { return some(o.tasks - 2) }},
		{"deliverables", "a list of things to do", false, func(o outline) float64 { return some(o.orders - 2) }},
		{"big_verb", "a big verb in the title", false, func(o outline) float64 { return is(bigWork().in(o.title)) }},
		{"big_subject", "a whole system or capability in the title", false, func(o outline) float64 { return is(bigSubject().in(o.title)) }},
		{"topic_title", "a title that names a topic, not a change", false, func(o outline) float64 { return is(o.topic()) }},
		{"plural_title", "a title about many things", false, func(o outline) float64 { return is(plural().in(o.title)) }},
		{"project_words", "talk of design, goals or migration", false, func(o outline) float64 { return some(projectWord().count(o.body)) }},
		{"breadth", "words such as all and every", false, func(o outline) float64 { return some(breadth().count(o.all)) }},
		{"length", "a long description", false, func(o outline) float64 { return some(min(o.words, 400) / 25) }},

		{"bug_title", "a fault in the title", true, func(o outline) float64 { return is(bugWord().in(o.title)) }},
		{"bug_report", "the parts of a bug report", true, func(o outline) float64 { return is(bugForm().in(o.body)) }},
		{"bug_words", "talk of faults", true, func(o outline) float64 { return share(bugWord().count(o.body), len(o.body)) }},
		{"small_verb", "a small change in the title", true, func(o outline) float64 { return is(smallWork().in(o.title)) }},
		{"named_in_title", "a file or symbol in the title", true, func(o outline) float64 { return is(anyName().in(o.title)) }},
		{"narrow_title", "a title that says when or where", true, func(o outline) float64 { return is(circumstance().in(o.title)) }},
		{"pasted", "code or logs", true, func(o outline) float64 { return is(o.pasted) }},
		{"named_code", "particular files and symbols", true, func(o outline) float64 { return share(anyName().count(o.body), len(o.body)) }},
		{"child", "being part of a larger issue", true, func(o outline) float64 { return is(childWord().in(o.body)) }},
	}
}

func is(present bool) float64 {
	if present {
		return 1
	}
	return 0
}

// some grows slowly with a count and stops at 20, so that no one signal
// outweighs the rest. Three things make 1.
func some(n int) float64 { return math.Log1p(float64(min(max(n, 0), 20))) / math.Log(4) }

func share(part, whole int) float64 { return float64(part) / float64(whole+1) }

const (
	bigVerbs = "rewrite|redesign|rearchitect|reimplement|rebuild|overhaul|revamp|rework|migrate|port|modernize|modernise|restructure|replatform"
	systems  = "system|subsystem|architecture|framework|platform|infrastructure|pipeline|engine|backend|frontend|codebase|sdk|dashboard|" +
		"console|portal|marketplace|billing|payments|authentication|sso|oauth|rbac|i18n|internationalization|localization|tenancy|microservices"
)

var (
	trackingWord = phrases(
		"tracking|umbrella|meta|parent|master issue|bug|ticket|task", "metabug|umbrella|roadmap|epic",
		"issue|ticket|bug ..3 track*|collect*|group*|summarize*", "track* all|the? progress|work|remaining|issues|tasks|items",
	)
	collection = phrases(
		"subtasks|subissues|workstreams|deliverables|milestones", "sub|child tasks|issues|tickets", "list of",
		"these|following|related|remaining|outstanding|open|known|various|several|many|multiple|individual|separate|all ~2 issues|bugs|tasks|items|tickets|problems|features|things|areas|prs",
		"number|lot|lots|series|set|bunch of ~2 issues|bugs|tasks|items|problems|features|things|changes|improvements",
	)
	childWord = phrases("part|child|subtask of ~2 ://|epic|@", "parent ,|epic", "split|extracted|spun out|off? from|of", "follow up to|from|of")
	bigWork   = phrases(
		bigVerbs+"|rewriting|migrating|porting|migration|modernization|refactor|refactoring|reform|adopt|introduce|integrate|build|design",
		"stabilize|stabilization|hardening|implement|implementation|replace|unify|bootstrap|expansion|transition|upgrade|rollout",
	)
	bigSubject  = phrases(systems, "support|integration|layer|workflow|management|mvp|v2|v3|phase|feature|experience|readiness|parity")
	plural      = phrases("issues|bugs|improvements|enhancements|features|fixes|findings|blockers|tasks|items|problems|gaps|failures|apis|all|and")
	projectWord = phrases(
		"architecture|goal|goals|objective|objectives|vision|strategy|initiative|effort|rfc|proposal|design|redesign|rewrite|overhaul",
		"migrate*|migration|infrastructure|framework|subsystem|capabilities|comprehensive|eventually|incrementally", "long term", "end to end",
	)
	breadth = phrases("entire|whole|across|throughout|everywhere|everything|every|various|numerous", "all the|of|our|existing|other|remaining")

	bugWord = phrases(
		"bug|error|crash*|fail|fails|failed|failing|failure|broken|breaks|wrong|incorrect|incorrectly|invalid|exception|panic*|segfault|ice",
		"regression|typo|missing|unexpected|unable|cannot|cant|doesnt|isnt|wont|not|hang|hangs|leak|leaks|throws|ignored|ignores|flaky|warning",
	)
	bugForm      = phrases("reproduce|reproduction|repro|traceback", "expected|actual behavior|behaviour|result*|output", "what happened", "stack trace", "test case")
	smallWork    = phrases("fix|rename|remove|delete|bump|typo|correct|clarify|document|update|change|set|use|show|hide|allow|expose|extract|verify|test|tests|check|should")
	circumstance = phrases("when|if|after|while|instead|before|during|on|in")
	anyName      = phrases(name)
)

// An outline is a brief with its parts counted.
type outline struct {
	title, body, all []sentence
	pasted           bool

	words  int // of the body, outside reports of what happened
	links  int // distinct issues and pull requests
	phases int
	tasks  int // unticked
	orders int // sentences that ask for a change
}

func newOutline(b brief) outline {
	o := outline{title: b.headline, body: b.body.sentences, all: b.sentences(), pasted: b.body.pasted}
	links := map[string]bool{}
	for _, s := range o.body {
		if phaseName().starts(s.words) {
			o.phases++
		}
		if s.step {
			continue
		}
		o.words += len(s.words)
		if s.task {
			o.tasks++
		}
		if !s.label && changeVerb().starts(s.words) {
			o.orders++
		}
		for _, w := range s.words {
			if w.key == link && linksIssue(w.text) {
				links[w.text[strings.LastIndexAny(w.text, "#/")+1:]] = true
			}
		}
	}
	o.links = len(links)
	return o
}

func linksIssue(target string) bool {
	return !strings.Contains(target, "://") ||
		slices.ContainsFunc([]string{"/issues/", "/pull/", "/merge_requests/", "/browse/"}, func(part string) bool { return strings.Contains(target, part) })
}

// topic matches a short title with no verb, such as "Offline sync".
func (o outline) topic() bool {
	if len(o.title) != 1 {
		return false
	}
	words := o.title[0].words
	return len(words) <= 6 && !changeVerb().within(words) && !finiteVerb().within(words) && !bugWord().within(words) && !o.title[0].question
}
