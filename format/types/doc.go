// Package types defines column types and single values, and is the one place
// where a value is parsed, printed, converted and compared.
//
// Values have two physical forms. Text is bytes. Everything else is an integer
// that orders as the value does, so encodings, statistics, filters and sorts
// are written once for all of them:
//
//	BOOLEAN                 0 or 1
//	SMALLINT, INT, BIGINT   the number
//	DECIMAL                 the number times 10^scale, in up to 128 bits
//	DOUBLE                  FloatKey of the number
//	DATE                    days since 1970-01-01
//	TIMESTAMP, TIMESTAMPTZ  microseconds since 1970-01-01 00:00 (UTC for the latter)
//
// CHAR and VARCHAR are text of a bounded length, and BINARY is its raw bytes. An
// ARRAY, STRUCT or MAP is text too, its canonical JSON, so that it is copied,
// compared for equality and printed as any text is.
package types
