package vm

import "time"

// A step is as much of one goroutine's work as can be done at once without losing
// a behaviour (Lipton, "Reduction", CACM 1975). It has one of two forms:
//
//	[take a lock]  shared accesses  releases
//	any other operation             releases
//
// A release is an operation that can only enable others: an unlock, Done, a go
// statement. Work on objects that no other goroutine can reach, reads of cells that
// nobody writes, and operations whose outcome can never change again, such as a
// receive from a closed channel, may come anywhere. Goroutines that a step starts
// or meets on a channel go on, in the same step, up to their next operation or
// shared access.
//
// So a goroutine rests just before an operation or a shared access. One that rests
// before a receive may be waiting there or may not have arrived, and a select with
// a default has both outcomes, until time has passed; see parked.go.

// Clock is the Slot of a Move that is no goroutine's.
const Clock = -1

// A Move picks a step.
type Move struct {
	Slot int
	// Way is taken modulo the number of ways in which the step can go.
	Way int
	// OneChild ends the step before a second go statement.
	OneChild bool
	// Track starts to follow the step's accesses; see track.go.
	Track bool
	// Tick and By say what the Clock does.
	Tick Tick
	By   time.Duration
}

// An Outcome describes a step. It is valid until the next one.
type Outcome struct {
	// Ways is in how many ways the step can go. If it is 0, the goroutine is
	// blocked and nothing has changed.
	Ways int
	// Partner is the slot of the other goroutine in a rendezvous, or -1.
	Partner int
	// Child is the slot of the last goroutine that the step started, or 0.
	Child int
	// Case and PartnerCase identify the cases taken of selects, or are 0.
	Case, PartnerCase int
	// Event is the visible event, or "".
	Event string
	// ReadClock says that the step looked at the time.
	ReadClock bool
	// Pace is set if it did so or armed a timer; see Idleness.
	Pace time.Duration
	// Sampled says that the ways are a few of many, for a random number has too many values.
	Sampled bool
	// Seeds has those that it has given to generators, and that differ from run to run.
	Seeds []Value
	// Trackable says that the same Move with Track would follow something.
	Trackable bool
	// After a Fault the machine has no state until Undo or Load.
	Fault   Fault
	Message string
	// Race has the two sides of a Raced.
	Race [2]Access
	Footprint
}

// The processor is what runs a step.
type processor struct {
	g         *goroutine
	fn        *function
	registers []Value
	pc        int // of the next instruction
	running   bool
	fuel      int

	move     Move
	first    bool  // this instruction begins the step
	released bool  // others may have been enabled, so no shared access may follow
	stirred  bool  // a channel or a gate has changed, and so may have woken a parked goroutine
	older    Ref   // objects from this one up were made in this step
	queue    []int // slots that are yet to go on in this step
	ways     []way
	channels []Ref
	scratch  []Value
	outcome  Outcome

	boot
}

// stepFuel is how many calls and rounds of loops a goroutine gets in one step.
// Cutting a longer block lets an endless one close into a cycle.
const stepFuel = 4096

// Step makes a move, if the goroutine is not blocked.
func (m *Machine) Step(move Move) *Outcome {
	m.begin(move)
	if move.Slot == Clock {
		m.tick(move)
		return &m.outcome
	}
	holds := m.exclusive == move.Slot+1
	if !holds && (m.exclusive != 0 || !m.Alive(move.Slot) || m.plainlyBlocked(m.goroutines[move.Slot])) {
		m.outcome.Ways = 0
		return &m.outcome
	}
	m.exclusive = 0
	m.advance(m.own(move.Slot), stepFuel)
	if holds && m.outcome.Ways == 0 { // to let the others in is a step
		m.outcome.Ways = 1
	}
	for i := 0; i < len(m.queue) && m.outcome.Fault == NoFault; i++ {
		if m.Alive(m.queue[i]) {
			m.first = false
			m.released = true
			m.advance(m.own(m.queue[i]), stepFuel)
		}
	}
	if m.outcome.Fault == NoFault && (m.stirred || m.urgent.rank != 0) {
		m.findUrgent()
	}
	m.outcome.everyone = m.outcome.everyone || holds || m.exclusive != 0 || m.outcome.Fault != NoFault
	return &m.outcome
}

// Others returns the slots of the goroutines that the last step started or took along.
func (m *Machine) Others() []int { return m.queue }

func (m *Machine) begin(move Move) {
	m.move = move
	m.first = true
	m.released = false
	m.stirred = false
	m.older = Ref(len(m.objects))
	m.queue = m.queue[:0]
	footprint := m.outcome.Footprint
	footprint.empty()
	m.outcome = Outcome{Ways: 1, Partner: -1, Footprint: footprint}
	m.recheckStatics()
	m.work += 4
}

