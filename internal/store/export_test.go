package store

import "time"

// SetHandlerTimeout spares a test from waiting minutes for a handler to be cut off.
func (s *Store) SetHandlerTimeout(d time.Duration) { s.handlerTimeout = d }
