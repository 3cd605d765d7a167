package syntax

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

func splitInPieces(text string, size int) (statements []string, err error) {
	var s Splitter
	for piece := range slices.Chunk([]byte(text), size) {
		err = errors.Join(err, s.Feed(piece, func(statement string) error {
			statements = append(statements, statement)
			return nil
		}))
	}
	return statements, errors.Join(err, s.Abandon())
}

func TestSplittingIgnoresHowTextArrives(t *testing.T) {
	const text = "\uFEFFa ';''--' \"/*;\"; ;-- it's; gone\r\nb/*/ ;' **/-1 - -2;/**/\x00c--\n-d; -- end"
	want := []string{`a ';''--' "/*;"`, "b -1 - -2", "\x00c -d"}
	for size := 1; size <= len(text); size++ {
		if got, err := splitInPieces(text, size); err != nil || !slices.Equal(got, want) {
			t.Fatalf("in pieces of %d: %q, %v", size, got, err)
		}
	}
}

func TestUnfinishedTextIsRefused(t *testing.T) {
	for _, text := range []string{"a", "a ';", "a -- ;", "/* a;"} {
		if got, err := splitInPieces(text, 1); got != nil || !errors.Is(err, fault.Invalid) {
			t.Errorf("%q: %q, %v", text, got, err)
		}
	}
	if err := new(Splitter).Feed(bytes.Repeat([]byte("a"), limits.StatementBytes+1), nil); !errors.Is(err, fault.TooLarge) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestCreateTableParsesBackToItself(t *testing.T) {
	name := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"if", "key", "a;--", "null", "tblproperties", "e1"}))
	column := rapid.Custom(func(t *rapid.T) types.Column {
		typ := rapid.SampledFrom([]types.Type{{}, types.Of(types.TimestampTZ), types.Of(types.String), types.DecimalOf(9, 2)})
		return types.Column{Name: name.Draw(t, "name"), Type: typ.Draw(t, "type"), NotNull: rapid.Bool().Draw(t, "not null")}
	})
	rapid.Check(t, func(t *rapid.T) {
		want := &CreateTable{
			Table: name.Draw(t, "table"), IfNotExists: rapid.Bool().Draw(t, "if"),
			Columns:    rapid.SliceOfN(column, 1, 4).Draw(t, "columns"),
			Properties: map[string]string{"p": name.Draw(t, "value")},
		}
		texts, err := splitInPieces(want.String(), 3)
		if err != nil || len(texts) != 1 {
			t.Fatalf("%q, %v", texts, err)
		}
		if got, err := ParseStatement(texts[0]); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestStatementsAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"grant all on t":                              "GRANT is not supported",
		"create trigger x":                            "CREATE TRIGGER is not supported",
		"alter table t set location 'x'":              "ALTER TABLE ... SET LOCATION is not supported",
		"alter table t":                               "expected SET TBLPROPERTIES",
		"create table t (a int unique)":               "UNIQUE is not supported",
		"create table t (a int, primary key (a))":     "PRIMARY KEY is not supported",
		"create table t (a int) location '/x'":        "LOCATION is not supported",
		"create table t (a int b int)":                "expected a comma or )",
		"create table t (a money)":                    "the type money",
		"create table t tblproperties (a=1, 'A'='2')": "set twice",
		"create table t create table u":               "the end of the statement",
		"create table \xff":                           "UTF-8",
	} {
		if _, err := ParseStatement(text); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
