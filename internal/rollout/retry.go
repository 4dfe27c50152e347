package rollout

import (
	"context"
	"errors"
	"fmt"
	"time"
)

type notYet struct{ error }

func (e notYet) Unwrap() error { return e.error }

// gaveUp is what Retry returns when time runs out on a known reason.
type gaveUp struct{ error }

func (e gaveUp) Unwrap() error { return e.error }

// NotYet marks an error that may pass by itself, for Retry. It leaves nil as it is.
func NotYet(err error) error {
	if err == nil {
		return nil
	}
	return notYet{err}
}

// Retry calls try, ever less often, for as long as it returns NotYet. When time runs out it gives
// the last reason. It is for what has no property to wait on.
func Retry(ctx context.Context, try func() error) error {
	var reason error
	for pause := 10 * time.Millisecond; ctx.Err() == nil; pause = min(2*pause, 15*time.Second) {
		err := try()
		var pending notYet
		switch {
		case ctx.Err() != nil && errors.As(err, &gaveUp{}):
			return err // a wait within try knows the latest reason
		case err != nil && ctx.Err() != nil:
			// Being cut short says less than the reason before it.
		case errors.As(err, &pending):
			reason = pending.error
			Explain(ctx, reason.Error())
		default:
			return err
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
	if reason == nil {
		return ctx.Err()
	}
	return gaveUp{fmt.Errorf("%w: %w", ctx.Err(), reason)}
}
