package upkeep

import (
	"context"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/publish/destination"
)

// Publish brings the copy of a table at a URL up to date.
func Publish(ctx context.Context, t *engine.Table, url string, options publish.Options) (publish.Result, error) {
	place, err := destination.Open(ctx, url, t.Store.Stored.Budget().Spare)
	if err != nil {
		return publish.Result{}, err
	}
	return publish.Once(ctx, t.Store.Stored, t.Stored, place, options)
}

// KeepPublished publishes now and after each change, until ctx ends.
func KeepPublished(ctx context.Context, t *engine.Table, url string, options publish.Options, report func(publish.Result, error)) error {
	place, err := destination.Open(ctx, url, t.Store.Stored.Budget().Spare)
	if err != nil {
		return err
	}
	return publish.Follow(ctx, t.Store.Stored, t.Stored, place, options, report)
}
