package table_test

import "testing"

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
