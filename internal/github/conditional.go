package github

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/scopefit/scopefit/internal/github/cache"
)

const (
	// cacheBytes bounds all that a client keeps, for all its installations.
	cacheBytes = 64 << 20
	// maxKeptReply holds a page of ordinary comments. A tree is kept up to GitHub's own limit, since every request reads one.
	maxKeptReply = 512 << 10
	maxKeptTree  = 8 << 20

	// unchangedHeader marks a reply whose body came from the cache.
	unchangedHeader = "X-Scopefit-Unchanged"
)

// conditionalTransport sends each read with the ETag of its last reply, because a 304 costs no quota.
// Unlike an HTTP cache it always asks: GitHub calls its replies fresh for a minute, and
// in that minute a person may lose their access.
type conditionalTransport struct {
	cache cache.Cache // of one installation
	next  http.RoundTripper
}

type keptReply struct {
	body []byte
	link string
}

func (t conditionalTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.Method != http.MethodGet {
		return t.next.RoundTrip(req)
	}
	name := req.Header.Get("Accept") + " " + req.URL.RequestURI()
	kept, etag, found := cache.Find[keptReply](t.cache, name)
	if found {
		req = req.Clone(req.Context())
		req.Header.Set("If-None-Match", etag)
	}
	reply, err := t.next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	switch etag := reply.Header.Get("ETag"); {
	case reply.StatusCode == http.StatusNotModified && found:
		reply.Body.Close()
		reply.StatusCode, reply.Body = http.StatusOK, io.NopCloser(bytes.NewReader(kept.body))
		reply.Header.Set(unchangedHeader, "true")
		if reply.Header.Get("Link") == "" && kept.link != "" {
			reply.Header.Set("Link", kept.link)
		}
	case reply.StatusCode == http.StatusOK && etag != "":
		body := &copiedBody{ReadCloser: reply.Body, room: maxKeptReply}
		if strings.Contains(req.URL.Path, "/git/trees/") {
			body.room = maxKeptTree
		}
		body.whole = func(data []byte) {
			if link := reply.Header.Get("Link"); strings.Contains(link, `rel="next"`) || !isFullPage(req, data) {
				cache.Keep(t.cache, name, etag, keptReply{bytes.Clone(data), link}, len(data)+len(link))
			}
		}
		reply.Body = body
	}
	return reply, nil
}

// isFullPage reports whether a list has no room on this page. If it is the last, it must not be kept:
// its ETag would stay the same when a next page begins.
func isFullPage(req *http.Request, body []byte) bool {
	size, err := strconv.Atoi(req.URL.Query().Get("per_page"))
	var items []struct{}
	return err == nil && json.Unmarshal(body, &items) == nil && len(items) >= size
}

// A copiedBody hands what was read of it to whole, if that was all of it and fitted the room.
type copiedBody struct {
	io.ReadCloser
	data  []byte
	room  int
	whole func([]byte)
}

func (b *copiedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.room -= n
	if b.room < 0 {
		b.data = nil
		return n, err
	}
	b.data = append(b.data, p[:n]...)
	if err == io.EOF {
		b.whole(b.data)
		b.room = -1
	}
	return n, err
}
