package syntax

import (
	"example.com/tablefs/format/types"
)

var ParserNames = map[types.Kind]string{
	types.Double: "parse_number", types.Date: "parse_date", types.Timestamp: "parse_timestamp", types.TimestampTZ: "parse_timestamptz",
}
