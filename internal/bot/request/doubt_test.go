package request

import (
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/event"
)

func TestALiveRunMakesAHintTooLittle(t *testing.T) {
	live := Thread{Requests: []Request{{State: Started}}}
	stopping := Thread{Requests: []Request{{State: Started, StoppedBy: "maintainer"}}}
	for body, queues := range map[string]bool{
		"@claude also add a test":                           true,
		"@claude why is the cache cold?":                    true,
		"@claude исправь тесты":                             true,
		"@claude budget=5":                                  true,
		"/scopefit run":                                     true,
		"@claude":                                           false,
		"@claude the login page crashes":                    false,
		"@claude stop, revert the commit":                   false,
		"@claude pull the plug":                             false,
		"@claude could you just scale it down a bit":        true,
		"@claude fix the parser, but don't touch the lexer": true,
		"@claude change of plans, don't touch the parser":   false,
		"@claude korjaa tämä virhe":                         false,
	} {
		ask, _ := askIn(body)
		if !ask.During(Thread{}).Doubt.IsZero() || !ask.During(stopping).Doubt.IsZero() {
			t.Errorf("%q is asked back although no run is going on", body)
		}
		if got := ask.During(live).Doubt.IsZero(); got != queues {
			t.Errorf("%q queues behind a live run = %t, want %t", body, got, queues)
		}
	}
}

func TestOnlyABareCommandRunsWhatWasJustAskedBack(t *testing.T) {
	failed := Request{Key: "comment-1", State: Failed, Ask: "@claude fix it"}
	askedBack := Request{Key: "comment-2", State: Held, AskedBack: true, Ask: "@claude hmm"}
	for _, c := range []struct {
		before     []Request
		says, runs string
	}{
		{[]Request{failed, askedBack}, "/scopefit run turns=9", "@claude hmm"},
		{[]Request{failed, askedBack}, "/scopefit run Add a test.", "Add a test."},
		{[]Request{failed, askedBack}, "@claude try again", "@claude fix it\n\n@claude try again"},
		{[]Request{askedBack, failed}, "/scopefit run", "@claude fix it"},
	} {
		ask, _ := askIn(c.says)
		if r := New(event.Event{}, ask, Thread{Requests: c.before}, time.Now()); r.Ask != c.runs {
			t.Errorf("%q runs %q, want %q", c.says, r.Ask, c.runs)
		}
	}
}
