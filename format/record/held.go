package record

import "reflect"

// Held returns what a value that ValueOf accepts, and that is not NULL, holds behind any pointer or sql.Null.
func Held(value any) reflect.Value {
	for held := reflect.ValueOf(value); ; {
		switch {
		case held.Kind() == reflect.Pointer:
			held = held.Elem()
		case isSQLNull(held.Type()):
			held = held.Field(0)
		default:
			return held
		}
	}
}
