package types

// DateField is a field of a date_format, with its layout in the notation of package time.
type DateField struct{ Spelling, Layout string }

// DateFields lists the fields that reading and printing both know, longer spellings first.
var DateFields = []DateField{
	{"%Y", "2006"}, {"%y", "06"}, {"%m", "01"}, {"%-m", "1"}, {"%d", "02"}, {"%-d", "2"}, {"%e", "_2"}, {"%j", "002"},
	{"%b", "Jan"}, {"%B", "January"}, {"%a", "Mon"}, {"%A", "Monday"}, {"%F", "2006-01-02"}, {"%T", "15:04:05"},
	{"%H", "15"}, {"%I", "03"}, {"%M", "04"}, {"%S", "05"}, {".%f", ".000000"}, {"%p", "PM"}, {"%z", "-0700"}, {"%:z", "-07:00"},
	{"yyyy", "2006"}, {"YYYY", "2006"}, {"yy", "06"}, {"YY", "06"}, {"MMMM", "January"}, {"MMM", "Jan"}, {"MM", "01"}, {"M", "1"},
	{"dd", "02"}, {"DD", "02"}, {"d", "2"}, {"HH", "15"}, {"hh", "03"}, {"mm", "04"}, {"ss", "05"},
	{".SSSSSS", ".000000"}, {".SSS", ".000"}, {"XXX", "-07:00"},
}
