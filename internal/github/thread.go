package github

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/scopefit/scopefit/internal/event"
)

// MaxListText bounds the text kept of a thread or a diff. It is many times what a prompt can hold, so packing has a choice.
const MaxListText = 1 << 20

// comments reads a thread. Past [MaxListText], the longest and oldest comments lose their text.
func (r *Repository) comments(ctx context.Context, path string, kind event.CommentKind) ([]event.Comment, error) {
	size := 0
	return stream(ctx, r.client, r.read(path, nil), func(thread []event.Comment, c event.WireComment) []event.Comment {
		thread = append(thread, c.Slim(kind))
		if size += len(thread[len(thread)-1].Body); size > MaxListText {
			size = shorten(thread, MaxListText*3/4)
		}
		return thread
	})
}

// shorten empties comments until the thread's text fits, and returns what is left. A flood of long
// comments thus pushes out no short one.
func shorten(thread []event.Comment, room int) (size int) {
	var order []int
	for i, c := range thread {
		size += len(c.Body)
		if c.Body != "" {
			order = append(order, i)
		}
	}
	burden := func(i int) int { return len(thread[i].Body) * (len(thread) - i) }
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(burden(b), burden(a)) })
	for _, i := range order {
		if size <= room {
			break
		}
		markers := markersOf(thread[i].Body)
		size, thread[i].Body = size-len(thread[i].Body)+len(markers), markers
	}
	return size
}

// markersOf keeps the lines by which scopefit finds its own comments.
func markersOf(body string) string {
	const maxMarkerBytes = 256
	var markers strings.Builder
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "<!-- scopefit:") && markers.Len()+len(line) <= maxMarkerBytes {
			markers.WriteString(line)
		}
	}
	return markers.String()
}