// plainlyBlocked is a quick test, which spares the copy of a goroutine that is blocked.
func (m *Machine) plainlyBlocked(g *goroutine) bool {
	if m.urgent.rank != 0 && !m.isUrgent(g) {
		return true
	}
	in, registers := g.resting()
	switch {
	case in.wait == forGate:
		return m.shut(m.operand(registers, in.subject)) && !m.knows(gatesAreAccessed)
	case in.comm != nil && in.comm.onlyReceives && g.atomic == 0:
		return !m.canProceedAlone(in.comm, registers)
	}
	return false
}

// advance runs g until it must rest.
func (m *Machine) advance(g *goroutine, fuel int) {
	m.g = g
	m.running = true
	m.fuel = fuel
	m.work += 10
	m.resume()
	for m.running {
		m.interpret()
	}
}

func (m *Machine) interpret() {
	defer m.catch()
	for m.running {
		m.pc++
		m.work++
		m.fn.code[m.pc-1].run(m)
		m.first = false
	}
}

func (m *Machine) current() *instruction { return &m.fn.code[m.pc-1] }

// pause lets the goroutine rest after this instruction.
func (m *Machine) pause() {
	m.g.top().pc = m.pc
	m.running = false
}

// suspend lets it rest before this instruction, which must have changed nothing.
func (m *Machine) suspend() {
	m.pc--
	m.pause()
}

// burn is called on every call and backward jump.
func (m *Machine) burn() {
	m.fuel--
	if m.fuel <= 0 && !m.fn.trusted && (m.pc > 0 || !m.fn.atomic) {
		m.holdIfAtomic()
		m.pause()
	}
}

// atomically reports whether the step's own goroutine is amid an atomic call.
func (m *Machine) atomically() bool { return m.g.atomic > 0 && m.g.slot == m.move.Slot }

func (m *Machine) holdIfAtomic() {
	if m.atomically() {
		m.exclusive = m.g.slot + 1
	}
}

// A scope says who could see or affect an operation.
type scope uint8

const (
	private scope = iota // nobody else
	public               // other goroutines
	timed                // they and the clock, which can move in a stall
)

func (m *Machine) scopeOf(ref Ref) scope {
	if m.object(ref).shared {
		return public
	}
	return private
}

// turn is called by an operation that can go in some number of ways, before it
// changes anything. It returns the way to go, or suspends the goroutine.
func (m *Machine) turn(ways int, s scope) (way int, ok bool) {
	unseen := s == private || s == public && m.alive == 1
	switch {
	case m.first && ways > 0:
		m.outcome.Ways = ways
		m.outcome.everyone = m.outcome.everyone || s == timed
		return m.move.Way % ways, true
	case m.first:
		m.outcome.Ways = 0
	case ways == 1 && (m.atomically() || unseen && (!m.Unreduced || m.booting)):
		m.outcome.everyone = m.outcome.everyone || s == timed
		return 0, true
	case ways > 1:
		m.holdIfAtomic()
	}
	m.suspend()
	return 0, false
}

// choose is turn for a choice that concerns no other goroutine.
func (m *Machine) choose(ways int) (way int, ok bool) {
	if ways == 1 {
		return 0, true
	}
	return m.turn(ways, private)
}

// operate is turn for an operation on one object, which is either possible or not.
func (m *Machine) operate(ref Ref, possible bool) bool {
	return m.operateIn(m.scopeOf(ref), ref, possible)
}

func (m *Machine) operateIn(s scope, ref Ref, possible bool) bool {
	if _, ok := m.turn(int(boolean(possible).N), s); !ok {
		return false
	}
	m.operatedOn(ref)
	return true
}

// operatedOn notes an operation that others may depend on, or be enabled by.
func (m *Machine) operatedOn(ref Ref) {
	if m.object(ref).shared && m.alive > 1 {
		m.released = true
		m.outcome.subjects = append(m.outcome.subjects, ref)
	}
}

// involveAll is turn for an operation on the program as a whole.
func (m *Machine) involveAll() bool {
	if _, ok := m.turn(1, public); !ok {
		return false
	}
	m.released = m.released || m.alive > 1
	m.outcome.everyone = true
	return true
}

// release is turn for an operation that can only enable others.
func (m *Machine) release(gate Value) bool {
	m.noteGate(gate)
	if m.knows(locksAreProbed) || m.Unreduced {
		if !m.operate(gate.Ref, true) {
			return false
		}
		m.accessAmid(gate.Ref, gate.offset(), 1, writes|atomics)
	}
	m.released = m.released || m.object(gate.Ref).shared && m.alive > 1
	m.stirred = true
	return true
}
