package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"strconv"
)

const (
	// PageSize is how many items of a list one call gives.
	PageSize = 100
	// MaxPages bounds any list, at 100 items a page. GitHub itself stops comments at 2,500 and changed files at 3,000.
	MaxPages = 100
)

// eachPage reads the pages of a list until visit returns false.
func eachPage[Page any](ctx context.Context, c *Client, k call, visit func(Page) bool) error {
	var page, blank Page
	k.reply = &page
	return c.turnPages(ctx, k, func() bool {
		defer func() { page = blank }()
		return visit(page)
	})
}

// turnPages makes a call for each page until more returns false. It takes only the page number or cursor
// from the Link header, never the address, so a reply cannot steer the credentials elsewhere.
func (c *Client) turnPages(ctx context.Context, k call, more func() bool) error {
	query := url.Values{"per_page": {strconv.Itoa(PageSize)}}
	maps.Copy(query, k.query)
	k.query = query
	for range MaxPages {
		reply, err := c.do(ctx, k)
		switch {
		case err != nil:
			return err
		case !more():
			return nil
		case reply.Cursor != "":
			query.Set("cursor", reply.Cursor)
		case reply.NextPage != 0:
			query.Set("page", strconv.Itoa(reply.NextPage))
			if reply.After != "" {
				query.Set("after", reply.After)
			}
		case reply.After != "":
			query.Set("after", reply.After)
		default:
			return nil
		}
	}
	return &Error{Op: k.String(), Message: fmt.Sprintf("the list is longer than %d pages", MaxPages), cause: ErrTooLarge}
}

// list reads a whole list whose pages are bare arrays, converting each item.
func list[Wire, Item any](ctx context.Context, c *Client, k call, convert func(Wire) Item) ([]Item, error) {
	return stream(ctx, c, k, func(items []Item, w Wire) []Item { return append(items, convert(w)) })
}

// stream is [list] with a say in what is kept. It decodes an item at a time, since a page can be 25 MB.
func stream[Wire, Item any](ctx context.Context, c *Client, k call, add func([]Item, Wire) []Item) ([]Item, error) {
	var items []Item
	read := 0
	k.reply = itemDecoder(func(page *json.Decoder) error {
		for items = items[:read]; page.More(); { // a page that broke off is read again from its start
			var w Wire
			if err := page.Decode(&w); err != nil {
				return err
			}
			items = add(items, w)
		}
		return nil
	})
	if err := c.turnPages(ctx, k, func() bool { read = len(items); return true }); err != nil {
		return nil, err
	}
	return items, nil
}

// An itemDecoder reads the items of a JSON array.
type itemDecoder func(*json.Decoder) error

func (items itemDecoder) decode(body io.Reader) error {
	page := json.NewDecoder(body)
	opening, err := page.Token()
	if err == nil && opening != json.Delim('[') {
		return errNotJSON
	}
	if err == nil {
		err = items(page)
	}
	if err == nil {
		_, err = page.Token()
	}
	if err == nil {
		_, err = io.Copy(io.Discard, body) // Only a body that was read to its end is cached.
	}
	_, misspelt := errors.AsType[*json.SyntaxError](err)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); misspelt || mistyped {
		return fmt.Errorf("%w: %w", errNotJSON, err)
	}
	return err
}
