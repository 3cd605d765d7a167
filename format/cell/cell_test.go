package cell

import (
	"testing"

	"example.com/tablefs/format/types"
)

func TestLooks(t *testing.T) {
	for text, want := range map[string]Look{
		" ": Empty, "NA": NullWord, " --": NullWord, "0000-00-00": NullWord, "Total": Text, "1.234,5 €": Numeric, "007": Code,
		"True": Boolean, "4/6/21": Date, "１２３": Numeric, "－１，２３４．５": Numeric, "００７": Code, "Ａ１": Text,
		"-１": Numeric, " $-   ": Numeric, "- €": Numeric, "x-": Text,
	} {
		if got := Classify([]byte(text)); got != want {
			t.Errorf("Classify(%q) = %d, want %d", text, got, want)
		}
	}
	if !IsUnit([]byte("[MWh]")) || IsUnit([]byte("Paris")) {
		t.Error("IsUnit is wrong")
	}
}

func TestSpellingsOfDates(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2024-03-15": {
			"2024.03.15.", "2024. 03. 15.", "2024. 3. 15.", "15.03.2024.", "15. 3. 2024", "2024年3月15日", "２０２４年３月１５日", "2024년 3월 15일",
			"15. März 2024", "15. Mrz 24", "Freitag, 15. März 2024", "15 mars 2024", "15 de marzo de 2024", "15-mrt-2024", "15 марта 2024",
			"15 marca 2024", "2024. március 15.", "15. maaliskuuta 2024", "15th of March 2024", "Fri 15 MAR 2024", "15MAR2024", "Mar. 15, 2024",
		},
		"2024-09-01":             {"1er sept. 2024", "Sept 1 2024", "1 settembre 2024"},
		"2024-03-15 10:30:15":    {"15-MAR-24 10.30.15.000000 AM", "2024-03-15-10.30.15.000000", "2024年3月15日10:30:15", "Fri Mar 15 10:30:15 2024"},
		"2024-03-15 22:30:15.25": {"March 15, 2024 at 10:30:15.25 PM", "15.03.2024, 22:30:15,25", "2024.03.15. 22:30:15.25"},
		"2024-03-15 10:30:00+00": {"15/Mar/2024:10:30:00 +0000", "Mar 15, 2024 3:30:00 AM PDT", "2024-03-15 11:30 CET", "Fri Mar 15 10:30:00 UTC 2024"},
		"": {
			"12 Main 2024", "7 out of 10", "15. listopada 2024.", "15 jui 2024", "2024.3.15", "Room 15 March 2024", "2024-03-15 10:30 IST", "2024-03-15-05:00", "2024年13月1日",
			"15 March 024", "2024-03-15 10.30", "2024-03-15 10:30:15.2.5", "15.03.2024 x",
		},
	} {
		for _, text := range spellings {
			var c Cell
			got := ""
			if new(Syntax).Parse(&c, []byte(text)); c.IsMoment {
				value := types.Value{Int: c.Moment.Micros[DayFirst]}
				if c.Moment.Kind == types.Date {
					value.Int /= types.MicrosPerDay
				}
				got = types.Text(types.Of(c.Moment.Kind), value)
			}
			if got != want {
				t.Errorf("%s is %q, want %q", text, got, want)
			}
		}
	}
}
