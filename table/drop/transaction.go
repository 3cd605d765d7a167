package drop

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/loader"
	"example.com/tablefs/loader/infer"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
)

// input is one file of a transaction.
type input struct {
	name    string
	started time.Time
	source  loader.Source
	stage   *staging.Stage
	from    *manifest.Kept // the waiting or rejected file that the commit consumes
	result  *loader.Result
	files   []*format.File // the result's, for reading back
	sketch  sketch
	failed  bool
	// blank is a drop of no bytes, which has no format: Windows and macOS make one before they write a file.
	blank bool

	appended bool          // it was opened to be appended to
	start    uint64        // the load of the file that it continues, or 0
	sent     loader.Source // what was written, if source has a header put above that
	with     Properties    // the reading properties of its drop, or of the file that it continues
	columns  columns
	fields   types.Schema // the columns of a delimited file, in its own order
}

// transaction loads its inputs together or not at all.
type transaction struct {
	to     Destination
	inputs []*input
	group  []*streamed // the writes that make up the only input, if it is no file

	base     *segment.Snapshot // the table that the inputs were converted for
	settings settings          // as they stood at base
	settled  infer.Settled     // what the files before base showed about dates and decimal marks
	bounds   *storedBounds
}

// convert turns each input into data files for the table as it is now. It does not refuse one
// for what the file before it, which may only have been prepared, is about to settle.
func (t *transaction) convert(ctx context.Context) error {
	for {
		if err := t.tryConvert(ctx); !errors.Is(err, fault.BadData) || !t.to.Table.Redefined(ctx, t.base) {
			return err
		}
	}
}

func (t *transaction) tryConvert(ctx context.Context) (err error) {
	defer fault.Recover(&err)
	t.release()
	if t.base, err = t.to.Table.Snapshot(); err != nil {
		return err
	}
	if t.settings, err = settingsOf(t.base.Properties(), t.to.With); err != nil {
		return err
	}
	t.settled = infer.Settled{}
	if err := json.Unmarshal([]byte(cmp.Or(t.base.Settled(), "{}")), &t.settled); err != nil {
		return fault.Damaged.Errorf("cannot read what earlier loads of %q settled: %w", t.to.Table.Name(), err)
	}
	request := loader.Request{
		Budget: t.base.Budget(), Options: t.settings.reading, Settled: t.settled,
		Table: t.to.Table.Name(), Schema: requiringKey(t.base), NextID: t.base.NextColumnID(),
		EmptyTable: t.base.Rows() == 0 && len(t.base.Segments()) == 0, // deleted rows keep their types
	}
	request.Options.Format.PageRows, request.Options.BlockBytes = t.to.Intake.PageRows, t.to.Intake.BlockBytes
	if t.group != nil {
		if err := t.readAsStreamed(&request); err != nil {
			return err
		}
	}
	request.FindBadKeys = t.repeatedKeys
	t.bounds = &storedBounds{table: t.base}
	request.Options.Values.FitsDouble = t.bounds.fitDouble
	var done int64
	if t.to.Progress != nil {
		request.Progress = func(bytes int64) { t.to.Progress(done + bytes) }
	}
	for _, in := range t.inputs {
		err := t.convertFile(ctx, in, request)
		if err == nil && len(t.inputs) > 1 {
			err = in.stage.Rest()
		}
		if in.failed = err != nil; in.failed {
			return err
		}
		request.Schema, request.Settled = in.result.Schema, in.result.Settled
		in.result.Schema = asDeclared(in.result.Schema, t.base)
		request.EmptyTable = request.EmptyTable && in.result.Rows == 0
		if in.result.Rows > 0 {
			request.Options.Values.FitsDouble = nil // the table's bounds leave these rows out
		}
		done += in.result.Bytes
	}
	return nil
}

func (in *input) convert(ctx context.Context, request loader.Request, write func(context.Context, loader.Request) (*loader.Result, error)) (err error) {
	in.stage.Reset()
	target := &stageTarget{stage: in.stage, files: map[loader.DataFile]*staging.DataFile{}}
	request.Name, request.Source, request.Target = in.name, in.source, target
	if in.blank {
		request.Name = ""
	}
	request.CreateBadRows = in.stage.CreateBadRows
	running := job.Of(ctx)
	request.Budget, request.Scratch = running.Budget(request.Budget), running.Counting(in.stage.Scratch)
	if in.result, err = write(ctx, request); err != nil {
		return err
	}
	in.files = make([]*format.File, len(in.result.Files))
	for i, written := range in.result.Files {
		target.files[written.File].StartSync()
		if in.files[i], err = format.Open(in.name, written.File, written.Footer, request.Budget.Cache()); err != nil {
			return err
		}
	}
	if request.Options.Layout.Bare == nil { // while the files are still open, and the disk is busy
		if in.sketch, err = sketchOf(in.result.Schema, in.files, in.result.Rows); err != nil {
			return err
		}
	}
	for _, written := range in.result.Files {
		if err := target.files[written.File].Finish(written.Footer, written.Rows); err != nil {
			return err
		}
	}
	return nil
}

