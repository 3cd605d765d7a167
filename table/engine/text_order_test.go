package engine_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

const misordered = "cannot order by"

// jsonStrings loads each list of values, separated by |, as one file of strings into the column n of a new table t.
func jsonStrings(t *testing.T, files ...string) *engine.Store {
	t.Helper()
	s := storeAfter(t, "")
	// The first load is of a word, so that no guess about the later ones can make the column anything but text.
	loadText(t, s, "word.jsonl", `{"n":"word"}`+"\n")
	must(t, statements.Execute(t.Context(), s, "DELETE FROM t"))
	for i, values := range files {
		loadText(t, s, fmt.Sprintf("%d.jsonl", i), `{"n":"`+strings.ReplaceAll(values, "|", `"}`+"\n"+`{"n":"`)+`"}`+"\n")
	}
	return s
}

func loadText(t *testing.T, s *engine.Store, name, content string) {
	t.Helper()
	into, err := s.Table("t")
	if err != nil {
		into, err = s.CreateTable(context.Background(), "t")
	}
	must(t, err)
	_, err = into.Load(t.Context(), name, strings.NewReader(content), engine.LoadOptions{})
	must(t, err)
}

var advice = regexp.MustCompile(`; use (.+?)(?: or .+)? to order the values, or (.+) to order the text$`)

// followAdvice runs a query whose %s is refused, with each of the two things that the refusal puts in its place.
func followAdvice(t *testing.T, s *engine.Store, query, refused string) (byValue, byText string) {
	t.Helper()
	refusal := answer(t, s, fmt.Sprintf(query, refused))
	found := advice.FindStringSubmatch(refusal)
	if found == nil {
		t.Errorf("%s gave %q, want a refusal", fmt.Sprintf(query, refused), refusal)
		return "", ""
	}
	return answer(t, s, fmt.Sprintf(query, found[1])), answer(t, s, fmt.Sprintf(query, found[2]))
}

func TestAdviceOrdersTextByItsValues(t *testing.T) {
	for values, want := range map[string]string{
		"9|10|100":                               "100.0",
		"9|10|100|007":                           "100.0",
		":|:|9|10":                               "10.0",
		"10|20|n/a| --|?":                        "20.0",
		"-1|-2":                                  "-1.0",
		"9|10|unknown":                           "10.0",
		"9007199254740992|9007199254740993|95":   "9007199254740993",
		"1.234,5|999,9|1.200":                    "1234.5",
		"$1,200|$950.50|$3":                      "1200.0",
		"1,200|950":                              "1200.0",
		"9000000000|10000000000|25000000000|:":   "25000000000.0",
		"9000000000|9100000000|950":              "9100000000.0",
		":|none|unknown|tbd|9|10|9|10|9|10|9|10": "10.0",
		"+5|+120|+19":                            "120.0",
		"9:30|10:15|12:00|closed":                "2000-01-01 12:00:00",
		"9:30:05|10:15:00":                       "2000-01-01 10:15:00",
		"09:30 AM|01:15 PM":                      "2000-01-01 13:15:00",
		"Jan-24|Feb-24|Dec-23|Apr-24":            "2024-04-01",
		"March 2024|April 2024":                  "2024-04-01",
		"03/2024|11/2023|01/2025|n/a":            "2025-01-01",
		"3-2024|11-2024":                         "2024-11-01",
		"2024-9|2024-10":                         "2024-10-01",
		"2024/9|2024/10":                         "2024-10-01",
		"3/25/2024 9:30 CST|12/1/2024 9:30 CST":  "2024-12-01 09:30:00",
		"1.2K|950|3.4M|12":                       "3400000.0",
		"$1.2k|$950|$3|$12":                      "1200.0",
		"5 kg|12 kg":                             "12.0",
		"25/06/2021|01/07/2021|03/02/2020":       "2021-07-01",
		"6/25/2021|12/1/2020|10/2/2021":          "2021-10-02",
		"25/06/2021|06/26/2021":                  "2021-06-26",
		"3 Mar 2024|10 Apr 2024":                 "2024-04-10",
		"2024-01-05|2024-02-01|pending":          "2024-02-01",
		"2024/9/5|2024/10/1":                     "2024-10-01",
		"2024-01-05 10:00|2024-01-05 11:30|-":    "2024-01-05 11:30:00",
		"25.06.2021 09:00|01.07.2021 08:00":      "2021-07-01 08:00:00",
		"2024-01-05T10:00+09|2024-01-05T09:00Z":  "2024-01-05 09:00:00+00",
		"15/Mar/2024:10:30:00 +0100|1 Apr 2024 ": "2024-04-01 00:00:00+00",
	} {
		byValue, byText := followAdvice(t, jsonStrings(t, values), "SELECT max(%s) AS m FROM t", "n")
		if byValue != "m "+want || !strings.HasPrefix(byText, "m ") {
			t.Errorf("of %s the greatest is %q, and as text %q; want %s", values, byValue, byText, want)
		}
	}
}

