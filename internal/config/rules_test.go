package config

import (
	"strings"
	"testing"
)

func TestAMistakeInARuleGetsItsLine(t *testing.T) {
	for rule, want := range map[string]string{
		"when: {lable: bug}\n    skip: true":                       `:3: unknown key "rules.when.lable"; did you mean "rules.when.label"?`,
		"when: {mode: reviw}\n    skip: true":                      `:3: rules.when.mode: "reviw" is not ask, review, plan or implement; did you mean "review"?`,
		"skip: true\n    when: {event: pull-request}":              `:4: rules.when.event: "pull-request" is no event that starts a workflow; did you mean "pull_request"?`,
		"skip: true\n    when: {event: pull_request.synchronise}":  `did you mean "pull_request.synchronize"?`,
		"skip: true\n    when: {workflow: review}":                 `:4: rules.when.workflow: "review" is not a file name`,
		"skip: true\n    when: {paths: ['[a']}":                    `"[a" is not a glob of files`,
		"model: sonnet\n    effort: hihg":                          `:4: rules.effort: "hihg" is not low, medium, high, xhigh or max; did you mean "high"?`,
		"skip: true\n    when: {paths: ['{a,*}{a,*}{a,*}{a,*}']}":  `has more than three {…}`,
		"when:\n    label: bug\n    skip: true":                    `:4: unknown key "rules.label"; did you mean "rules.when.label"?`,
		"when: {label: bug, skip: true}":                           `unknown key "rules.when.skip"; did you mean "rules.skip"?`,
		"skip: true\n    when: {label: []}":                        ":4: rules.when.label: it is empty",
		"skip: true\n    when:\n      label: #bug":                 ":5: rules.when.label: it is empty",
		"skip: true\n    when: {draft: }":                          "rules.when.draft: it is empty",
		"skip: true\n    when: {draft: false}":                     "",
		"model: sonnet.":                                           `:3: rules.model: "sonnet." is not the name of a model`,
		"model: claude sonnet":                                     `:3: rules.model: "claude sonnet" is not the name of a model`,
		"model: sonnet:low":                                        "set effort apart",
		"max_turns: 0":                                             "too low; the least is 1",
		"when: {mode: ask}":                                        ":3: rules: this rule sets nothing",
		"trial: {model: sonnet}":                                   "give both model and share",
		"trial: {model: sonnet, share: 30}":                        "too high; the most is 0.99",
		"daily_budget_usd: 1\n    max_budget_usd: 2":               ":4: rules.max_budget_usd: it is above daily_budget_usd",
		"skip: true\n    when: &w {label: &l [" + many("a") + "]}": "",
	} {
		_, err := Parse(Path, []byte("rules:\n  - model: opus\n  - "+rule))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s: got %v, want %q", rule, err, want)
		}
	}
}

func many(item string) string { return strings.Repeat(item+",", 999) + item }

func TestAliasesCannotMultiplyWithoutEnd(t *testing.T) {
	_, err := Parse(Path, []byte("rules: [&r {skip: true, when: {label: ["+many("a")+"]}}, "+many("*r")+"]"))
	if err == nil || !strings.Contains(err.Error(), "shorten the lists") {
		t.Errorf("got %v", err)
	}
}
