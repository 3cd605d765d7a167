package sqlfilter

import (
	"unicode/utf8"

	"example.com/tablefs/format/types"
)

var lengthFunction = function{
	parameters: []parameter{someText},
	result:     returns(types.BigInt),
	kernel: func(c *call) error {
		for i := range c.out.Ints {
			c.out.Ints[i] = int64(utf8.RuneCount(c.args[0].Bytes(i)))
		}
		return nil
	},
}
