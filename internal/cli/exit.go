package cli

import "errors"

// Exit statuses. An error that is not marked otherwise is bad usage or input.
const (
	exitOK       = 0
	exitFindings = 1 // a --fail-on threshold or a doctor check failed
	exitUsage    = 2
	exitOutside  = 3 // GitHub, the database or the disk failed
)

// errReported ends a command that has already said what went wrong.
var errReported = errors.New("reported already")

type statusError struct {
	error
	status int
}

func (e statusError) Unwrap() error { return e.error }

// findings marks err as a failed threshold or check.
func findings(err error) error { return withStatus(exitFindings, err) }

// outside marks err as a failure of something other than the user's input.
func outside(err error) error { return withStatus(exitOutside, err) }

func withStatus(status int, err error) error {
	if err == nil {
		return nil
	}
	return statusError{err, status}
}

func exitStatus(err error) int {
	if marked, ok := errors.AsType[statusError](err); ok {
		return marked.status
	}
	return exitUsage
}
