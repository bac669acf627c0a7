package store

import "time"

// SetTurnTimeout spares a test from waiting minutes for a handler to be cut off.
func (s *Store) SetTurnTimeout(d time.Duration) { s.turnTimeout = d }
