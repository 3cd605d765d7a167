//go:build stress

package e2e

import (
	"testing"

	"example.com/tablefs/fs/mounttest"
)

func TestDataFrameLibrariesReadResults(t *testing.T) {
	python := mounttest.DataPython(t)
	compareReaders(t, []string{
		python + ` -c "import pandas; print(pandas.read_csv('out.csv').to_csv())"`,
		python + ` -c "import polars; print(polars.read_csv('out.csv').write_csv())"`,
		python + ` -c "import polars; print(polars.scan_csv('out.csv').collect().write_csv())"`,
		python + ` -c "import duckdb; print(duckdb.read_csv('out.csv').fetchall())"`,
	})
}
