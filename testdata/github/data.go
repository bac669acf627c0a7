// Package githubdata embeds GitHub's API description and sample webhook payloads for the fake GitHub,
// so that it works from any folder and outside tests. See README.md for their sources and licence.
package githubdata

import "embed"

// OpenAPI is the subset of GitHub's description of its REST API.
//
//go:embed rest-subset.openapi.json
var OpenAPI []byte

// Webhooks holds webhooks/EVENT.ACTION[.n].json.
//
//go:embed webhooks/*.json
var Webhooks embed.FS
