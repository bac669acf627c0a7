package githubtest

import (
	"bytes"
	"errors"
	"io"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	githubdata "github.com/scopefit/scopefit/testdata/github"
)

// An operation is an endpoint that the fake serves.
type operation struct {
	id     string
	needs  string // a permission, at read level for a GET and else at write level; or one of the below
	handle func(*Server, *exchange) reply

	route *routers.Route // from the description, by id
}

// What an operation may need in place of one permission.
const (
	anyone       = "anyone"
	anyRepo      = "anyone, of any repository: the fake keeps none for a fork"
	appKey       = "the App's key"
	conversation = "issues, or pull_requests on a pull request"
)

// served lists the operations. The first match wins, so issues/comments/{id} comes before issues/{number}/….
func served() []*operation {
	op := func(id, needs string, handle func(*Server, *exchange) reply) *operation {
		return &operation{id: id, needs: needs, handle: handle}
	}
	return []*operation{
		op("users/get-authenticated", anyone, (*Server).getUser),
		{id: "graphql", needs: anyone, handle: (*Server).graphQL, route: &routers.Route{Method: "POST", Path: "/graphql"}}, // not REST, so not described
		op("repos/list-for-org", anyone, (*Server).listOrgRepos),

		op("apps/get-authenticated", appKey, (*Server).getApp),
		op("apps/get-repo-installation", appKey, (*Server).getInstallation),
		op("apps/create-installation-access-token", appKey, (*Server).createToken),
		op("apps/list-webhook-deliveries", appKey, (*Server).listDeliveries),
		op("apps/redeliver-webhook-delivery", appKey, (*Server).redeliver),
		op("apps/create-from-manifest", anyone, (*Server).convertManifest),

		op("repos/list-activities", anyRepo, (*Server).listActivity),
		op("repos/get", "metadata", (*Server).getRepo),
		op("repos/get-collaborator-permission-level", "metadata", (*Server).getPermission),

		op("issues/update-comment", conversation, (*Server).updateComment),
		op("reactions/create-for-issue-comment", conversation, (*Server).reactToComment),
		op("issues/list-comments", conversation, (*Server).listComments),
		op("issues/create-comment", conversation, (*Server).createComment),
		op("reactions/create-for-issue", conversation, (*Server).reactToIssue),
		op("issues/get", conversation, (*Server).getIssue),
		op("issues/list-for-repo", "issues", (*Server).listIssues),
		op("issues/create", "issues", (*Server).createIssue),
		op("issues/list-sub-issues", "issues", (*Server).listSubIssues),
		op("issues/add-sub-issue", "issues", (*Server).addSubIssue),
		op("issues/get-parent", "issues", (*Server).getParent),
		op("issues/list-dependencies-blocked-by", "issues", (*Server).listBlockers),
		op("issues/list-dependencies-blocking", "issues", (*Server).listBlocked),
		op("issues/add-blocked-by-dependency", "issues", (*Server).addBlocker),
		op("issues/update", "issues", (*Server).updateIssue),
		op("issues/get-label", conversation, (*Server).getLabel),
		op("issues/create-label", conversation, (*Server).createLabel),
		op("issues/add-labels", conversation, (*Server).addLabels),
		op("issues/remove-label", conversation, (*Server).removeLabel),
		op("issues/list-events", conversation, (*Server).listEvents),

		op("reactions/create-for-pull-request-review-comment", "pull_requests", (*Server).reactToComment),
		op("pulls/update-review-comment", "pull_requests", (*Server).updateComment),
		op("pulls/get", "pull_requests", (*Server).getPull),
		op("pulls/list", "pull_requests", (*Server).listPulls),
		op("pulls/create", "pull_requests", (*Server).createPull),
		op("pulls/list-files", "pull_requests", (*Server).listPullFiles),
		op("pulls/list-reviews", "pull_requests", (*Server).listReviews),
		op("pulls/list-review-comments", "pull_requests", (*Server).listInlineComments),

		op("checks/create", "checks", (*Server).createCheckRun),
		op("checks/update", "checks", (*Server).updateCheckRun),
		op("checks/list-for-ref", "checks", (*Server).listCheckRuns),

		op("repos/get-content", "contents", (*Server).getContent),
		op("repos/create-or-update-file-contents", "contents", (*Server).putContent),
		op("repos/compare-commits-with-basehead", "contents", (*Server).compare),
		op("git/get-tree", "contents", (*Server).getTree),
		op("git/create-tree", "contents", (*Server).createTree),
		op("git/create-commit", "contents", (*Server).createCommit),
		op("git/create-ref", "contents", (*Server).createRef),

		op("actions/create-workflow-dispatch", "actions", (*Server).dispatch),
		op("actions/list-workflow-runs-for-repo", "actions", (*Server).listRepoRuns),
		op("actions/list-workflow-runs", "actions", (*Server).listRuns),
		op("actions/get-workflow-run", "actions", (*Server).getRun),
		op("actions/cancel-workflow-run", "actions", (*Server).cancelRun),
		op("actions/force-cancel-workflow-run", "actions", (*Server).forceCancelRun),
		op("actions/list-jobs-for-workflow-run", "actions", (*Server).listJobs),
		op("actions/download-job-logs-for-workflow-run", "actions", (*Server).getJobLog),

		op("repos/get-release-by-tag", anyone, (*Server).noRelease),
		op("repos/list-tags", anyone, (*Server).noRelease),
		op("repos/get-commit", anyone, (*Server).noRelease),
	}
}

