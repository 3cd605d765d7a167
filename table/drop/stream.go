package drop

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/loader"
)

// StreamFile stands for the file's name in the loads of streamed rows.
const StreamFile = "(stream)"

// stream returns when the rows are durable and visible, or refused. They may be in the
// hands of another writer, so ctx ends only a wait for another process, and not the work.
func (to Destination) stream(ctx context.Context, text []byte, firstLine int64) error {
	found, ok := to.Intake.streams.Load(to.Table)
	if !ok {
		found, _ = to.Intake.streams.LoadOrStore(to.Table, new(streamQueue))
	}
	queue, write := found.(*streamQueue), &streamed{ctx: ctx, text: text, firstLine: firstLine, leads: make(chan bool, 1)}
	for leads := queue.join(write); leads || <-write.leads; leads = false {
		group, started := queue.take(), time.Now()
		to.commitGroup(wait.Unless(context.WithoutCancel(ctx), func() error { return queue.interrupted(group) }), group)
		done := queue.regroup(group)
		queue.handOver(len(done), time.Since(started))
		for _, member := range done {
			member.leads <- false
		}
	}
	return write.err
}

// commitGroup gives each write the outcome that it would have had alone.
func (to Destination) commitGroup(ctx context.Context, group []*streamed) {
	err := to.commitStreamed(ctx, group)
	if len(group) > 1 && (errors.Is(err, errNotTogether) || errors.Is(err, fault.BadData) || errors.Is(err, fault.TooLarge)) {
		to.commitGroup(ctx, group[:len(group)/2])
		to.commitGroup(ctx, group[len(group)/2:])
		return
	}
	for _, write := range group {
		write.err = err
	}
}

// errNotTogether keeps one writer's values from deciding how another's are read.
var errNotTogether = errors.New("the rows change the table's types")

func (to Destination) commitStreamed(ctx context.Context, group []*streamed) (err error) {
	defer fault.Recover(&err)
	text := group[0].text
	if len(group) > 1 {
		text = nil
		for _, write := range group {
			text = append(text, write.text...)
		}
	}
	in := &input{
		name: StreamFile, started: time.Now(), stage: to.Table.NewStage(StreamFile, to.Sender.User),
		source: loader.Complete(bytes.NewReader(text), int64(len(text))),
	}
	defer in.stage.Close()
	t := &transaction{to: to, inputs: []*input{in}, group: group}
	defer t.release()
	if err := t.convert(ctx); err != nil || in.result.Rows == 0 {
		return err
	}
	if len(group) > 1 && (in.result.Settled != t.settled || !slices.Equal(in.result.Schema, t.base.Schema())) {
		return errNotTogether
	}
	prepared, err := t.prepare(ctx)
	if err == nil {
		prepared.Commit()
	}
	return err
}

// readAsStreamed turns off all that could leave out a row.
func (t *transaction) readAsStreamed(request *loader.Request) error {
	schema := request.Schema
	if len(schema) == 0 {
		return noColumnsToStream(t.to.Table.Name())
	}
	lone := schema[0].Type.Kind
	request.Options.BadRecords = loader.Fail
	request.Options.Layout.Bare = &csv.Bare{
		FirstLine:   t.group[0].firstLine,
		NameIsValue: len(schema) == 1 && (lone == types.String || lone == types.Null),
	}
	return nil
}

func noColumnsToStream(table string) error {
	return fault.Invalid.Errorf("cannot stream into %q: it has no columns yet; drop a file into incoming/ or write schema.sql first", table)
}
