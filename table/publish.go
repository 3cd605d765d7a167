package table

import (
	"context"

	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/publish/destination"
)

// PublishOptions steer Publish and KeepPublished. The zero value is the default.
type PublishOptions = publish.Options

// Published says what a publish did.
type Published = publish.Result

// Publish brings a Delta Lake copy of the table up to date, in a directory or at
// s3://BUCKET/PREFIX, which must be empty the first time. It writes only what has
// changed, readers see all of it or none, and it is safe to interrupt and call again.
func (t *Table) Publish(ctx context.Context, url string, options PublishOptions) (Published, error) {
	place, err := destination.Open(ctx, url, t.store.stored.Budget().Spare)
	if err != nil {
		return Published{}, err
	}
	return publish.Once(ctx, t.store.stored, t.stored, place, options)
}

// KeepPublished publishes now and after each change, until ctx ends. It tells report of
// every publish, and of every failure that it will retry. It returns a failure of the first
// publish, and any that waiting cannot cure.
func (t *Table) KeepPublished(ctx context.Context, url string, options PublishOptions, report func(Published, error)) error {
	place, err := destination.Open(ctx, url, t.store.stored.Budget().Spare)
	if err != nil {
		return err
	}
	return publish.Follow(ctx, t.store.stored, t.stored, place, options, report)
}
