package server

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/scopefit/scopefit/internal/bot"
	"github.com/scopefit/scopefit/internal/bot/request"
	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/github"
	"github.com/scopefit/scopefit/internal/store"
	"github.com/scopefit/scopefit/internal/test/githubtest"
)

func TestSignatureFromGitHubsDocumentation(t *testing.T) {
	const header = "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	if !signed([]byte("Hello, World!"), header, "It's a Secret to Everybody") {
		t.Error("the signature was refused")
	}
}

func TestLargeBodiesAreBoundedAndLeaveRoomForSmallOnes(t *testing.T) {
	b, large := newBodies(), make([]byte, event.MaxBytes)
	read := func(body []byte) (func(), error) {
		_, release, err := b.read(httptest.NewRequest(http.MethodPost, "/", bytes.NewReader(body)))
		return release, err
	}
	first, _ := read(large)
	second, _ := read(large)
	third, err := read(large)
	if !errors.Is(err, errOverloaded) {
		t.Errorf("a third large body: %v", err)
	}
	small, err := read(large[:14<<10])
	if err != nil {
		t.Errorf("a small body: %v", err)
	}
	for _, release := range []func(){first, second, third, small} {
		release()
	}
	if !b.large.TryAcquire(maxLargeBytes) || !b.small.TryAcquire(maxSmallBodies) {
		t.Error("memory was not given back")
	}
}

func TestConclude(t *testing.T) {
	forbidden, database := fmt.Errorf("labelling: %w", &github.Error{Status: http.StatusForbidden}), errors.New("connection refused")
	for name, test := range map[string]struct {
		d       store.Delivery
		outcome bot.Outcome
		err     error
		want    store.State
	}{
		"nothing asked":           {want: store.Skipped},
		"started":                 {outcome: bot.Outcome{Started: []request.Request{{}}}, want: store.Done},
		"started last time":       {d: store.Delivery{Acted: true}, want: store.Done},
		"looking for a run":       {outcome: bot.Outcome{RetryIn: time.Second}, want: store.Waiting},
		"looking, with no label":  {outcome: bot.Outcome{RetryIn: time.Second}, err: forbidden, want: store.Waiting},
		"forbidden":               {err: forbidden, want: store.Failed},
		"timed out":               {err: errTimedOut, want: store.Waiting},
		"timed out nine times":    {d: store.Delivery{Failures: 8 * timeoutFailures}, err: errTimedOut, want: store.Failed},
		"expired token":           {err: &github.Error{Status: http.StatusUnauthorized}, want: store.Retrying},
		"panic":                   {err: errPanic, want: store.Failed},
		"database":                {err: database, want: store.Retrying},
		"forbidden and database":  {err: errors.Join(forbidden, database), want: store.Retrying},
		"database for many hours": {d: store.Delivery{Failures: maxFailures - 1}, err: database, want: store.Failed},
	} {
		if got := deliveryResult(test.d, test.outcome, test.err); got.State != test.want {
			t.Errorf("%s: got %+v, want %s", name, got, test.want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	const small = `{"action":"opened","issue":{"number":1},"repository":{"name":"a","owner":{"login":"b"}}}`
	f.Add("issues", []byte(small))
	f.Add("issues", []byte("payload="+url.QueryEscape(small)))
	f.Add("workflow_run", []byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(_ *testing.T, name string, body []byte) {
		if e, err := decode(name, body); err == nil {
			store.Describe(e.RuledOut(), e)
		}
	})
}

func BenchmarkVerifyAndDecode(b *testing.B) {
	hook := githubtest.Sample("issue_comment.created")
	header := githubtest.Sign("secret", hook.Payload)
	b.SetBytes(int64(len(hook.Payload)))
	for b.Loop() {
		if _, err := decode(hook.Name, hook.Payload); err != nil || !signed(hook.Payload, header, "secret") {
			b.Fatal(err)
		}
	}
}
