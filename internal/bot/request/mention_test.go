package request

import (
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/agent"
	"github.com/scopefit/scopefit/internal/config"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/text"
)

func TestWhatAMentionAsks(t *testing.T) {
	const nothing, askedBack = Verb(""), Verb("asked back")
	for want, bodies := range map[Verb][]string{
		VerbRun: {
			"@claude", "**@claude** fix it", "_@claude_ fix it", "(@claude) fix it", "[@claude] fix it", "[@claude](https://x.test/c) fix it",
			"@claude请修复", "请@claude修复", "@claudeこれを直して", "@claude고쳐줘", "@claude：修复", "Over to you, @claude.", "@claude.Fix it",
			"Thanks @claude! Now add a test.", "@claude thanks, but it still fails", "@claude thanks can you also rebase", "@claude LGTM, merge it",
			"@claude the closing tag is missing", "@claude thanks, squash the commits", "@claude it would be nice to have a dark theme",
			"@claude yes please", "@claude not fixed, thanks", "@claude is it good now", "@claude works?",
			"Don't merge yet, @claude add a test", "I'd like @claude to fix it", "Not sure why, @claude take a look", "can you fix that @claude",
			"@claude fixed the typo, review again",
			"I don't know how to @claude please help", "@claude stop logging passwords",
			"@claude thanks, verify login works",
			"It doesn't work @claude fix it", "@claude cancel the cron job",
			"If it's not too hard I'd like @claude to fix it",
			"@claude stop, revert that commit", "@claude `/scopefit stop` hangs, fix it",
			"@claude stop that run and restart it", "@claude cancel your last attempt, try again",
			"@claude fix it\n\n-----Original Message-----\nFrom: A", "On Tuesday 3 May, A wrote:\n> it fails\n\n@claude fix it",
			"```\nFrom: a@b.test\nDate: 1 May\n```\n@claude parse this", "From: the old API\nTo: the new one\n\n@claude migrate it",
		},
		VerbStop: {
			"@claude stop", "@claude please stop!", "Stop, @claude", "@claude cancel the run", "/scopefit cancel", "@claude stop, this is the wrong file",
			"@claude stop, wrong branch", "@claude stop working on this", "@claude stop what you're doing", "@claude `/scopefit stop`",
		},
		VerbHelp:   {"@claude help", "@claude, help!", "/scopefit help", "/scopefit"},
		VerbStatus: {"@claude status", "/scopefit status", "@claude how long will this take?", "@claude what's the status", "@claude are you there?"},
		askedBack: {
			"Hey @claude is redis required", "Where does it come from @claude?",
			"I asked @claude before. @claude try harder", "@claude thanks, only the first one works",
			"@claude great, a test would be good", "@claude thanks, that isn't right",
			"@claude the second option is fine", "@claude it rarely works",
			"This is not what I want @claude, redo it",
			"@claude merci, ça ne marche pas", "@claude thanks, missed one file",
			"Quick one @claude squash the commits", "Bom dia @claude escreve os testes", "@claude that's enough, thanks",
			"@bob @claude opened #14, can you take a look?",
			"@claude ok", "@claude hold on", "@claude scratch that", "@claude can you kill it?", "@claude laisse tomber",
			"@claude thanks, the icon is on the right", "@claude this one, thanks",
		},
		nothing: {
			"Thanks @claude!", "@claude thank you so much", "@claude LGTM", "@claude 👍", "@claude :+1:", "Great work @claude, that fixed it. Merging.",
			"Thanks @claude for the quick fix, I'll take it from here", "@claude looks good to me", "@claude 谢谢", "@claude perfect, works now",
			"Please don't ask @claude to do this", "No need for @claude here, I will do it by hand.", "Do not tag @claude on forks",
			"I asked @claude to fix it yesterday", "As @claude said, we need tests", "I think @claude is wrong here",
			"Thanks @claude, that's exactly right.", "@claude thank you, this is a huge help", "@claude thanks a bunch", "@claude +1",
			"We shouldn't ask @claude about it", "Please do not get @claude to do this", "I wouldn't trust @claude with this",
			"Ich glaube @claude hat das erledigt", "Even @claude couldn't find it", "これは @claude が修正しました",
			"Would @claude be able to do this, @dana?", "@claude ❤️", "@claude tested locally and the build passes, thanks",
			"See @claude.ai", "@claude_bot fix it", "Type \"@claude\" to start",
			"Fine.\n\nFrom: A <a@b.test>\nSent: Tuesday\nSubject: Re\n\n@claude fix it", "Fine.\n\n-----Original Message-----\n@claude fix it",
			"Gut.\n\nVon: A ***@***.***>\nGesendet: 3. Mai 2026\nAn: o/r\n\n@claude fix it", "Fine.\n\nOn 3 May 2026, A wrote:\n\n/scopefit run",
			"**Claude finished @a's task in 4s** —— [View job](https://x.test)\n\nWrite @claude for more.",
		},
	} {
		for _, body := range bodies {
			ask, asked := askIn(body)
			if ask.Verb == VerbRun && !ask.Doubt.IsZero() {
				ask.Verb = askedBack
			}
			if asked != (want != nothing) || asked && (ask.Verb != want || ask.Mistake != text.Problem{}) {
				t.Errorf("%q: asked %t, %+v; want %q", body, asked, ask.Command, want)
			} else if asked && !actionHears(body, ask.Trigger) {
				t.Errorf("claude-code-action would not find %q in %q", ask.Trigger, body)
			}
		}
	}
}

