package property

import (
	"slices"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/duration"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment/manifest"
)

// fromFile is the default of a property that is worked out from each file.
const fromFile = ""

var registry = []Property{
	reading("delimiter", fromFile),
	reading("quote", fromFile),
	reading("escape", fromFile),
	reading("header", fromFile),
	reading("skip_rows", fromFile),
	reading("skip_footer", fromFile),
	reading("encoding", "utf-8"),
	reading("null_values", fromFile),
	reading("decimal_mark", fromFile),
	reading("date_order", fromFile),
	reading("date_format", fromFile),
	reading("century_start", fromFile),
	reading("time_zone", "UTC"),
	reading("round_timestamps", "false"),
	reading("sheet", fromFile),
	reading("bad_records", "fail"),
	{Name: "sort_columns", check: checkReading},
	{Name: "sort_scope", check: checkReading},
	{Name: "bucket_columns", check: checkReading},
	{Name: "bucket_number", check: checkReading},
	{Name: "compression", Default: "snappy", check: checkReading},
	{Name: "local_dictionary", Default: "true", check: checkReading},
	{Name: format.DictionaryProperty, check: checkReading},
	{Name: index.ColumnsProperty, check: func(string, string) error { return nil }},
	{Name: index.LevelProperty, Default: index.BlockletLevel, check: oneOf(index.BlockLevel, index.BlockletLevel)},
	{Name: PrimaryKey, check: func(string, string) error { return nil }},
	{Name: "auto_compact", Default: "true", check: oneOf("true", "false")},
	{Name: "resend", Default: fromFile, PerDrop: true, check: oneOf("append", "replace", "always")},
	{Name: manifest.RetentionProperty, Default: "30 days", check: checkDuration},
	{Name: ExpectEvery, check: checkInterval},
	{Name: Expire, check: checkExpiry},
	{Name: manifest.QuotaProperty, check: checkQuota},
}

// reading describes a property that the loader parses and obeys.
func reading(name, byDefault string) Property {
	return Property{Name: name, Default: byDefault, PerDrop: true, check: checkReading}
}

func checkReading(name, value string) error {
	known, err := new(loader.Options).Set(name, value)
	if !known {
		return fault.Internal.Errorf("the loader does not know the property %s", name)
	}
	return fault.Invalid.Wrap(err)
}

func oneOf(values ...string) func(name, value string) error {
	return func(name, value string) error {
		if slices.Contains(values, value) {
			return nil
		}
		return fault.Invalid.Errorf("%s cannot be %q; use %s", name, value, strings.Join(values, " or "))
	}
}

func checkDuration(name, value string) error {
	_, err := duration.Parse(name, value)
	return err
}

func checkQuota(_, value string) error {
	_, err := manifest.ParseQuota(value)
	return err
}
