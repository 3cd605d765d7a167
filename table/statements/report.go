package statements

import (
	"log/slog"
	"reflect"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/sqlfilter/syntax"
)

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
