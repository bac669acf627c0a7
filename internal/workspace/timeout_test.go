package workspace

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestAGitThatHangsIsEnded(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer silent.Close()
	defer close(release)
	c := Checkout{Dir: t.TempDir(), Remote: silent.URL + "/acme/app", timeout: 200 * time.Millisecond}
	if _, err := c.Tip(t.Context(), "main"); err == nil || !strings.Contains(err.Error(), "ls-remote: it did not finish in 200ms") {
		t.Errorf("got %v", err)
	}
}
