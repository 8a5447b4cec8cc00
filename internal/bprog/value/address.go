package value

import "reflect"

// AddressIn returns the type of the first pointer or channel in an event, or nil if it has none.
func AddressIn(event any) reflect.Type { return addressIn(reflect.ValueOf(event)) }

func addressIn(v reflect.Value) (t reflect.Type) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Chan, reflect.UnsafePointer:
		if !v.IsNil() {
			return v.Type()
		}
	case reflect.Interface:
		return addressIn(v.Elem())
	case reflect.Struct:
		for i := 0; i < v.NumField() && t == nil; i++ {
			t = addressIn(v.Field(i))
		}
	case reflect.Array:
		for i := 0; i < v.Len() && t == nil; i++ {
			t = addressIn(v.Index(i))
		}
	}
	return t
}