// prepare makes converted inputs durable. Loads meet only here, and the one
// that comes second redoes whatever the first has made stale.
func (t *transaction) prepare(ctx context.Context) (prepared *segment.Prepared, err error) {
	stale := false
	err = t.to.Table.RetryWithPriority(ctx, func(ctx context.Context) (err error) {
		if stale {
			if err := t.convert(ctx); err != nil {
				return err
			}
		}
		prepared, err = t.tryPrepare(ctx)
		stale = errors.Is(err, manifest.ErrSchemaChanged) || t.bounds.reliedOn.Load()
		return err
	})
	return prepared, err
}

func (t *transaction) tryPrepare(ctx context.Context) (_ *segment.Prepared, err error) {
	defer fault.Recover(&err)
	now, err := t.to.Table.Snapshot()
	if err != nil {
		return nil, err
	}
	defer now.Close()
	last := t.inputs[len(t.inputs)-1].result
	change := segment.Write{Operation: "load", Base: t.base, Judged: now, Schema: last.Schema}
	change.Exclusive = t.bounds.reliedOn.Load()
	if t.group != nil {
		change.Operation, change.Judged = manifest.StreamOperation, nil
	}
	if t.inputs[0].start != 0 {
		change.Judged = nil
	}
	if t.to.Overwrite {
		if !slices.ContainsFunc(t.inputs, func(in *input) bool { return in.result.Rows > 0 }) {
			return nil, noRowsToOverwrite(t.inputs[0].name)
		}
		change.Operation, change.Overwrite = "overwrite", true
	}
	if last.Settled != t.settled {
		text, err := json.Marshal(last.Settled)
		if err != nil {
			return nil, err
		}
		change.Settled = string(text)
	}
	judge := judge{to: t.to, now: now, policy: t.settings.resend, sorted: t.settings.movesRows(), reading: t.settings.digest}
	for _, in := range t.inputs {
		var verdict verdict
		if t.group == nil && in.start == 0 { // equal rows that are streamed or appended are no resend
			verdict, err = judge.decide(ctx, in)
		}
		if in.failed = err != nil; in.failed {
			return nil, err
		}
		change.Loads = append(change.Loads, segment.NewLoad{
			Load: t.record(in, verdict), Stage: in.stage, From: in.from, Redirected: in.redirected(verdict),
		})
		change.Remove = append(change.Remove, verdict.replaces...)
	}
	if err := t.replaceKeys(ctx, &change, now); err != nil {
		return nil, err
	}
	return t.to.Table.Prepare(ctx, change)
}

func noRowsToOverwrite(name string) error {
	return fault.BadData.Errorf("%q has no rows, so overwriting with it would empty the table; send the whole file, "+
		"or gather several in overwrite/NAME.part/ and rename that to NAME", name)
}

func (t *transaction) record(in *input, v verdict) manifest.Load {
	load := manifest.Load{
		File: in.name, UID: t.to.Sender.User, Bytes: in.result.ContentBytes, Hash: in.result.Hash,
		Started: in.started, Finished: time.Now(),
		Status: manifest.Duplicate, Note: v.note,
	}
	_, endedLine := in.ending()
	load.Extra = extra{
		Grew: v.grew, EndedLine: endedLine, Appended: in.appended, Start: in.start,
		Columns: in.columns, With: in.with, Reading: t.settings.digest,
	}.encode()
	if len(v.replaces) > 0 {
		load.Replaces = v.replaces[0]
	}
	if in.start != 0 {
		v.note = fmt.Sprintf("appended to the file of load %d", in.start)
	}
	if !v.duplicate {
		load.Status, load.Rows, load.Sketch = manifest.Loaded, in.result.Rows, in.sketch.encode()
		load.BadRows = in.result.BadRows
		load.Note = strings.Trim(v.note+"; "+strings.Join(in.result.Notes, "; "), "; ")
	}
	return load
}

func (t *transaction) release() {
	if t.base != nil {
		t.base.Close()
		t.base = nil
	}
}

// stageTarget lets the loader write into a stage.
type stageTarget struct {
	stage *staging.Stage
	files map[loader.DataFile]*staging.DataFile
}

func (s *stageTarget) Create() (loader.DataFile, error) {
	file, err := s.stage.CreateFile()
	if err != nil {
		return nil, err
	}
	s.files[file] = file
	return file, nil
}

func (s *stageTarget) Remove(file loader.DataFile) error {
	s.files[file].Discard()
	return nil
}

// redirected describes the file of rows that a load set aside, or is nil if there is none.
func (in *input) redirected(v verdict) *staging.BadRows {
	r := in.result.Redirected
	if r == nil || v.duplicate {
		return nil
	}
	bad := &staging.BadRows{File: r.Name, Cause: fmt.Sprintf("%q was loaded without %s; mend this file and drop it in again. The lines are those of %[1]q.",
		in.name, english.Plural(int(r.Rows), "bad row", ""))}
	bad.Details = append(bad.Details, r.Causes...)
	if more := r.Rows - int64(len(r.Causes)); more > 0 {
		bad.Details = append(bad.Details, fmt.Sprintf("and %d more", more))
	}
	return bad
}