func TestOrdinaryTextIsOrdered(t *testing.T) {
	for _, values := range []string{
		"1984|Up|Alien|300|Heat", "1984|Up", "12 Main St|9 High St|100 Elm Rd", "00501|10001|94103", "10001|94103|",
		"123e4567-e89b-12d3-a456-426614174000|00000000-0000-0000-0000-000000000000",
		"+4930123456|+12125551234|+33123456789", "030 1234567|0171 123456|(555) 123-4567", "5551234567|15551234567|555-1234",
		"0301234567|01711234567", "2024-01-05|2023-12-31", "2024-01-05T10:00:00Z|2023-12-31T09:00:00Z", "2024/01/05|2023/12/31",
		"10.0.0.1|192.168.100.200|8.8.8.8", "1.2.3|1.10.0", "NA|DE|NO", "A1|A10|B2", "12:30|09:15", "250.01|401.9",
		"5551234567|2125550100|n/a", "4930123456|12125551234|+33123456789", "12:30|09:15|closed", "3:16|12:10|119:105", "2:1|10:3",
		"2024-01|2023-12|unknown", "2009-10|2010-11|2023-24", "1/16|3/32|11/16", "5/2024|11/2024|123/2024", "Jan|Feb|Apr", "Room-12|Hall-24",
		"Windows 2000|Office 2019", "4K|8K|1080", "12B|3K|4M", "+0100|+0530|+1000", "0|0|0|0|0|Ann|Bo", "S|M|L|XL|S|M|38|40",
		"2024-03-25 09:30 CST|2024-12-01 09:30 CST", strings.Repeat("0|", 50) + "1984|a|b|c|d|e|f|g|h|i",
	} {
		if got := answer(t, jsonStrings(t, values), "SELECT n FROM t WHERE n >= '0' ORDER BY n"); !strings.HasPrefix(got, "n") {
			t.Errorf("%s: %s", values, got)
		}
	}
}

func TestANameSpeaksForCodes(t *testing.T) {
	for name, values := range map[string]string{"phone": "4930123456|12125551234", "dial_code": "+1|+44|+353", "isbn": "1566199093|9781566199094"} {
		s := jsonStrings(t, values)
		must(t, statements.Execute(t.Context(), s, "ALTER TABLE t RENAME COLUMN n TO "+name))
		wantAnswer(t, s, "SELECT count(*) AS c FROM t WHERE trim("+name+") < '+0'", "c 0")
	}
}

func TestRowsAreCountedThroughPagesAndFunctions(t *testing.T) {
	s := jsonStrings(t, "none|unknown|tbd", strings.Repeat("9|10|", 20000)+"9")
	for _, text := range []string{"n", "trim(n)"} {
		if byValue, _ := followAdvice(t, s, "SELECT max(%s) AS m FROM t", text); byValue != "m 10.0" {
			t.Errorf("the greatest %s is %q", text, byValue)
		}
	}
}

