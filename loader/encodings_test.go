package loader_test

import (
	"strings"
	"testing"
)

func TestEncodingsByName(t *testing.T) {
	const invalid = "line 2"
	for _, c := range []struct{ name, text, want string }{
		{"iso-8859-1", "s\n\x8d\xe9\x85x\n", "s/\u008dé\u0085x"},
		{"ISO8859-1", "s\n\x8d\n", "s/\u008d"},
		{"cp1252", "s\n\x80\n", "s/€"},
		{"windows-1252", "s\n\x8d\n", invalid},
		{"ascii", "s\n\xe9\n", invalid},
		{"ibm850", "s\n\x82\n", "s/é"},
		{"utf-8-sig", "\ufeffs\né\n", "s/é"},
		{"utf-8", "\xff\xfes\x00\n\x00\xfd\xffx\x00\xfd\xff", "s/\ufffdx\ufffd"},
		{"utf-16be", "\x00s\x00\n\xff\xfd\xd8\x3d\xde\x00", "s/\ufffd😀"},
		{"utf-16", "s\x00\n\x00x\x00", "s/x"},
		{"utf-16le", "s\x00\n\x00\xfd\xffx", invalid},
		{"utf-16le", "s\x00\n\x00\xfd\xff\x3d\xd8", invalid},
		{"utf-16le", "s\x00\n\x00\x00\xde\xfd\xff", invalid},
		{"gb18030", "s\n\x84\x31\xa4\x37\n", "s/\ufffd"},
		{"gb18030", "s\n\x84\x31\xa4\x37\x84\n", invalid},
		{"sjis", "s\n\x93\x8c\n", "s/東"},
		{"shift_jis", "s\n\x93\n", invalid},
		{"ibm037", "\xa2\x6b\x95\x25\xc1\x6b\xf1\x25", "s|n/A|1"},
		{"ibm037", "\xa2\x6b\x95\x15\xc1\x6b\xf1\x15\xc2\x6b\xf2\x15", "s|n/A|1/B|2"},
		{"ibm1047", "\xa2\x6b\x95\x0d\x15\xc1\x6b\xf1\x0d\x15", "s|n/A|1"},
	} {
		got := (&table{options: tiny}).set(t, "header=true encoding="+c.name)
		switch err := got.load(c.text); {
		case c.want == invalid:
			if err == nil || !strings.Contains(err.Error(), invalid) || !strings.Contains(err.Error(), "not valid in its encoding") {
				t.Errorf("%s %q: got %v, want invalid text", c.name, c.text, err)
			}
		case err != nil || got.show(t) != c.want:
			t.Errorf("%s %q: got %q, %v; want %q", c.name, c.text, got.show(t), err, c.want)
		}
	}
}

func TestRedirectedEBCDICKeepsItsBytes(t *testing.T) {
	const header, good, bad = "\xa2\x6b\x95\x15", "\xc1\x6b\xf1\x15", "\xc2\x6b\xf2\x6b\xf3\x15"
	got := (&table{options: tiny}).set(t, "bad_records=redirect encoding=ibm037")
	if aside, err := got.loadAside("a.csv", header+good+good+bad+good); err != nil || aside != header+bad {
		t.Errorf("set aside %q, %v", aside, err)
	}
}
