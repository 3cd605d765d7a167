package predicate

import (
	"bytes"
	"testing"

	"pgregory.net/rapid"
)

func TestLetterCaseAgreesWithTheLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := append(rapid.SliceOf(rapid.ByteMax(127)).Draw(t, "ASCII"), "@AZ[`az{\x7f"+rapid.String().Draw(t, "rest")...)
		if lower, upper := LowerCase.Append(nil, text), UpperCase.Append(nil, text); !bytes.Equal(lower, bytes.ToLower(text)) || !bytes.Equal(upper, bytes.Map(toUpper, text)) {
			t.Fatalf("%q became %q and %q", text, lower, upper)
		}
	})
}
