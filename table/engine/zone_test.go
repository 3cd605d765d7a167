package engine_test

import (
	"strings"
	"testing"
)

func TestTimesMixInTheQuerysZone(t *testing.T) {
	s := storeAfter(t, `CREATE TABLE wall (at TIMESTAMP) TBLPROPERTIES (time_zone='Asia/Tokyo');
		CREATE TABLE instant (at TIMESTAMPTZ) TBLPROPERTIES (time_zone='Asia/Tokyo');
		INSERT INTO wall VALUES ('2024-01-01 09:00:00'); INSERT INTO instant VALUES ('2024-01-01 00:00:00Z')`)
	for _, from := range []string{
		"(SELECT at FROM wall UNION SELECT at FROM instant)",
		"(SELECT at FROM wall INTERSECT SELECT at FROM instant)",
		"wall JOIN instant USING (at)",
		"wall FULL JOIN instant USING (at) WHERE at = TIMESTAMPTZ '2024-01-01 00:00:00Z'",
		"wall WHERE at IN (SELECT at FROM instant)",
		"instant WHERE at IN (SELECT at FROM wall)",
		"instant WHERE at IN (SELECT max(at) FROM wall)",
		"wall, (SELECT DISTINCT * FROM (VALUES (TIMESTAMP '2024-01-01 09:00:00'), (TIMESTAMPTZ '2024-01-01 00:00:00Z')))",
	} {
		wantAnswer(t, s, "SELECT count(*) AS n FROM "+from, "n 1")
	}
}

// In Tokyo the one sale is on the 3rd, and in UTC and New York on the 2nd.
const zonedTables = `CREATE TABLE t (id INT, at TIMESTAMPTZ) TBLPROPERTIES (time_zone='Asia/Tokyo');
	CREATE TABLE ny (id INT, at TIMESTAMPTZ) TBLPROPERTIES (time_zone='America/New_York');
	CREATE TABLE shops (id INT, opened DATE); INSERT INTO shops VALUES (1, '2024-01-03');
	INSERT INTO t VALUES (1, '2024-01-02 23:00:00Z'); INSERT INTO ny SELECT * FROM t;
	CREATE VIEW days AS SELECT id, at::date AS d FROM t;
	CREATE MATERIALIZED VIEW kept WITH DEFERRED REFRESH AS SELECT at FROM t;
	CREATE VIEW both_zones AS SELECT t.at FROM ny JOIN t USING (id);
	CREATE VIEW shops_first AS SELECT at FROM shops JOIN t USING (id)`

func TestTheOrderOfTablesDoesNotChooseTheZone(t *testing.T) {
	s := storeAfter(t, zonedTables)
	for _, sql := range []string{
		"SELECT t.at::date AS d FROM t JOIN shops USING (id)",
		"SELECT t.at::date AS d FROM shops JOIN t USING (id)",
		"SELECT opened AS d FROM shops WHERE opened IN (SELECT at::date FROM t)",
		"SELECT opened AS d FROM shops JOIN (SELECT TIMESTAMPTZ '2024-01-02 23:00:00Z' AS x) ON x::date = opened, t",
		"SELECT d FROM ny JOIN days USING (id)",
		"SELECT (t.at AT TIME ZONE 'Asia/Tokyo')::date AS d FROM ny JOIN t USING (id)",
		"SELECT at::date AS d FROM shops_first",
		"SELECT at::date AS d FROM kept",
	} {
		wantAnswer(t, s, sql, "d 2024-01-03")
	}
}

func TestTwoZonesAreRefusedWhereTheyMatter(t *testing.T) {
	s := storeAfter(t, zonedTables)
	for _, condition := range []string{
		"t.at = ny.at", "t.at > '2024-01-01 00:00:00Z'", "t.at > TIMESTAMPTZ '2024-01-01 00:00:00+09'", "t.at < now() - INTERVAL 1 HOUR",
		"epoch(t.at) > 0", "year(DATE '2024-01-01' + INTERVAL 1 DAY) = 2024", "coalesce(t.at, ny.at, NULL) IS NOT NULL",
	} {
		wantAnswer(t, s, "SELECT count(*) AS n FROM t, ny WHERE "+condition, "n 1")
	}
	const refusal = "depends on the time zone"
	for _, item := range []string{
		"t.at::date", "hour(ny.at)", "date_trunc('day', t.at)", "t.at > '2024-01-03'", "t.at + INTERVAL 1 DAY", "current_date", "strftime(t.at, '%H')",
	} {
		if got := answer(t, s, "SELECT "+item+" FROM t, ny"); !strings.Contains(got, refusal) {
			t.Errorf("%s gave %q", item, got)
		}
	}
	q, err := s.Query(t.Context(), "SELECT * FROM both_zones")
	must(t, err)
	defer q.Close()
	if _, err := q.Plan.Step("select:at::date"); err == nil || !strings.Contains(err.Error(), refusal) {
		t.Errorf("a step over two zones gave %v", err)
	}
}
