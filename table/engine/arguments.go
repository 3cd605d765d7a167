package engine

import (
	"reflect"
	"time"

	"example.com/tablefs/format/record"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
)

func ArgumentsOf(args []any) (_ []syntax.Argument, err error) {
	arguments := make([]syntax.Argument, len(args))
	for i, arg := range args {
		if arguments[i], err = argumentOf(arg); err != nil {
			return nil, fault.Invalid.Errorf("argument %d: %w", i+1, err)
		}
	}
	return arguments, nil
}

func argumentOf(arg any) (a syntax.Argument, err error) {
	if a.Type, a.Value, err = record.ValueOf(arg); err != nil || a.Value.Null {
		return a, err
	}
	switch held := record.Held(arg); a.Type.Kind {
	case types.TimestampTZ:
		moment, ok := reflect.TypeAssert[time.Time](held)
		a.InUTC = ok && moment.Location() == time.UTC
	case types.Array:
		a.Items = make([]syntax.Argument, held.Len())
		for i := 0; err == nil && i < len(a.Items); i++ {
			a.Items[i], err = argumentOf(held.Index(i).Interface())
		}
	}
	return a, err
}

// ParseQuery parses one SELECT, which has a ? for each argument.
func ParseQuery(sql string, args []any) (*syntax.Query, error) {
	arguments, err := ArgumentsOf(args)
	if err != nil {
		return nil, err
	}
	return syntax.ParseQuery(sql, arguments...)
}
