package github

import (
	"context"
	"net/http"
)

// graphQL asks about the repository, whose $owner and $name it adds to the variables.
func graphQL[Data any](ctx context.Context, r *Repository, source string, variables map[string]any) (Data, error) {
	variables["owner"] = r.repo.Owner
	variables["name"] = r.repo.Name
	var reply struct {
		Data   Data
		Errors []struct{ Type, Message string }
	}
	k := call{
		installation: r.installation, method: http.MethodPost, path: r.client.graphQLPath(),
		body: map[string]any{"query": source, "variables": variables}, reply: &reply,
	}
	if err := r.client.send(ctx, k); err != nil || len(reply.Errors) == 0 {
		return reply.Data, err
	}
	first := reply.Errors[0]
	return reply.Data, &Error{Op: k.String(), Status: http.StatusOK, Message: first.Message, retryable: first.Type == "RATE_LIMITED"}
}
