package record

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// isRecord reports whether a type is a set of fields rather than one value.
func isRecord(g reflect.Type) bool {
	return g.Kind() == reflect.Struct && !isSQLNull(g) && !isTextual(g)
}

// rowType looks through the pointer of a row such as *Sale.
func rowType(g reflect.Type) reflect.Type {
	if g.Kind() == reflect.Pointer && isRecord(g.Elem()) {
		return g.Elem()
	}
	return g
}

// fieldsOf lists the exported fields of a struct and of those that it embeds, named as their tags say.
func fieldsOf(g reflect.Type) (fields []reflect.StructField, err error) {
	for i := range g.NumField() {
		field := g.Field(i)
		switch tag := field.Tag.Get("tablefs"); {
		case tag == "-":
		case field.Anonymous && tag == "" && isRecord(rowType(field.Type)):
			if field.Type.Kind() == reflect.Pointer {
				return nil, fmt.Errorf("a Go %s embeds the pointer %s; embed the struct itself", g, field.Type)
			}
			inner, err := fieldsOf(field.Type)
			if err != nil {
				return nil, err
			}
			for _, f := range inner {
				f.Index = append([]int{i}, f.Index...)
				fields = append(fields, f)
			}
		case field.IsExported():
			field.Name = cmp.Or(tag, field.Name)
			fields = append(fields, field)
		}
	}
	if len(fields) == 0 {
		return nil, fmt.Errorf("a Go %s has no exported field", g)
	}
	return fields, nil
}

// matchFields returns the field of a struct for each name, or nil. Every field must find one name.
func matchFields(g reflect.Type, names []string) ([]*reflect.StructField, error) {
	fields, err := fieldsOf(g)
	if err != nil {
		return nil, err
	}
	matched := make([]*reflect.StructField, len(names))
	for _, field := range fields {
		switch found := find(names, field.Name); {
		case len(found) == 0:
			return nil, fmt.Errorf("the field %q of a Go %s matches none of %.80q; name one in a tag, as in `tablefs:\"name\"`, or skip it with `tablefs:\"-\"`",
				field.Name, g, names[:min(len(names), 40)])
		case len(found) > 1:
			return nil, fmt.Errorf("the field %q of a Go %s matches both %q and %q; give them names that differ, and one of those in a tag",
				field.Name, g, names[found[0]], names[found[1]])
		case matched[found[0]] != nil:
			return nil, fmt.Errorf("two fields of a Go %s match %q; skip one with `tablefs:\"-\"`", g, names[found[0]])
		default:
			matched[found[0]] = &field
		}
	}
	return matched, nil
}

var withoutSeparators = strings.NewReplacer("_", "", " ", "")

// find lists the names that equal the wanted one, or else those that do but for case, spaces and underscores.
func find(names []string, wanted string) (found []int) {
	exact := slices.Contains(names, wanted)
	for i, name := range names {
		if name == wanted || !exact && strings.EqualFold(withoutSeparators.Replace(name), withoutSeparators.Replace(wanted)) {
			found = append(found, i)
		}
	}
	return found
}
