package cell

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Units come from lists because most letters after digits make a code or an
// address (12a, 5th, 3 Main), not a measure.
var (
	currencyCodes = setOf(`USD EUR GBP JPY CHF CAD AUD NZD CNY RMB HKD SGD INR KRW SEK NOK DKK ISK PLN CZK HUF RON
		BGN RUB UAH BRL MXN ARS CLP ZAR AED ILS THB IDR kr kr. zł Kč Ft Fr. Rs Rs. 円 元`)
	measures = setOf(`% ‰ ° °C °F ℃ mg µg g kg t lb lbs oz nm µm mm cm m km in ft yd mi m² m2 km² km2 ha m³ m3 ml mL cl l L gal
		ns µs ms s sec min h hr hrs days km/h m/s mph kn rpm Hz kHz MHz GHz W kW MW GW Wh kWh MWh GWh kWp hp mV V kV mA A mAh
		J kJ MJ cal kcal K N Nm Pa hPa kPa MPa bar mbar psi dB dBm ppm ppb mg/l mg/L µg/m³ B kB KB MB GB TB KiB MiB GiB TiB
		kbps Mbps Gbps px pcs bpm`)
)

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// IsUnit reports whether a cell is just a unit or a currency, such as kg, [MWh] or (%).
func IsUnit(text []byte) bool {
	text = bytes.Trim(text, " []()")
	return IsCurrencySign(text) || currencyCodes[string(text)] || measures[string(text)]
}

// IsCurrencySign accepts a sign such as €, or one with a country, such as US$.
func IsCurrencySign(text []byte) bool {
	if len(text) == 1 {
		return text[0] == '$'
	}
	country, sign := cutRun(text, isLetter)
	r, size := utf8.DecodeRune(sign)
	return len(country) <= 2 && size == len(sign) && unicode.Is(unicode.Sc, r)
}

// unitBefore returns the currency in the text that precedes a number.
func unitBefore(text []byte) (unit []byte, ok bool) {
	unit = bytes.TrimSpace(text)
	return unit, IsCurrencySign(unit) || len(unit) < len(text) && currencyCodes[string(unit)]
}

// unitAfter returns the unit in the text that follows a number. A single letter
// needs a space before it: 12A is a seat and 1990s a decade.
func unitAfter(text []byte) (unit []byte, ok bool) {
	unit = bytes.TrimSpace(text)
	if len(text) == 1 && isLetter(text[0]) {
		return nil, false
	}
	return unit, IsCurrencySign(unit) || measures[string(unit)] || currencyCodes[string(unit)]
}
