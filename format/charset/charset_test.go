package charset_test

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/transform"

	"example.com/tablefs/format/charset"
)

func find(t *testing.T, name string) *charset.Charset {
	t.Helper()
	c, err := charset.Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWhatIsWrittenReadsBackInAnyPieces(t *testing.T) {
	for name, line := range map[string]string{
		"utf-8-bom": "é\ufffd", "utf-16": "\ufffd😀\ufffd\ufffd", "utf-16be": "\ufffdé", "gb18030": "東\ufffd😀",
		"iso-2022-jp": "東a", "latin1": "\u008dé", "ibm037": "é,a",
	} {
		text := strings.Repeat(line+"\n", 3000)
		file, err := find(t, name).EncodeStart([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		actual, mark := charset.Of(file, find(t, name))
		body := string(file[mark:])
		for _, source := range []io.Reader{strings.NewReader(body), iotest.OneByteReader(strings.NewReader(body))} {
			if got, err := io.ReadAll(transform.NewReader(source, actual.NewDecoder())); err != nil || string(got) != text {
				t.Errorf("%s: read back %.40q, %v", name, got, err)
			}
		}
	}
}

func TestPlainLines(t *testing.T) {
	for name, want := range map[string]bool{
		"utf-8": true, "utf-8-bom": true, "latin1": true, "shift_jis": true, "ibm437": true,
		"utf-16": false, "ucs-2": false, "utf-16be": false, "ibm037": false, "ibm01140": false, "csiso2022jp": false, "hz-gb-2312": false,
	} {
		if got := find(t, name).HasPlainLines(); got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestNamesWithoutAnEncodingAreRefused(t *testing.T) {
	for _, name := range []string{"", "klingon", "utf-7", "iso-2022-kr", "replacement"} {
		if _, err := charset.Find(name); err == nil {
			t.Errorf("%q was found", name)
		}
	}
}
