package drop

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"example.com/tablefs/segment/staging"
)

// redirected describes the file of rows that a load set aside, or is nil if there is none.
func (in *input) redirected(v verdict) *staging.BadRows {
	r := in.result.Redirected
	if r == nil || v.duplicate {
		return nil
	}
	bad := &staging.BadRows{File: r.Name, Cause: fmt.Sprintf("%q was loaded without %s; mend this file and drop it in again. The lines are those of %[1]q.",
		in.name, english.Plural(int(r.Rows), "bad row", ""))}
	bad.Details = append(bad.Details, r.Causes...)
	if more := r.Rows - int64(len(r.Causes)); more > 0 {
		bad.Details = append(bad.Details, fmt.Sprintf("and %d more", more))
	}
	return bad
}
