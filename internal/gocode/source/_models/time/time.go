package time

import "machine"

// A reading of the clock has only hasMonotonic in wall, and its nanoseconds since
// 1970 in ext. So long as the program only adds to such numbers and compares them,
// the machine stores them relative to the present, and a loop closes into a cycle.
// In a bubble there are no monotonic readings.
func Now() Time {
	machine.MayStall(true)
	if machine.CurrentBubble() != nil {
		return Unix(0, machine.Now())
	}
	return Time{hasMonotonic, machine.Now(), Local}
}

func Since(t Time) Duration { return Now().Sub(t) }
func Until(t Time) Duration { return t.Sub(Now()) }

// runtimeNow only tells a new Location which of its zones to look at first.
func runtimeNow() (sec int64, nsec int32, mono int64) { return machine.Epoch() / 1e9, 0, 0 }

func (t *Time) nsec() int32 {
	if t.wall&hasMonotonic != 0 {
		return int32(t.ext % 1e9)
	}
	return int32(t.wall)
}

func (t *Time) sec() int64 {
	if t.wall&hasMonotonic != 0 {
		return t.ext/1e9 + unixToInternal
	}
	return t.ext
}

func (t *Time) stripMono() { t.wall, t.ext = uint64(t.nsec()), t.sec() }

func (t Time) Add(d Duration) Time {
	const far = 20 * 365 * 24 * Hour
	d = Duration(machine.Extreme(int64(d)))
	if t.wall&hasMonotonic != 0 && -far < d && d < far {
		if sum := t.ext + int64(d); sum > 0 {
			t.ext = sum
			return t
		}
	}
	t.stripMono()
	return t.realAdd(d)
}

func (t Time) UnixNano() int64 {
	if t.wall&hasMonotonic != 0 {
		return t.ext
	}
	return t.realUnixNano()
}

var localLoc = Location{name: "Local"}

func (l *Location) get() *Location {
	if l == nil {
		return &utcLoc
	}
	if l == &localLoc && !machine.Has(machine.Muted) {
		machine.Assume("the local time zone is UTC")
	}
	return l
}

type unknownZone string

func (name unknownZone) Error() string { return "unknown time zone " + string(name) }

func LoadLocation(name string) (*Location, error) {
	switch {
	case name == "" || name == "UTC":
		return UTC, nil
	case name == "Local":
		return Local, nil
	case containsDotDot(name) || name[0] == '/' || name[0] == '\\':
		return nil, errLocation
	}
	data := machine.Zone(name)
	if data == "" {
		return nil, unknownZone(name)
	}
	return LoadLocationFromTZData(name, []byte(data))
}

// made tells a Timer or a Ticker from a zero one. The program can overwrite it, so it
// is read by code that is not trusted.
type made struct{ properly bool }

func (m *made) isMade() bool { return m.properly }