func TestMixedUnitsAreNotAdvisedToBeDropped(t *testing.T) {
	for _, values := range []string{"900 MB|1.2 GB|15 KB", "$5|€120|$7", "1,200|950|3|5 kg|3 lb"} {
		s := jsonStrings(t, values)
		if got := answer(t, s, "SELECT max(n) AS m FROM t"); !strings.Contains(got, "mixes units") {
			t.Errorf("%s: %s", values, got)
		}
		if got := answer(t, s, "SELECT sum(n) FROM t"); !strings.Contains(got, "mixes units") {
			t.Errorf("%s: %s", values, got)
		}
	}
	wantAnswer(t, jsonStrings(t, "900 MB|1.2 GB|15 KB"),
		"SELECT n FROM t ORDER BY parse_number(n) * CASE right(n, 2) WHEN 'GB' THEN 1e9 WHEN 'MB' THEN 1e6 WHEN 'KB' THEN 1e3 END", "n 15 KB 900 MB 1.2 GB")
	if byValue, _ := followAdvice(t, jsonStrings(t, "9|10|100|500 g|3 lb"), "SELECT max(%s) AS m FROM t", "n"); byValue != "m 100.0" {
		t.Errorf("a few units among numbers gave %q", byValue)
	}
}

func TestEveryWayOfOrderingIsJudged(t *testing.T) {
	s := jsonStrings(t, "9|10", "100")
	must(t, statements.Execute(t.Context(), s, `CREATE VIEW v AS SELECT n AS m FROM t;
		CREATE MATERIALIZED VIEW stored WITH DEFERRED REFRESH AS SELECT n FROM t GROUP BY n;
		CREATE TABLE copied AS SELECT n FROM t; CREATE TABLE listed AS VALUES ('9'), ('100')`))
	for _, c := range [][2]string{
		{"SELECT n FROM t ORDER BY %s DESC LIMIT 1", "n"},
		{"SELECT n FROM t ORDER BY %s DESC LIMIT 1", "1"},
		{"SELECT * FROM t ORDER BY %s DESC LIMIT 1", "ALL"},
		{"SELECT n FROM t GROUP BY n ORDER BY %s DESC LIMIT 1", "n"},
		{"SELECT DISTINCT n FROM t ORDER BY %s DESC LIMIT 1", "n"},
		{"SELECT n FROM t ORDER BY %s DESC LIMIT 1", "trim(n)"},
		{"SELECT n FROM t ORDER BY %s DESC LIMIT 1", "coalesce(n, '0')"},
		{"SELECT a.n FROM t a JOIN t b USING (n) ORDER BY %s DESC LIMIT 1", "trim(coalesce(a.n, b.n))"},
		{"SELECT m AS n FROM v ORDER BY %s DESC LIMIT 1", "m"},
		{"SELECT n FROM stored ORDER BY %s DESC LIMIT 1", "n"},
		{"SELECT n FROM copied ORDER BY %s DESC LIMIT 1", "n"},
		{"SELECT col0 AS n FROM listed ORDER BY %s DESC LIMIT 1", "col0"},
		{"WITH w AS (SELECT lower(n) AS n FROM t) SELECT n FROM w ORDER BY %s DESC LIMIT 1", "n"},
		{"SELECT n FROM t UNION SELECT m FROM v ORDER BY %s DESC LIMIT 1", "n"},
		{"SELECT n FROM t WHERE %s > '89'", "n"},
		{"SELECT n FROM t WHERE '89' < %s", "n"},
		{"SELECT n FROM t WHERE %s BETWEEN '89' AND '900'", "n"},
		{"SELECT n FROM t WHERE n <> '10' AND greatest(%s, '89') <> '89'", "n"},
	} {
		if byValue, byText := followAdvice(t, s, c[0], c[1]); byValue != "n 100" || byText != "n 9" {
			t.Errorf("%s: by value %q and by text %q", c, byValue, byText)
		}
	}
	for _, sql := range []string{"SELECT min(n) FROM t", "SELECT median(n) FROM t", "SELECT 1 FROM t, v WHERE n < m"} {
		if got := answer(t, s, sql); !strings.Contains(got, misordered) {
			t.Errorf("%s gave %q", sql, got)
		}
	}
	if byValue, _ := followAdvice(t, s, "SELECT a.* FROM t a, t b ORDER BY %s DESC LIMIT 1", "1"); byValue != "n 100" {
		t.Errorf("a position in a join gave %q", byValue)
	}
	for _, sql := range []string{
		"SELECT DISTINCT n::text AS n FROM t ORDER BY 1", "SELECT n::text AS n FROM t GROUP BY 1 ORDER BY 1",
		"SELECT n FROM t GROUP BY n::text ORDER BY n::text", "SELECT n::text AS n FROM t UNION SELECT m::text FROM v ORDER BY 1",
		"SELECT * FROM (SELECT DISTINCT n::int::text AS n FROM t) ORDER BY n",
	} {
		wantAnswer(t, s, sql, "n 10 100 9")
	}
	wantAnswer(t, s, "SELECT max(lpad(n, 3, '0')) AS m FROM t", "m 100")
	wantAnswer(t, s, "SELECT count(*) AS c FROM t WHERE n < 'A'", "c 3")
	wantAnswer(t, s, "SELECT sum(n) FROM t", `cannot compute sum(n): n is text that holds numbers, such as "9"; use try_cast(n as DOUBLE)`)

	into, err := s.Table("t")
	must(t, err)
	for _, steps := range [][]string{{"order:m"}, {"order:1"}, {"select:max(m)"}, {"m>9"}} {
		_, err := into.Query(t.Context(), append([]string{"select:n as m"}, steps...)...)
		if !strings.Contains(fmt.Sprint(err), "use try_cast(m as DOUBLE)") {
			t.Errorf("%s gave %v", steps, err)
		}
	}
	if got, err := printed(into.Query(t.Context(), "n>'89'")); got != "n\n9\n" {
		t.Errorf("a step with a quoted number gave %q, %v", got, err)
	}
}

