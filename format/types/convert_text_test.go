package types

import "testing"

func TestConvertTextSpellings(t *testing.T) {
	const refused = "refused"
	for kind, cases := range map[Kind]map[string]string{
		Boolean: {
			"t": "true", "Y": "true", "yes": "true", "1": "true", "TRUE": "true",
			"F": "false", "n": "false", "No": "false", "0": "false",
			"2": refused, "1.0": refused, "00": refused, "on": refused, " true": refused, "": refused,
		},
		Date: {
			"2024-1-5": "2024-01-05", "2024/1/15": "2024-01-15", "2024-1-5 3:04": "2024-01-05",
			"2024-01-05 23:00:00-05": "2024-01-05",
			"2024-2-30":              refused, "2024-1/5": refused, "24-1-5": refused, "2024-1-555": refused, "20240105": refused,
		},
		Timestamp: {
			"2024-1-5": "2024-01-05 00:00:00", "2024-1-5T3:4:5": "2024-01-05 03:04:05",
			"2024-1-5 3:04.5": refused, "2024-1-5 25:00": refused,
		},
	} {
		for text, want := range cases {
			got := refused
			if v, err := Convert(Value{Text: text}, Of(String), Of(kind)); err == nil {
				got = Text(Of(kind), v)
			}
			if got != want {
				t.Errorf("%q as %s: got %s, want %s", text, Of(kind), got, want)
			}
		}
	}
}
