package github

// Quota is what GitHub last said of this hour's calls. The limit is 0 before the
// first call, and on an Enterprise Server that sets none.
func (r *Repository) Quota() (remaining, limit int) {
	r.client.mu.Lock()
	defer r.client.mu.Unlock()
	q := r.client.quotas[r.installation]
	return q.remaining, q.limit
}
