package githubtest

// noRelease answers the Action's search for its own release, as for a copy that the token cannot read.
func (s *Server) noRelease(*exchange) reply { return notFound() }
