package lts

import (
	"math"
	"slices"
	"strings"
)

// Relabel gives each visible action the name that f returns for it. Tau hides it,
// and false removes its transitions. States keep their numbers and notes, even
// those that can no longer be reached.
func (l *LTS) Relabel(f func(action string) (name string, keep bool)) *LTS {
	const removed = math.MaxUint32
	var actions alphabet
	number := make([]uint32, len(l.Actions))
	for a := 1; a < len(l.Actions); a++ {
		number[a] = removed
		if name, keep := f(l.Actions[a]); keep {
			number[a] = actions.number(name)
		}
	}
	out := &LTS{Actions: actions.list(), First: l.First, Action: l.Action, To: l.To, Notes: l.Notes}
	if len(out.Actions) == len(l.Actions) { // none merged or removed, so none renumbered
		return out
	}
	out.First = make([]uint32, 1, len(l.First))
	out.Action, out.To = make([]uint32, 0, len(l.To)), make([]uint32, 0, len(l.To))
	for s := range l.NumStates() {
		for t := l.First[s]; t < l.First[s+1]; t++ {
			if a := number[l.Action[t]]; a != removed {
				out.Action, out.To = append(out.Action, a), append(out.To, l.To[t])
			}
		}
		out.First = append(out.First, uint32(len(out.To)))
	}
	return out.normalize()
}

// Hide makes the actions that match one of the names internal. From a multi-action
// a|b it removes each part that matches. See [Matches].
func (l *LTS) Hide(names ...string) *LTS { return l.Relabel(hiding(names)) }

// Cut removes the transitions whose action, or a part of it, matches one of the
// names. See [Matches].
func (l *LTS) Cut(names ...string) *LTS { return l.Relabel(cutting(names)) }

// Rename replaces the names that are keys of the map, all at once. A key is a
// whole action, or else the name of a part, which then keeps its arguments.
func (l *LTS) Rename(names map[string]string) *LTS { return l.Relabel(renaming(names)) }

// Matches reports whether name is the action, one of its [Parts], or the [Name]
// of one of them.
func Matches(action, name string) bool {
	_, keep := cutting([]string{name})(action)
	return !keep
}

// Name returns an action without its arguments: "a" for "a(1, 2)", "a !1" and
// "a{X:1 Y:2}".
func Name(action string) string {
	if i := strings.IndexAny(action, "({[!?"); i > 0 {
		action = action[:i]
	}
	return strings.TrimRight(action, " \t")
}

// Parts splits a multi-action "a(1)|b" at the bars that stand outside brackets
// and quotes. Any other action is its own only part.
func Parts(action string) []string { return split(action, '|') }

// SplitNames splits a list such as "a, b(1, 2)" at the commas that stand outside
// brackets and quotes.
func SplitNames(list string) []string { return split(list, ',') }

func split(text string, separator byte) []string {
	var parts []string
	start, depth, quoted := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			depth--
		case c == separator && depth == 0:
			parts, start = append(parts, strings.TrimSpace(text[start:i])), i+1
		}
	}
	return append(parts, strings.TrimSpace(text[start:]))
}

// A relabelling is the argument of Relabel.
type relabelling = func(action string) (name string, keep bool)

// named returns a test for being, or having the Name of, one of the names.
func named(names []string) func(part string) bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return func(part string) bool { return set[part] || set[Name(part)] }
}

func hiding(names []string) relabelling {
	hidden := named(names)
	return func(action string) (string, bool) {
		parts := Parts(action)
		left := slices.DeleteFunc(parts, hidden)
		switch {
		case len(left) == 0 || slices.Contains(names, action):
			return Tau, true
		case len(left) == len(parts):
			return action, true
		}
		return strings.Join(left, "|"), true
	}
}

func cutting(names []string) relabelling {
	cut := named(names)
	return func(action string) (string, bool) {
		return action, !slices.Contains(names, action) && !slices.ContainsFunc(Parts(action), cut)
	}
}

func renaming(names map[string]string) relabelling {
	return func(action string) (string, bool) {
		if name, ok := names[action]; ok {
			return name, true
		}
		old := Parts(action)
		var parts []string
		for _, part := range old {
			name, ok := names[Name(part)]
			if !ok {
				parts = append(parts, part)
			} else if name != Tau {
				parts = append(parts, name+part[len(Name(part)):])
			}
		}
		switch {
		case len(parts) == 0:
			return Tau, true
		case slices.Equal(parts, old):
			return action, true
		}
		return strings.Join(parts, "|"), true
	}
}
