package table_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"example.com/tablefs/table"
)

func TestURLsAndRemotePathsAreNotTakenForDirectories(t *testing.T) {
	s, _ := goTable(t, "n INT")
	t.Chdir(t.TempDir())
	for _, path := range []string{
		"s3://lake/b", "https://me:hunter2@example.com/b", "file:///b", "host:/dir", "host:dir", "host:", "me@nas.example.com:dir",
		"10.0.0.1:/dir", "[::1]:/dir", "host::module", `\\nas\share`,
	} {
		_, backupErr := s.Backup(t.Context(), path)
		_, openErr := table.Open(path, table.Options{Create: true})
		for _, err := range []error{backupErr, openErr} {
			if !errors.Is(err, table.ErrInvalid) || !strings.Contains(err.Error(), "write ./") || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("%s gives %v", path, err)
			}
		}
	}
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("refusals made %v", made)
	}
	for _, path := range []string{"./s3://lake/b", "backups/10:30", "at 10:30"} {
		_, err := s.Backup(t.Context(), path)
		succeed(t, err)
	}
}
