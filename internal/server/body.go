package server

import (
	"errors"
	"io"
	"net/http"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/scopefit/scopefit/internal/event"
)

// A body must be held whole before its signature can be checked, so strangers can make us hold one.
// Each request starts with one small buffer, which fits nearly every real event. Only bytes that have
// really arrived earn it a larger one, from a separate allowance: large or slow bodies cannot crowd
// out ordinary ones.
const (
	smallBody      = 32 << 10
	maxSmallBodies = 2048
	maxLargeBytes  = 64 << 20
)

var (
	errTooLarge   = errors.New("the body is over 25 MB, the most that GitHub sends")
	errOverloaded = errors.New("too many bodies are being received at once; deliver it again")
)

// bodies reads request bodies within a bound on the memory of all that are in flight.
type bodies struct {
	small, large *semaphore.Weighted
	buffers      sync.Pool
}

func newBodies() *bodies {
	return &bodies{
		small:   semaphore.NewWeighted(maxSmallBodies),
		large:   semaphore.NewWeighted(maxLargeBytes),
		buffers: sync.Pool{New: func() any { return new([smallBody]byte) }},
	}
}

// read returns the body, which is valid until release is called. That is due after an error too.
func (b *bodies) read(r *http.Request) (body []byte, release func(), err error) {
	if r.ContentLength > event.MaxBytes {
		return nil, func() {}, refuse(r, errTooLarge)
	}
	if !b.small.TryAcquire(1) {
		return nil, func() {}, errOverloaded
	}
	buffer, charged := b.buffers.Get().(*[smallBody]byte), 0
	release = func() {
		b.buffers.Put(buffer)
		b.small.Release(1)
		b.large.Release(int64(charged))
	}

	for body = buffer[:0]; ; {
		n, err := r.Body.Read(body[len(body):cap(body)])
		body = body[:len(body)+n]
		switch {
		case len(body) > event.MaxBytes:
			return nil, release, refuse(r, errTooLarge)
		case errors.Is(err, io.EOF):
			return body, release, nil
		case err != nil:
			return nil, release, err
		case len(body) == cap(body):
			size := min(2*cap(body), event.MaxBytes+1)
			if !b.large.TryAcquire(int64(size - charged)) {
				return nil, release, errOverloaded
			}
			body, charged = append(make([]byte, 0, size), body...), size
		}
	}
}

// refuse reads on for a while without keeping anything, because many clients cannot hear an answer
// before they have finished sending.
func refuse(r *http.Request, why error) error {
	if r.Header.Get("Expect") == "" {
		_, _ = io.CopyN(io.Discard, r.Body, 2*event.MaxBytes)
	}
	return why
}
