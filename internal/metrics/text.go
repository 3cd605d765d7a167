package metrics

import (
	"fmt"
	"strconv"
	"strings"
)

// Type says how the values of a family move.
type Type string

// A counter only rises while its process lives. A gauge is a present amount.
const (
	Counter Type = "counter"
	Gauge   Type = "gauge"
)

const prefix = "tablefs_"

var labelEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// Text is a page of metrics. It has no timestamps, which node_exporter would refuse.
type Text struct {
	page   []byte
	family string
}

// Family starts the samples of one name. The help is one line without a backslash.
func (t *Text) Family(name string, kind Type, help string) {
	t.family = prefix + name
	t.page = fmt.Appendf(t.page, "# HELP %[1]s %[2]s\n# TYPE %[1]s %[3]s\n", t.family, help, kind)
}

// Sample adds a value to the current family, with one label unless that is empty.
func (t *Text) Sample(label, labelValue string, value float64) {
	t.page = append(t.page, t.family...)
	if label != "" {
		t.page = fmt.Appendf(t.page, `{%s="%s"}`, label, labelEscapes.Replace(strings.ToValidUTF8(labelValue, "\uFFFD")))
	}
	t.page = append(strconv.AppendFloat(append(t.page, ' '), value, 'f', -1, 64), '\n')
}

// Gauge adds a family of one sample.
func (t *Text) Gauge(name, help string, value float64) {
	t.Family(name, Gauge, help)
	t.Sample("", "", value)
}

// Bytes returns the page.
func (t *Text) Bytes() []byte { return t.page }
