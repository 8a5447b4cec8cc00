package vm

import (
	"strings"
	"time"
)

// A primitiveCall is a call of a function of package machine, where each is
// documented (source/_models/machine).
type primitiveCall struct {
	*compiler
	name   string
	result argument
	args   []argument
}

func (c *compiler) primitive(name string, result argument, args []argument) code {
	p := primitiveCall{c, name, result, args}
	for _, group := range []func() code{p.synchronisation, p.scheduling, p.clock, p.chance, p.world, p.typeQuery, p.reflection} {
		if run := group(); run != nil {
			return run
		}
	}
	panic(unsupported("machine." + name))
}

func (p primitiveCall) arg(m *Machine, i int) Value { return m.get(p.args[i].at) }

// gives returns the code of a primitive that has one cell for its result.
func (p primitiveCall) gives(result func(*Machine) Value) code {
	return func(m *Machine) {
		v := result(m)
		m.registers[p.result.at] = v
	}
}

// waits marks the instruction as one at which a goroutine can rest.
func (p primitiveCall) waits(w wait) {
	p.in.wait = w
	if len(p.args) > 0 {
		p.in.subject = p.args[0].at
	}
}

func (p primitiveCall) synchronisation() code {
	pointer := func(m *Machine) Value { return m.pointer(p.args[0].at) }
	switch p.name {
	case "Step", "Observe":
		p.waits(forTurn)
		size := p.element(p.args[0].Type).size
		how := mode(boolean(p.name == "Step").N)
		return func(m *Machine) { m.synchronise(pointer(m), size, how) }
	case "Await", "AwaitDurably":
		p.waits(forGate)
		p.in.durable = p.name == "AwaitDurably"
		return func(m *Machine) { m.await(pointer(m)) }
	case "Acquire":
		p.waits(forGate)
		exclusive := p.constants[^p.args[1].at].N != 0
		p.in.reader = !exclusive
		return func(m *Machine) { m.acquire(pointer(m), exclusive) }
	case "Release":
		return func(m *Machine) {
			if gate := pointer(m); m.release(gate) {
				m.witnessLock(gate, false)
			}
		}
	case "Probe":
		return func(m *Machine) { m.lessons.facts |= locksAreProbed }
	case "Publish":
		return func(m *Machine) { m.publish(m.g, pointer(m).Ref, pointer(m).offset()) }
	case "Overwrite":
		return func(m *Machine) { m.overwrite(pointer(m).Ref, pointer(m).offset()) }
	case "Inherit":
		return func(m *Machine) { m.inherit(m.g, pointer(m).Ref, pointer(m).offset()) }
	case "Glimpse":
		return func(m *Machine) { m.lessons.glimpsed = m.lessons.glimpsed || m.spawned }
	case "Access":
		return func(m *Machine) { m.accessUnseen(pointer(m), mode(p.arg(m, 1).N)) }
	case "WaitersEnlist":
		return p.gives(func(m *Machine) Value { return boolean(m.knows(waitersEnlist) || m.tracking || m.Unreduced) })
	case "ExpectNoWaiter":
		return func(m *Machine) { m.expectNoWaiter(pointer(m)) }
	}
	return nil
}

func (p primitiveCall) scheduling() code {
	text := func(m *Machine) string { return m.str(p.arg(m, 0)) }
	switch p.name {
	case "Has":
		return p.gives(func(m *Machine) Value { return boolean(m.g.flags&flags(p.arg(m, 0).N) != 0) })
	case "Set":
		return p.gives(func(m *Machine) Value {
			flag := flags(p.arg(m, 0).N)
			had := m.g.flags&flag != 0
			m.g.set(flag, p.arg(m, 1).N != 0 && (flag != muted || !m.Audible))
			return boolean(had)
		})
	case "Goexit":
		return func(m *Machine) { m.startUnwinding(exiting, Value{}) }
	case "Vanish":
		return (*Machine).exit
	case "Halt":
		return (*Machine).halt
	case "Fail":
		return func(m *Machine) { m.fault(Failed, strings.Join(strings.Fields(text(m)), " ")) }
	case "Crash":
		return func(m *Machine) { m.fault(Crashed, strings.TrimSpace(text(m))) }
	case "Unsupported":
		return func(m *Machine) { panic(unsupported(text(m))) }
	case "Assume":
		return func(m *Machine) { m.Assume(text(m)) }
	case "Goroutines":
		return p.gives(func(m *Machine) Value { return integer(m.count()) })
	case "AwaitRest":
		p.waits(forRest)
		return func(m *Machine) { m.turn(int(boolean(m.alive == 1).N), public) }
	case "AwaitGarbage":
		p.waits(forGarbage)
		p.in.revives = p.constants[^p.args[1].at].N != 0
		return (*Machine).awaitGarbage
	case "ExpectFinalizers":
		return (*Machine).expectFinalizers
	case "DropFinalizer":
		return p.gives(func(m *Machine) Value { return boolean(m.dropFinalizer(p.arg(m, 0))) })
	case "Collect":
		return (*Machine).collectNow
	}
	return nil
}

