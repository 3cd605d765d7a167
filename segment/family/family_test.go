package family_test

import (
	"testing"

	"example.com/tablefs/segment/family"
)

func TestNamesOfOneFile(t *testing.T) {
	for _, name := range []string{
		"export (1).csv", "export(12).csv", "export (1) (2).csv", "export.csv.gz", "EXPORT.CSV.ZST", "export.1.csv", "export.10.csv.gz",
		"export - Copy.csv", "export - Kopie (2).csv", "export copy.csv", "export copy 2.csv", "export (copy).csv", "Copy of export.csv",
	} {
		if !family.Parse(name).Resembles(family.Parse("export.csv")) {
			t.Errorf("%s is taken for another file: %+v", name, family.Parse(name))
		}
	}
}

func TestNamesOfDifferentFiles(t *testing.T) {
	for a, b := range map[string]string{
		"day1.csv": "day.csv", "day-1.csv": "day.csv", "day_1.csv": "day.csv", "day 1.csv": "day.csv", "day.01.csv": "day.csv",
		"sales.2024.csv": "sales.csv", "sales (2024).csv": "sales.csv", "sales.2024.10.csv": "sales.2024.csv", "part.1.csv": "part.2.csv",
		"a/x.csv": "b/x.csv", "x.tsv": "x.csv", "photocopy.csv": "photo.csv", "(1).csv": "(2).csv", "1.1.csv": "1.csv",
	} {
		if family.Parse(a).Resembles(family.Parse(b)) {
			t.Errorf("%s is taken for %s", a, b)
		}
	}
}