var operations = sync.OnceValue(func() []*operation {
	description, err := openapi3.NewLoader().LoadFromData(githubdata.OpenAPI)
	if err != nil {
		panic(err)
	}
	routes := map[string]*routers.Route{}
	for path, item := range description.Paths.Map() {
		for method, described := range item.Operations() {
			routes[described.OperationID] = &routers.Route{Spec: description, Path: path, PathItem: item, Method: method, Operation: described}
		}
	}
	all := served()
	for _, o := range all {
		if o.route == nil {
			o.route = routes[o.id]
		}
	}
	return all
})

func route(method, escapedPath string) (*operation, map[string]string) {
	for _, o := range operations() {
		if o.route.Method != method {
			continue
		}
		if params, matches := match(o.route.Path, escapedPath); matches {
			return o, params
		}
	}
	return nil, nil
}

// match fills in a path template. OpenAPI cannot say that some last parameters take slashes.
func match(template, path string) (params map[string]string, matches bool) {
	for template != "" {
		var want, got string
		want, template, _ = strings.Cut(template, "/")
		got, path, _ = strings.Cut(path, "/")
		name, isParam := strings.CutPrefix(strings.TrimSuffix(want, "}"), "{")
		if !isParam {
			if want != got {
				return nil, false
			}
			continue
		}
		if template == "" && path != "" && slices.Contains([]string{"path", "ref", "tree_sha", "basehead"}, name) {
			got, path = got+"/"+path, ""
		}
		value, err := url.PathUnescape(got)
		if err != nil || value == "" {
			return nil, false
		}
		if params == nil {
			params = map[string]string{}
		}
		params[name] = value
	}
	return params, path == ""
}

// validate holds the request against the description, less the two forms that GitHub accepts
// and its description does not: a body of "null", and a comparison in "created".
func (x *exchange) validate() error {
	described := x.operation.route
	if described.Operation == nil {
		return nil
	}
	req, body, query := x.Clone(x.Context()), x.body, x.URL.Query()
	for name := range query {
		if described.Operation.Parameters.GetByInAndName("query", name) == nil {
			return errors.New("unknown query parameter " + name)
		}
	}
	if string(bytes.TrimSpace(body)) == "null" {
		body = nil
	}
	if query.Has("created") {
		query.Set("created", strings.TrimPrefix(query.Get("created"), ">="))
	}
	req.Body, req.ContentLength, req.URL.RawQuery = io.NopCloser(bytes.NewReader(body)), int64(len(body)), query.Encode()
	return openapi3filter.ValidateRequest(x.Context(), &openapi3filter.RequestValidationInput{
		Request: req, PathParams: x.params, Route: described,
		Options: &openapi3filter.Options{SkipSettingDefaults: true},
	})
}

// noRelease answers the Action's search for its own release, as for a copy that the token cannot read.
func (s *Server) noRelease(*exchange) reply { return notFound() }
