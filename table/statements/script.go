package statements

import (
	"context"
	"log/slog"
	"reflect"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
)

// runners has a line for each kind of statement.
var runners = []runner{
	runs(runCreateTable),
	runs(runSetProperties),
	runs(runUnsetProperties),
	runs(runAddColumn),
	runs(runDropColumn),
	runs(runRenameColumn),
	runs(runRetypeColumn),
	runs(runRenameTable),
	runs(runCreateIndex),
	runs(runDropIndex),
	runs(runCreateView),
	runs(runDropView),
	runs(runCreateMaterialized),
	runs(runRefreshMaterialized),
	runs(runDropMaterialized),
	runs(runInsert),
	runs(runCleanFiles),
	runs(runPurge),
	runs(runDelete),
	runs(runUpdate),
	runs(runDropTable),
	runs(runUndropTable),
	runs(runCompact),
	runs(runRestore),
	runs(runUndoLoad),
	runs(runKillQuery),
}

// runner runs a statement if it is of the runner's kind.
type runner func(context.Context, *engine.Store, syntax.Statement) (ran bool, err error)

func runs[S syntax.Statement](run func(context.Context, *engine.Store, S) error) runner {
	return func(ctx context.Context, s *engine.Store, statement syntax.Statement) (bool, error) {
		typed, ok := statement.(S)
		if !ok {
			return false, nil
		}
		return true, run(ctx, s, typed)
	}
}

// Execute runs the statements of a whole text, each as its own transaction,
// and stops at the first that fails. The last needs no ';'.
// With arguments, the text is one statement that has a ? for each.
func Execute(ctx context.Context, s *engine.Store, text string, args ...any) error {
	if len(args) == 0 {
		return NewScript(s).Execute(ctx, text)
	}
	arguments, err := engine.ArgumentsOf(args)
	if err != nil {
		return err
	}
	statement, err := syntax.OneStatement(text)
	if err != nil {
		return err
	}
	return NewScript(s).run(ctx, statement, arguments...)
}

// Show presents a query's rows, or else its plan. The query is closed when it returns.
type Show func(ctx context.Context, q *engine.Query, explain bool) error

// Script runs statements from text that arrives in pieces.
type Script struct {
	// Show takes each SELECT and EXPLAIN. Without it they are refused.
	Show Show

	store    *engine.Store
	splitter syntax.Splitter
}

// NewScript starts a script. One goroutine uses it at a time.
func NewScript(s *engine.Store) *Script { return &Script{store: s} }

// Feed runs each statement whose ';' is in text. After an error the script must not be fed again.
func (s *Script) Feed(ctx context.Context, text []byte) error {
	return s.splitter.Feed(text, func(statement string) error { return s.run(ctx, statement) })
}

// Execute is Feed for a whole text, whose last statement needs no ';'.
func (s *Script) Execute(ctx context.Context, text string) error {
	if err := s.Feed(ctx, []byte(text)); err != nil {
		return err
	}
	return s.splitter.End(func(statement string) error { return s.run(ctx, statement) })
}

// Close fails if text is left without its ';'. That text never runs, since
// the start of a statement can mean something else than the whole.
func (s *Script) Close() error { return s.splitter.Abandon() }

func (s *Script) run(ctx context.Context, text string, arguments ...syntax.Argument) (err error) {
	defer fault.Recover(&err)
	statement, err := syntax.ParseStatement(text, arguments...)
	if err != nil {
		return err
	}
	switch statement := statement.(type) {
	case *syntax.Query:
		return s.show(ctx, statement, false)
	case *syntax.Explain:
		return s.show(ctx, statement.Query, true)
	}
	began := time.Now()
	err = s.store.Stored.Jobs().Run(ctx, job.Statement, job.OriginOf(ctx), func(ctx context.Context) error { return dispatch(ctx, s.store, statement) })
	reportStatement(statement, time.Since(began), err)
	return err
}

func dispatch(ctx context.Context, s *engine.Store, statement syntax.Statement) error {
	for _, run := range runners {
		if ran, err := run(ctx, s, statement); ran {
			return err
		}
	}
	return fault.Internal.Errorf("nothing runs a %T", statement)
}

func (s *Script) show(ctx context.Context, parsed *syntax.Query, explain bool) error {
	if s.Show == nil {
		return fault.Invalid.Errorf("a query's rows have nowhere to go from here; write it to _views/NAME.sql and read NAME.csv, or use `tablefs sql`, or Store.Query in Go")
	}
	q, err := s.store.QueryOf(ctx, parsed)
	if err != nil {
		return err
	}
	defer q.Close()
	return s.Show(ctx, q, explain)
}

// reportStatement logs a statement's kind and table, but never its text: that of a purge names the very values to forget.
func reportStatement(statement syntax.Statement, took time.Duration, err error) {
	metrics.Statements.Add(1)
	if !event.Enabled(slog.LevelInfo) {
		return
	}
	parsed, status := reflect.Indirect(reflect.ValueOf(statement)), "done"
	if err != nil {
		status = "failed"
	}
	var table slog.Attr
	if name := parsed.FieldByName("Table"); name.Kind() == reflect.String {
		table = slog.String("table", name.String())
	}
	event.Log(slog.LevelInfo, "statement", slog.String("statement", parsed.Type().Name()), table, slog.String("status", status), event.Seconds(took))
}