func (p primitiveCall) clock() code {
	subject := func(m *Machine) Ref { return p.arg(m, 0).Ref }
	duration := func(m *Machine, i int) time.Duration { return time.Duration(m.known(p.arg(m, i))) }
	switch p.name {
	case "Now":
		return p.gives((*Machine).readClock)
	case "Epoch":
		return p.gives(func(*Machine) Value { return integer(clockEpoch) })
	case "MayStall":
		p.in.readsClock = p.constants[^p.args[0].at].N != 0
		return (*Machine).mayStall
	case "NewTimer":
		at := p.newSite()
		return func(m *Machine) {
			if m.booting { // a timer must not be static
				m.suspend()
				return
			}
			m.registers[p.result.at] = Value{Ref: m.newTimer(at, p.arg(m, 0))}
		}
	case "Arm":
		return func(m *Machine) { m.arm(subject(m), duration(m, 1), duration(m, 2)) }
	case "Disarm":
		return p.gives(func(m *Machine) Value { return boolean(m.disarm(subject(m), p.arg(m, 1).N != 0)) })
	case "Expire":
		p.waits(forTimer)
		return p.gives(func(m *Machine) Value { return boolean(m.expire(subject(m))) })
	case "CurrentBubble":
		return p.gives(func(m *Machine) Value { return Value{Ref: m.g.bubble} })
	case "Enter":
		return func(m *Machine) { m.g.bubble = subject(m) }
	case "AwaitQuiet":
		p.waits(forQuiet)
		return func(m *Machine) { m.awaitQuiet(subject(m)) }
	case "Advance":
		return p.gives(func(m *Machine) Value { return boolean(m.advanceBubble(subject(m))) })
	case "Dissolve":
		return p.gives(func(m *Machine) Value { return integer(m.dissolve(subject(m))) })
	}
	return nil
}

func (p primitiveCall) chance() code {
	switch p.name {
	case "Choose":
		return func(m *Machine) {
			ways := m.known(p.arg(m, 0))
			if ways > 1 && m.booting && m.g.flags&ordered != 0 { // or every test would be searched once for each way
				m.Assume("the initialisers of dependencies do the same with whatever random number")
				ways = 1
			}
			if way, ok := m.choose(ways); ok {
				if ways > 1 {
					m.witnessChoice("chooses", way)
				}
				m.registers[p.result.at] = integer(way)
			}
		}
	case "Tally":
		return p.gives(func(m *Machine) Value {
			if p.arg(m, 1) != integer(1) {
				return p.arg(m, 0)
			}
			return m.tally(p.arg(m, 0))
		})
	case "Draw":
		return p.gives(func(m *Machine) Value { return m.draw(uint64(m.known(p.arg(m, 0)))) })
	case "Random":
		return p.gives(func(m *Machine) Value { return boolean(p.args[0].isBasic() && m.isRandom(m.settled(p.arg(m, 0)))) })
	case "Arbitrary":
		return p.gives(func(m *Machine) Value { return boolean(m.takeSeed(p.arg(m, 0))) })
	case "Extreme":
		return p.gives(func(m *Machine) Value { return m.extremeOf(p.arg(m, 0)) })
	case "Fresh":
		return p.gives(func(m *Machine) Value { return Value{N: uint64(m.fresh()) << 32} })
	}
	return nil
}
