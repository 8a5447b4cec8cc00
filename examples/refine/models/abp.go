package models

import (
	"fmt"
	"slices"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
	"github.com/plait-go/plait/refine"
)

// Sensors is n sensors that report to n displays in rounds. Each has a reliable
// channel of three processes: a front end, a line, and a back end that acknowledges.
// After a tick the displays inevitably show, but not before something has been reported.
func Sensors(n int) Model {
	var d drawing
	var tick, show []string
	for i := range n {
		name := func(role string) string { return fmt.Sprint(role, i) }
		sensor, front, line, back, display := name("sensor"), name("front"), name("line"), name("back"), name("display")
		d.ring(sensor, 0, "tick", "report")
		d.ring(front, 1, "boot", "put", "tx", "rxack")
		d.ring(line, 1, "boot", "tx", "rx", "txack", "rxack")
		d.ring(back, 1, "boot", "rx", "get", "txack")
		d.ring(display, 0, "read", "show")
		d.law("boot", front+".boot", line+".boot", back+".boot")
		d.law("put", sensor+".report", front+".put")
		d.law(lts.Tau, front+".tx", line+".tx")
		d.law(lts.Tau, line+".rx", back+".rx")
		d.law("get", back+".get", display+".read")
		d.law(lts.Tau, back+".txack", line+".txack")
		d.law(lts.Tau, line+".rxack", front+".rxack")
		tick, show = append(tick, sensor+".tick"), append(show, display+".show")
	}
	d.ring("clock", 0, "tick", "show")
	d.law("tick", append(tick, "clock.tick")...)
	d.law("show", append(show, "clock.show")...)
	return Model{&d.Network, mucalc.MustParse("[true*.tick]([(!put)*.show]false && mu X. [!show]X && <true>true)")}
}

// A Flaw is a way to get the alternating bit protocol wrong.
type Flaw int

// With NoFlaw the line garbles at most one frame before a round trip succeeds.
const (
	NoFlaw      Flaw = iota
	IgnoresBit       // the back end takes a repeated frame for a new one
	EndlessLoss      // the line may garble every frame
)

const garbled = "err"

// ABP replaces each reliable channel of Sensors by the alternating bit protocol over a
// line that garbles frames. The channel's processes never leave their patterns, so
// they have an in-state and no exit, and may remember a bit.
func ABP(flaw Flaw) *refine.System {
	unchanged := func(name, action string) refine.Rule {
		step := refine.Path("0", action, "1")
		return refine.Rule{Name: name, Glue: []string{"0", "1"}, Left: step, Right: step}
	}
	s := &refine.System{Rules: []refine.Rule{
		unchanged("sensor", "report"),
		{Name: "front", In: []string{"0"}, Left: refine.Path("0", "put", "a", "tx", "b", "rxack", "0"), Right: front()},
		{Name: "line", In: []string{"0"}, Left: refine.Path("0", "tx", "a", "rx", "b", "txack", "c", "rxack", "0"), Right: line(flaw)},
		{Name: "back", In: []string{"0"}, Left: refine.Path("0", "rx", "a", "get", "b", "txack", "0"), Right: back(flaw)},
		unchanged("display", "read"),
	}}
	meet := func(result, from, sent, to, received string) refine.Law {
		return refine.Law{Parties: []refine.Party{{Rule: from, Action: sent}, {Rule: to, Action: received}}, Result: result}
	}
	s.Old = []refine.Law{meet("put", "sensor", "report", "front", "put"), meet("get", "back", "get", "display", "read")}
	for _, hop := range []struct {
		from, action, to string
		values           []string
	}{
		{"front", "tx", "line", bits}, {"line", "rx", "back", frames}, {"back", "txack", "line", bits}, {"line", "rxack", "front", frames},
	} {
		s.Old = append(s.Old, meet(lts.Tau, hop.from, hop.action, hop.to, hop.action))
		for _, value := range hop.values {
			s.New = append(s.New, meet(lts.Tau, hop.from, with(hop.action, value), hop.to, with(hop.action, value)))
		}
	}
	return s
}

var (
	bits   = []string{"0", "1"}
	frames = []string{"0", "1", garbled}
)

func with(name, value string) string { return name + "(" + value + ")" }

// front waits in the state named for its next bit, and sends until that is acknowledged.
func front() (steps []refine.Step) {
	for i, bit := range bits {
		other, ready, sent := bits[1-i], with("ready", bit), with("sent", bit)
		steps = slices.Concat(steps,
			refine.Path(bit, "put", ready, with("tx", bit), sent, with("rxack", bit), other),
			refine.Path(sent, with("rxack", other), ready),
			refine.Path(sent, with("rxack", garbled), ready))
	}
	return steps
}

// back waits in the state named for the bit that it expects. To any other frame it
// answers with the bit before.
func back(flaw Flaw) (steps []refine.Step) {
	for i, bit := range bits {
		other, full := bits[1-i], with("full", bit)
		repeated := with("answer", other)
		if flaw == IgnoresBit {
			repeated = with("full", other)
		}
		steps = slices.Concat(steps,
			refine.Path(bit, with("rx", bit), full, "get", with("answer", bit), with("txack", bit), other),
			refine.Path(bit, with("rx", other), repeated),
			refine.Path(bit, with("rx", garbled), with("answer", other)))
	}
	return steps
}

// line carries a frame and then its answer. After an error it is careful for one round trip.
func line(flaw Flaw) (steps []refine.Step) {
	careful := "careful"
	if flaw == EndlessLoss {
		careful = "0"
	}
	for _, bit := range bits {
		frame, answer := with("frame", bit), with("answer", bit)
		steps = slices.Concat(steps,
			refine.Path("0", with("tx", bit), frame, with("rx", bit), "turn", with("txack", bit), answer, with("rxack", bit), "0"),
			refine.Path(frame, with("rx", garbled), "spoilt", with("txack", bit), "spoilt "+answer, with("rxack", bit), careful),
			refine.Path(answer, with("rxack", garbled), careful))
		if flaw != EndlessLoss {
			steps = slices.Concat(steps, refine.Path(careful, with("tx", bit), "safe "+frame, with("rx", bit), "safe turn",
				with("txack", bit), "safe "+answer, with("rxack", bit), "0"))
		}
	}
	return steps
}
