package main

import (
	"fmt"
	"html"
	"math"
	"strings"
)

// The chart's measures, in pixels. It has a plot for each data set, two abreast.
const (
	columnWidth = 430
	labelWidth  = 90
	barsWidth   = 285
	rowHeight   = 18
	headHeight  = 52
	plotMargin  = 64 // for a plot's title and scale
)

// A plot is one data set's rows.
type plot []entry

func (r report) plots() (plots []plot) {
	for _, d := range datasets {
		if entries := r.core(d.name); len(entries) > 0 {
			plots = append(plots, entries)
		}
	}
	return plots
}

// A scale is logarithmic, between two powers of two.
type scale struct{ low, high float64 }

func scaleFor(plots []plot) scale {
	s := scale{-1, 2}
	for _, p := range plots {
		for _, e := range p {
			speedup, _ := e.speedup()
			s = scale{min(s.low, math.Floor(math.Log2(speedup))), max(s.high, math.Ceil(math.Log2(speedup)))}
		}
	}
	return s
}

func (s scale) x(speedup float64) float64 {
	return labelWidth + barsWidth*(math.Log2(speedup)-s.low)/(s.high-s.low)
}

// chart draws each speedup as a bar from 1x.
func (r report) chart() string {
	plots := r.plots()
	s := scaleFor(plots)
	var body strings.Builder
	top, bottom := headHeight, headHeight
	for i, p := range plots {
		if i%2 == 0 {
			top = bottom
		}
		fmt.Fprintf(&body, "<g transform=\"translate(%d %d)\">\n%s</g>\n", i%2*columnWidth, top, p.draw(s))
		bottom = max(bottom, top+len(p)*rowHeight+plotMargin)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="12">
<rect width="%[1]d" height="%[2]d" fill="white"/>
<text x="12" y="22" font-size="15" font-weight="bold">How many times as fast as the best of DuckDB, ClickHouse and Polars</text>
<text x="12" y="40" fill="#555">Logarithmic scale. The solid line is 1x and the dashed line 2x. %d cores of %s.</text>
%s</svg>
`, 2*columnWidth, bottom, r.Cores, html.EscapeString(strings.TrimSpace(r.CPU)), body.String())
}

func (p plot) draw(s scale) string {
	const top = 24
	var svg strings.Builder
	element := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	bottom := top + len(p)*rowHeight
	rule := func(speedup float64, style string) {
		element(`<line x1="%.1f" x2="%.1[1]f" y1="%d" y2="%d" %s/>`, s.x(speedup), top, bottom, style)
	}
	element(`<text x="12" y="14" font-weight="bold">%s: geometric mean %s</text>`, html.EscapeString(p[0].dataset), times(meanSpeedup(p)))
	for power := s.low; power <= s.high; power++ {
		rule(math.Exp2(power), `stroke="#e4e4e4"`)
		element(`<text x="%.1f" y="%d" text-anchor="middle" font-size="10" fill="#555">%g</text>`, s.x(math.Exp2(power)), bottom+14, math.Exp2(power))
	}
	for i, e := range p {
		speedup, _ := e.speedup()
		y, from, to := top+i*rowHeight, s.x(min(speedup, 1)), s.x(max(speedup, 1))
		element(`<text x="%d" y="%d" text-anchor="end">%s</text>`, labelWidth-8, y+13, html.EscapeString(e.Name))
		element(`<rect x="%.1f" y="%d" width="%.1f" height="12" fill="%s"/>`, from, y+3, to-from, barColour(speedup))
		element(`<text x="%.1f" y="%d" font-size="11">%s</text>`, max(to, s.x(targetSpeedup))+4, y+13, times(speedup, true))
	}
	rule(1, `stroke="black"`)
	rule(targetSpeedup, `stroke="black" stroke-dasharray="4 3"`)
	return svg.String()
}

func barColour(speedup float64) string {
	switch {
	case speedup >= targetSpeedup:
		return "#3b82c4"
	case speedup >= 1:
		return "#e6a532"
	default:
		return "#cc3d3d"
	}
}
