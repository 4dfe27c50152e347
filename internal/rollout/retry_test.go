package rollout_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"headroom/internal/rollout"
)

// The check of a wave is a wait that holds the drivers' waits for HA, storage and quorum.
func TestAWaitWithinAWaitKeepsItsReason(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	err := rollout.Retry(ctx, func() error {
		tries := 0
		return fmt.Errorf("esx1: %w", rollout.Retry(ctx, func() error {
			if tries++; tries == 2 {
				cancel()
				return ctx.Err()
			}
			return rollout.NotYet(errors.New("HA is not running"))
		}))
	})
	if want := "esx1: context canceled: HA is not running"; fmt.Sprint(err) != want || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want %s", err, want)
	}
}
