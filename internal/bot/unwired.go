package bot

import (
	"context"
	"errors"

	"github.com/scopefit/scopefit/internal/event"
	"github.com/scopefit/scopefit/internal/request"
)

func (v *visit) propose(event.Issue, bool) (string, int) { return "", 0 }

func (v *visit) split(context.Context, request.Request) error { return errors.ErrUnsupported }

func (v *visit) checkSpecs(context.Context) error { return nil }
