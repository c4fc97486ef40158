package cli

import (
	"context"
	"errors"

	"github.com/hermes-compat/hermes-compat/internal/base/snapshot"
)

const repoUsage = "read OLD and NEW as revisions of the git repository at `DIR`"

// compareVersions calls compare with the trees of OLD and NEW, which are revisions
// if repo is set. Not even an interrupt leaves the copies of revisions behind.
func compareVersions(oldSpec, newSpec, repo string, compare func(before, after *snapshot.Snapshot) error) (err error) {
	ctx, stop := interruptible()
	defer stop()
	context.AfterFunc(ctx, stop) // a second one ends the process at once
	defer func() {
		if ctx.Err() != nil {
			err = errors.New("interrupted; nothing was written")
		}
	}()
	before, err := snapshot.Open(ctx, oldSpec, repo)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, before.Close()) }()
	after, err := snapshot.Open(ctx, newSpec, repo)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, after.Close()) }()
	return compare(before, after)
}