func TestIssuesThatAsk(t *testing.T) {
	for name, c := range map[string]struct {
		action string
		issue  event.Issue
		asks   bool
		turns  int
	}{
		"a limit beside the mention": {"opened", event.Issue{Title: "Crash", Body: "It has turns=3.\n\n@Claude fix it, turns=20"}, true, 20},
		"thanks under a title":       {"opened", event.Issue{Title: "Fix the crash", Body: "Thanks @claude"}, true, 0},
		"talk of the agent":          {"opened", event.Issue{Title: "Crash", Body: "Don't ask @claude to fix this"}, false, 0},
		"a label":                    {"labeled", event.Issue{}, true, 0},
		"a label on a closed issue":  {"labeled", event.Issue{Closed: true}, false, 0},
	} {
		e := event.Event{Name: event.Issues, Action: c.action, Label: "claude", Sender: event.User{Login: "maintainer"}, Issue: c.issue}
		if ask, asked := Find(e, config.Default().Trigger); asked != c.asks || ask.Given.MaxTurns != c.turns {
			t.Errorf("%s: asked %t, %+v", name, asked, ask.Command)
		}
	}
}

func TestAskingAgain(t *testing.T) {
	before := Request{
		Key: "comment-1", State: Finished, Run: event.Run{Conclusion: "success"}, Ask: "@claude review this",
		Limits: agent.Limits{Mode: agent.Review}, Given: agent.Limits{BudgetUSD: 5},
	}
	same := agent.Limits{Mode: agent.Review, BudgetUSD: 5}
	for body, want := range map[string]agent.Limits{
		"@claude try again": same, "@claude continue": same, "@claude your run failed. Please retry": same, "@claude keep going, and be brief": same,
		"@claude retry turns=90":            {Mode: agent.Review, BudgetUSD: 5, MaxTurns: 90},
		"@claude try again, and fix it too": {BudgetUSD: 5},
		"@claude looks good, continue":      {BudgetUSD: 5},
		"/scopefit run mode=implement":      {Mode: agent.Implement, BudgetUSD: 5},
		"@claude retry failed uploads":      {},
		"@claude why did it try again?":     {},
		"/scopefit run":                     {},
	} {
		ask, _ := askIn(body)
		r := New(event.Event{}, ask, Thread{Requests: []Request{before}}, time.Now())
		if takenUp := len(r.Ask) > len(ask.Text); r.Given != want || takenUp != (want != agent.Limits{}) {
			t.Errorf("%q runs %q with %+v, want %+v", body, r.Ask, r.Given, want)
		}
	}
}