func TestLaterFilesMakeNumbersOfText(t *testing.T) {
	placeholders := strings.Repeat(" --,a\n", 5000)
	for _, files := range [][]string{
		{"9,a\n10,a\n100,a\n", "007,a\n"},
		{"100,a\n", "007,a\n0099,a\n"},
		{":,a\n:,a\n", "9,a\n100,a\n"},
		{placeholders + "9,a\n" + placeholders + "100,a\n" + placeholders},
	} {
		s := storeAfter(t, "")
		for i, rows := range files {
			loadText(t, s, fmt.Sprintf("%d.csv", i), "n,s\n"+rows)
		}
		// A load that reads the placeholder as null leaves nothing to refuse.
		if got := answer(t, s, "SELECT max(n) AS m FROM t"); got != "m 100" {
			if byValue, _ := followAdvice(t, s, "SELECT max(%s) AS m FROM t", "n"); byValue != "m 100.0" {
				t.Errorf("%.40q: the greatest is %q", files, byValue)
			}
		}
	}
}

func TestFewNumbersAreFoundAmongPlaceholders(t *testing.T) {
	placeholders := strings.Repeat(" --|", 3000)
	s := jsonStrings(t, placeholders+"gone", placeholders+"9|"+placeholders+"100|"+placeholders+"gone", placeholders+" --")
	must(t, statements.Execute(t.Context(), s, "DELETE FROM t WHERE n = 'gone'"))
	if byValue, _ := followAdvice(t, s, "SELECT max(%s) AS m FROM t", "n"); byValue != "m 100.0" {
		t.Errorf("the greatest is %q", byValue)
	}
}

func TestOnlyRowsThatShowAreJudged(t *testing.T) {
	s := jsonStrings(t, "Up|Heat|Alien")
	wantAnswer(t, s, "SELECT max(n) AS m FROM t", "m Up")
	must(t, statements.Execute(t.Context(), s, "UPDATE t SET n = CASE n WHEN 'Up' THEN '9' WHEN 'Heat' THEN '10' ELSE '11' END"))
	if byValue, _ := followAdvice(t, s, "SELECT max(%s) AS m FROM t", "n"); byValue != "m 11.0" {
		t.Errorf("the greatest is %q", byValue)
	}
	must(t, statements.Execute(t.Context(), s, "DELETE FROM t WHERE n = '9'"))
	wantAnswer(t, s, "SELECT max(n) AS m FROM t", "m 11")
}

