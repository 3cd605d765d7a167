package main

import (
	"strings"
	"testing"
)

func mustDigest(t *testing.T, text string) *answer {
	t.Helper()
	a, err := digest(strings.NewReader(text), false)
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
		{"header", "a\n1\n", "b\n1\n", false},
	} {
		if equal := *mustDigest(t, c.a) == *mustDigest(t, c.b); equal != c.equal {
			t.Errorf("%s: equal is %v, want %v", c.name, equal, c.equal)
		}
	}
}

func TestMalformedAnswerIsAnError(t *testing.T) {
	for _, text := range []string{"", "a,b\n1\n", "a\n\"cut short"} {
		if _, err := digest(strings.NewReader(text), false); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
