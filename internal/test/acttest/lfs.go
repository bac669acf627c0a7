package acttest

import (
	"encoding/json"
	"io"
	"net/http"
	"sync"
)

// An lfsStore takes the uploads of Git LFS: https://github.com/git-lfs/git-lfs/blob/main/docs/api/batch.md
type lfsStore struct{ objects sync.Map }

// InLFS is the content that was uploaded under a SHA-256, or "".
func (r *Runner) InLFS(oid string) string {
	stored, _ := r.lfs.objects.Load(oid)
	content, _ := stored.(string)
	return content
}

func (s *lfsStore) batch(w http.ResponseWriter, req *http.Request) {
	type object = map[string]any
	var batch struct {
		Objects []object `json:"objects"`
	}
	if _, token, _ := req.BasicAuth(); token == "" || json.NewDecoder(req.Body).Decode(&batch) != nil {
		http.Error(w, "A token and a batch are required.", http.StatusForbidden)
		return
	}
	for _, o := range batch.Objects {
		oid, _ := o["oid"].(string)
		if _, has := s.objects.Load(oid); !has {
			o["authenticated"], o["actions"] = true, object{"upload": object{"href": "http://" + req.Host + "/lfs/" + oid}}
		}
	}
	w.Header().Set("Content-Type", "application/vnd.git-lfs+json")
	_ = json.NewEncoder(w).Encode(batch) // the client notices a broken reply
}

func (s *lfsStore) upload(_ http.ResponseWriter, req *http.Request) {
	content, _ := io.ReadAll(req.Body) // the test notices a short one
	s.objects.Store(req.PathValue("oid"), string(content))
}