func TestPartsOfNestedValuesAreJudged(t *testing.T) {
	s := storeAfter(t, "")
	loadText(t, s, "a.jsonl", `{"s":{"n":"9"},"a":["9"]}`+"\n"+`{"s":{"n":"10"},"a":["10"]}`+"\n"+`{"s":{"n":":"},"a":[":"]}`+"\n")
	for _, c := range [][2]string{{"t", "s.n"}, {"t", "a[1]"}, {"(SELECT DISTINCT s FROM t)", "s.n"}} {
		if byValue, _ := followAdvice(t, s, "SELECT max(%s) AS m FROM "+c[0], c[1]); byValue != "m 10.0" {
			t.Errorf("%s: the greatest is %q", c, byValue)
		}
	}
}

func TestDeclaringTextAsksForItsOrder(t *testing.T) {
	s := jsonStrings(t, "9|10")
	must(t, statements.Execute(t.Context(), s, `CREATE TABLE declared (n VARCHAR(5), s STRUCT<n STRING>); INSERT INTO declared VALUES ('9', '{"n":"9"}'), ('10', '{"n":"10"}');
		CREATE TABLE copied AS SELECT trim(n) AS n FROM declared; CREATE TABLE cast_copy AS SELECT n::text AS n FROM t;
		CREATE TABLE altered AS SELECT n FROM t; ALTER TABLE altered ALTER COLUMN n TYPE STRING;
		CREATE MATERIALIZED VIEW stored WITH DEFERRED REFRESH AS SELECT n FROM declared;
		ALTER TABLE t ALTER COLUMN n TYPE STRING`))
	for _, from := range []string{"declared", "(SELECT s.n AS n FROM declared)", "copied", "cast_copy", "altered", "stored", "t"} {
		wantAnswer(t, s, "SELECT max(n) AS m FROM "+from, "m 9")
	}
}

func TestMakingTextOfValuesAsksForNoOrder(t *testing.T) {
	for _, c := range []struct{ first, to, byValue, byText string }{
		{"9\n10\n100\n", "STRING", "100.0", "9"},
		{"5.50\n1200.00\n", "VARCHAR(20)", "1200.0", "5.50"},
		{"2024-01-05\n2024-02-01\n", "STRING", "2024-02-01", "2024-02-01"},
	} {
		s := storeAfter(t, "")
		loadText(t, s, "a.csv", "n\n"+c.first)
		alter := "ALTER TABLE t ALTER COLUMN n TYPE " + c.to
		must(t, statements.Execute(t.Context(), s, alter))
		// Compaction stores them as text, and the words outnumber them, so only the column knows what they were.
		must(t, statements.Execute(t.Context(), s, "INSERT INTO t VALUES ('#a'), ('#b'), ('#c'), ('#d'); ALTER TABLE t COMPACT 'major'"))
		if byValue, byText := followAdvice(t, s, "SELECT max(%s) AS m FROM t", "n"); byValue != "m "+c.byValue || byText != "m "+c.byText {
			t.Errorf("%q: by value %q and by text %q", c.first, byValue, byText)
		}
		must(t, statements.Execute(t.Context(), s, alter))
		wantAnswer(t, s, "SELECT max(n) AS m FROM t", "m "+c.byText)
	}
}

func TestARefreshJudgesTheWholeTable(t *testing.T) {
	s := jsonStrings(t, "Up|Heat|Alien")
	must(t, statements.Execute(t.Context(), s, `CREATE MATERIALIZED VIEW first WITH DEFERRED REFRESH AS SELECT min(n) AS m FROM t;
		INSERT INTO t VALUES ('1984'), ('300'); REFRESH MATERIALIZED VIEW first`))
	wantAnswer(t, s, "SELECT m FROM first", "m 1984")
}
