package property

import (
	"errors"
	"slices"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/duration"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

const (
	// ExpectEvery is how long a table may go without new rows.
	ExpectEvery = "expect_every"
	// Expire is a condition for the rows that clean-up deletes.
	Expire = "expire"
)

// Lasting lists the properties that a restore leaves as they are: an earlier value could give up rows or history, or refuse files.
var Lasting = []string{manifest.RetentionProperty, Expire, manifest.QuotaProperty}

func checkInterval(name, value string) error {
	interval, err := duration.Parse(name, value)
	if err == nil && interval == 0 {
		return fault.Invalid.Errorf("%s cannot be 0; to stop expecting files, unset it", name)
	}
	return err
}

// Due returns when a table's feed is late unless rows come. A table that has had none counts from its creation.
func Due(u history.Usage) (due time.Time, expected bool) {
	interval, err := duration.Parse(ExpectEvery, u.Properties[ExpectEvery])
	if u.LastLoad.IsZero() {
		return u.Created.Add(interval), err == nil
	}
	return u.LastLoad.Add(interval), err == nil
}

func checkExpiry(_, value string) error {
	_, err := syntax.ParseExpr(value)
	return aboutExpiry(err)
}

func aboutExpiry(err error) error {
	if err == nil {
		return nil
	}
	return fault.Invalid.Errorf("the property expire must be a condition on the table's own columns, such as day < current_date - INTERVAL 13 MONTH: %s", err.Error())
}

// Expiry binds a table's condition at some time. It is nil if there is none, or if the table has no columns yet.
func Expiry(values map[string]string, schema types.Schema, now time.Time) (sqlfilter.Expr, error) {
	text, set := values[Expire]
	if !set || len(schema) == 0 {
		return nil, nil
	}
	node, err := syntax.ParseExpr(text)
	if err != nil {
		return nil, aboutExpiry(err)
	}
	clock := &sqlfilter.Clock{Now: now}
	if clock.Zone, err = sqlfilter.ZoneNamed(values["time_zone"]); err != nil {
		return nil, err
	}
	scope := binding.NewScope(slices.Concat(schema, types.Schema{types.LoadColumn, types.FileColumn}))
	condition, err := binding.Binder{Scope: scope, Text: text, Clock: clock}.Condition(node)
	if err == nil && len(sqlfilter.Columns(condition)) == 0 {
		err = errors.New("it does not depend on any column")
	}
	return condition, aboutExpiry(err)
}
