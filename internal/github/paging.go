package github

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"strconv"
)

const (
	pageSize = 100
	// MaxPages bounds any list, at 100 items a page. GitHub itself stops comments at 2,500 and changed files at 3,000.
	MaxPages = 100
)

// eachPage reads the pages of a list until visit returns false. It takes only the page number or cursor
// from the Link header, never the address, so a reply cannot steer the credentials elsewhere.
func eachPage[Page any](ctx context.Context, c *Client, k call, visit func(Page) bool) error {
	query := url.Values{"per_page": {strconv.Itoa(pageSize)}}
	maps.Copy(query, k.query)
	for range MaxPages {
		var page Page
		k.query, k.reply = query, &page
		reply, err := c.do(ctx, k)
		switch {
		case err != nil:
			return err
		case !visit(page):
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
	var items []Item
	err := eachPage(ctx, c, k, func(page []Wire) bool {
		for _, item := range page {
			items = append(items, convert(item))
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	return items, nil
}

// same is the conversion for items that are decoded straight into their final type.
func same[Item any](item Item) Item { return item }
