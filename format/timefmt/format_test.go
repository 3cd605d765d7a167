package timefmt

import (
	"errors"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/tablefs/internal/fault"
)

func TestReadingFiles(t *testing.T) {
	for _, test := range []struct{ format, text, want string }{
		{"%Y%m%d_1", "20240305_1", "2024-03-05 00:00:00"},
		{"%Y%m%d_1", "20240305_2", ""},
		{"Jan %d.%m.%Y 15", "Jan 5.3.2024 15", "2024-03-05 00:00:00"},
		{"yyyyMMdd'_Mon_2'", "20240305_Mon_2", "2024-03-05 00:00:00"},
		{"%Y%m%d", "2024035", ""},
		{"%d.%m.%Y", "5.3.24", ""},
		{"%d %B %Y", "5 März 2024", "2024-03-05 00:00:00"},
		{"%Y-%j", "2023-366", ""},
		{"%F %T", "2024-03-05 10:00:01,25", "2024-03-05 10:00:01.25"},
		{"yyyy-MM-ddTHH:mm:ss.SSSXXX", "2024-03-05T10:00:01+01:00", "2024-03-05 09:00:01"},
		{"dd.MM.yyyy HH:mm Uhr", "05.03.2024 10:30 Uhr", "2024-03-05 10:30:00"},
		{"M/d/yy h:mm a", "3/5/24 1:05 pm", "2024-03-05 13:05:00"},
	} {
		format, err := InputFormat(test.format)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if read, ok := format.Read([]byte(test.text), FirstShortYear); ok {
			got = time.UnixMicro(read.Micros).UTC().Format("2006-01-02 15:04:05.999999")
		}
		if got != test.want {
			t.Errorf("%s as %s is %q, want %q", test.text, test.format, got, test.want)
		}
	}
}

func TestBadDateFormats(t *testing.T) {
	for _, format := range []string{"", "%Q", "%", "--", "yyyy-mm-dd", "yyy-MM-dd", "dd.MM.yyyy Uhr"} {
		if _, err := DateFormat(format); !errors.Is(err, fault.Invalid) {
			t.Errorf("%q gave %v", format, err)
		}
	}
}

func TestWhatIsPrintedIsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fields := []string{"%Y", rapid.SampledFrom([]string{"%m", "%b", "%B"}).Draw(t, "month"), "%d", "%H", "%M", "%S.%f", "%z"}
		pattern := ""
		for _, field := range rapid.Permutation(fields).Draw(t, "order") {
			pattern += field + rapid.SampledFrom([]string{"/", "_1_", " 2006 ", "-"}).Draw(t, "between")
		}
		format, err := DateFormat(pattern + "#")
		if err != nil {
			t.Fatal(err)
		}
		micros := rapid.Int64Range(-6e16, 2e17).Draw(t, "time")
		text := format.Append(nil, micros+90*60e6, 90)
		if read, ok := format.Read(text, FirstShortYear); !ok || read.Micros != micros {
			t.Fatalf("%s came back as %v, %v", text, read, ok)
		}
	})
}
