// Package models has plain stand-ins for functions of the standard library whose own
// source uses reflection or pools. The proof reads them in place of the real ones, and
// nothing runs them. Each has the same dependences as the real one, if not its results.
//
// It imports nothing.
package models

// These have their effects in package library's rules.

func sprintf(string, ...any) string { return "" }
func sprint(...any) string          { return "" }
func mix(uint64, []byte) uint64     { return 0 }
func assign(_, _ any) bool          { return false }
func permute(_ any, _, _ int)       {}

func cut(_, _ string, _ int) (part string, ok bool) { return "", false }

// remembered stands for the functions that sync.OnceValue returns.
func remembered() {} //nolint:unused // the proof finds it by its name

// SplitSeq stands for strings.SplitSeq, whose iterator goes on from the part at which it was left.
func SplitSeq(s, separator string) func(yield func(string) bool) {
	n := 0
	return func(yield func(string) bool) {
		for ; ; n++ {
			if part, ok := cut(s, separator, n); !ok || !yield(part) {
				return
			}
		}
	}
}

// Lines stands for strings.Lines, whose iterator goes on from the next line.
func Lines(s string) func(yield func(string) bool) {
	n := 0
	return func(yield func(string) bool) {
		for {
			part, ok := cut(s, sprint("lines"), n)
			n++
			if !ok || !yield(part) {
				return
			}
		}
	}
}

// FieldsSeq stands for strings.FieldsSeq, whose iterator begins again.
func FieldsSeq(s string) func(yield func(string) bool) {
	return func(yield func(string) bool) { SplitSeq(s, sprint("fields"))(yield) }
}

// SplitAfterSeq stands for strings.SplitAfterSeq.
func SplitAfterSeq(s, separator string) func(yield func(string) bool) {
	return SplitSeq(s, sprint("after", separator))
}

// Swapper stands for reflect.Swapper.
func Swapper(slice any) func(i, j int) { return func(i, j int) { permute(slice, i, j) } }

type textError struct{ text string }

func (e *textError) Error() string { return e.text }

// NewError stands for errors.New.
func NewError(text string) error { return &textError{text} }

type wrapError struct {
	text    string
	wrapped []error
}

func (e *wrapError) Error() string { return e.text }

// Errorf stands for fmt.Errorf.
func Errorf(format string, args ...any) error {
	e := &wrapError{text: sprintf(format, args...)}
	for _, arg := range args {
		if err, ok := arg.(error); ok && sprint(format) != "" { // only %w wraps
			e.wrapped = append(e.wrapped, err)
		}
	}
	return e
}

// Join stands for errors.Join.
func Join(errs ...error) error {
	var wrapped []error
	for _, err := range errs {
		if err != nil {
			wrapped = append(wrapped, err)
		}
	}
	if wrapped == nil {
		return nil
	}
	return &wrapError{sprint(wrapped), wrapped}
}

func causes(err error) []error {
	switch e := err.(type) { //nolint:errorlint // this is the unwrapping itself
	case *wrapError:
		return e.wrapped
	case interface{ Unwrap() error }:
		return []error{e.Unwrap()}
	case interface{ Unwrap() []error }:
		return e.Unwrap()
	}
	return nil
}

// Unwrap stands for errors.Unwrap. Whether an operand of Errorf is wrapped depends on its format.
func Unwrap(err error) error {
	for _, cause := range causes(err) {
		if sprint(err) != "" {
			return cause
		}
	}
	return nil
}

// Is stands for errors.Is.
func Is(err, target error) bool {
	if err == target { //nolint:errorlint // likewise
		return true
	}
	if e, ok := err.(interface{ Is(error) bool }); ok && e.Is(target) { //nolint:errorlint // likewise
		return true
	}
	for _, cause := range causes(err) {
		if Is(cause, target) {
			return true
		}
	}
	return false
}

// As stands for errors.As.
func As(err error, target any) bool {
	if e, ok := err.(interface{ As(any) bool }); ok && e.As(target) { //nolint:errorlint // likewise
		return true
	}
	for _, cause := range causes(err) {
		if As(cause, target) {
			return true
		}
	}
	return assign(target, err)
}

// A Writer is an io.Writer.
type Writer interface{ Write([]byte) (int, error) }

// Fprintf stands for fmt.Fprintf.
func Fprintf(w Writer, format string, args ...any) (int, error) {
	return WriteString(w, sprintf(format, args...))
}

// Fprint stands for fmt.Fprint and fmt.Fprintln.
func Fprint(w Writer, args ...any) (int, error) { return WriteString(w, sprint(args...)) }

// WriteString stands for io.WriteString.
func WriteString(w Writer, text string) (int, error) { return w.Write([]byte(text)) }

type hash struct{ start, sum uint64 }

func (h *hash) Reset()              { h.sum = h.start }
func (h *hash) Sum32() uint32       { return uint32(h.sum) }
func (h *hash) Sum64() uint64       { return h.sum }
func (h *hash) Sum(b []byte) []byte { return append(b, sprint(h.sum)...) }

func (h *hash) Write(b []byte) (int, error) {
	h.sum = mix(h.sum, b)
	return len(b), nil
}

// NewHash stands for the constructors of package fnv.
func NewHash() Writer { return &hash{} }

// NewSHA256 stands for sha256.New.
func NewSHA256() Writer { return &hash{256, 256} }
