package main

import (
	"strings"
	"testing"
)

func mustDigest(t *testing.T, text string) *answer {
	t.Helper()
	a, err := comparison{}.digest(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return &a
}

func TestAnswersAreEqualOnlyWhenTheirValuesAre(t *testing.T) {
	for _, c := range []struct {
		name, a, b string
		equal      bool
	}{
		{"row order", "a,b\n1,x\n2,y\n", "a,b\n2,y\n1,x\n", true},
		{"quoting", "a,b\n1,x\n", "\"a\",\"b\"\n1,\"x\"\n", true},
		{"padded decimals", "a,b,c,d\n17.00,-0.10,0.00,100.0\n", "a,b,c,d\n17,-0.1,0,100\n", true},
		{"zeros of an integer", "a\n100\n", "a\n1\n", false},
		{"leading zeros", "a\n00731\n", "a\n731\n", false},
		{"zeros of an exponent", "a\n1.5e10\n", "a\n1.5e1\n", false},
		{"zeros of text", "a\nv1.10\n", "a\nv1.1\n", false},
		{"trailing space", "a\nbold \n", "a\nbold\n", false},
		{"field boundary", "a,b\n1,23\n", "a,b\n12,3\n", false},
		{"values swapped between rows", "a,b\n1,x\n2,y\n", "a,b\n1,y\n2,x\n", false},
		{"repeated rows", "a\n1\n1\n", "a\n2\n2\n", false},
		{"doubled quotes", "a,b\n\"x\"\",y\",1\n", "a,b\n\"x,y\",1\n", false},
		{"header", "a\n1\n", "b\n1\n", false},
	} {
		if equal := *mustDigest(t, c.a) == *mustDigest(t, c.b); equal != c.equal {
			t.Errorf("%s: equal is %v, want %v", c.name, equal, c.equal)
		}
	}
}

func TestMalformedAnswerIsAnError(t *testing.T) {
	for _, text := range []string{"", "a,b\n1\n", "a\n\"cut short", "a\n\"b\"c\n"} {
		if _, err := (comparison{}).digest(strings.NewReader(text)); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestNumbersAreComparedAsTheWorkloadSays(t *testing.T) {
	for _, c := range []struct {
		numbers numbers
		a, b    string
		equal   bool
	}{
		{doubleNumbers, "1.5e+22\n3e-05\n17.0", "15000000000000000000000\n0.00003\n17", true},
		{doubleNumbers, "0.30000000000000004", "0.3", false},
		{doubleNumbers, `""`, "0", false},
		{summedNumbers, "9\n1.00000000049999", "1.00000000050001\n9.0", true},
		{summedNumbers, "1.000000001", "1.000000002", false},
		{summedNumbers, "1\n1", "1", false},
		{summedNumbers, "x", "y", false},
	} {
		a, aErr := comparison{numbers: c.numbers}.digest(strings.NewReader("a\n" + c.a + "\n"))
		b, bErr := comparison{numbers: c.numbers}.digest(strings.NewReader("a\n" + c.b + "\n"))
		if aErr != nil || bErr != nil || a.equals(b, false) != c.equal {
			t.Errorf("%+v: got %v (%v) and %v (%v)", c, a, aErr, b, bErr)
		}
	}
}

func TestALongAnswerIsNotCutInsideAValue(t *testing.T) {
	const row, rows = "1,\"a\n\n\nb,\"\"\nc\"\n", 300_000
	one, all := mustDigest(t, "a,b\n"+row), mustDigest(t, "a,b\n"+strings.Repeat(row, rows))
	if all.Rows != rows || all.Digest != one.Digest*rows {
		t.Errorf("got %v from rows that are each %v", all, one)
	}
}
