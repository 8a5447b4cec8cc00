package bisim

import (
	"slices"
	"strconv"
	"strings"
)

// A formula shares its subformulas with others.
type formula struct {
	operator operator
	action   uint32 // of oneStep
	operands []*formula
}

type operator int

const (
	and       operator = iota // of any number of operands
	not                       // !f
	oneStep                   // <action>f
	anySteps                  // <tau*>f
	maybeStep                 // f || <tau>f
	forever                   // nu X. (f && <tau>X)
)

func conjunction(conjuncts []*formula) *formula {
	if len(conjuncts) == 1 {
		return conjuncts[0]
	}
	return &formula{operator: and, operands: conjuncts}
}

func negation(f *formula) *formula {
	if f.operator == not {
		return f.operands[0]
	}
	return &formula{operator: not, operands: []*formula{f}}
}

func step(action uint32, f *formula) *formula {
	return &formula{operator: oneStep, action: action, operands: []*formula{f}}
}

func eventually(f *formula) *formula {
	if f.operator == anySteps || f.isTrue() {
		return f
	}
	return &formula{operator: anySteps, operands: []*formula{f}}
}

func (f *formula) isTrue() bool { return f.operator == and && len(f.operands) == 0 }

type truth struct {
	*formula
	state uint32
}

// holds evaluates a formula. Where it has more than single steps, the graph has no
// cycle of internal ones.
func (d *distinguisher) holds(f *formula, s uint32) bool {
	value, known := d.truths[truth{f, s}]
	if !known && d.spend(entryCost) {
		d.depth++
		value = d.evaluate(f, s)
		d.depth--
		d.truths[truth{f, s}] = value
	}
	d.work++
	return value
}

func (d *distinguisher) evaluate(f *formula, s uint32) bool {
	if f.operator == and {
		return !slices.ContainsFunc(f.operands, func(conjunct *formula) bool { return !d.holds(conjunct, s) })
	}
	switch operand := f.operands[0]; f.operator {
	case not:
		return !d.holds(operand, s)
	case oneStep:
		return d.holdsAfter(f.action, operand, s)
	case anySteps:
		return d.holds(operand, s) || d.holdsAfter(tau, f, s)
	case maybeStep:
		return d.holds(operand, s) || d.holdsAfter(tau, operand, s)
	default:
		return d.holdsAfter(diverge, operand, s) || d.holds(operand, s) && d.holdsAfter(tau, f, s)
	}
}

func (d *distinguisher) holdsAfter(action uint32, f *formula, s uint32) bool {
	for t, end := d.span(s); t < end; t++ {
		if d.work++; d.Action[t] == action && d.holds(f, d.To[t]) {
			return true
		}
	}
	return false
}

// maxText bounds a formula's text, which repeats what the formula shares.
const maxText = 16 << 20

func (f *formula) text(names func(uint32) string) (string, error) {
	p := printer{names: names}
	if p.print(f, true); p.Len() > maxText {
		return "", ErrTooLarge
	}
	return p.String(), nil
}

// A printer writes formulas with their negations pushed inward.
type printer struct {
	strings.Builder
	names     func(uint32) string
	variables int
}

// A polarity spells the operators, or their duals.
type polarity struct{ truth, and, or, open, close, fixpoint string }

var (
	plain = polarity{"true", " && ", " || ", "<", ">", "nu"}
	dual  = polarity{"false", " || ", " && ", "[", "]", "mu"}
)

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.WriteString(text)
	}
}

func (p *printer) print(f *formula, positive bool) {
	if p.Len() > maxText {
		return
	}
	words := &plain
	if !positive {
		words = &dual
	}
	switch f.operator {
	case and:
		p.conjunction(f.operands, positive, words)
	case not:
		p.print(f.operands[0], !positive)
	case oneStep, anySteps:
		p.print(p.modality(f, words), positive)
	case maybeStep:
		p.write("(")
		p.print(f.operands[0], positive)
		p.write(words.or)
		p.print(step(tau, f.operands[0]), positive)
		p.write(")")
	case forever:
		p.variables++
		variable := "X" + strconv.Itoa(p.variables)
		p.write("(", words.fixpoint, " ", variable, ". (")
		if !f.operands[0].isTrue() {
			p.print(f.operands[0], positive)
			p.write(words.and)
		}
		p.write(words.open, "tau", words.close, variable, "))")
	}
}

func (p *printer) conjunction(conjuncts []*formula, positive bool, words *polarity) {
	if len(conjuncts) == 0 {
		p.write(words.truth)
		return
	}
	separator := "("
	for _, conjunct := range conjuncts {
		p.write(separator)
		p.print(conjunct, positive)
		separator = words.and
	}
	p.write(")")
}

// modality writes a row of steps as one regular formula, and returns what follows.
func (p *printer) modality(f *formula, words *polarity) *formula {
	for separator := words.open; f.operator == oneStep || f.operator == anySteps; f = f.operands[0] {
		if f.operator == oneStep {
			p.write(separator, p.names(f.action))
		} else {
			p.write(separator, "tau*")
		}
		separator = " . "
	}
	p.write(words.close)
	return f
}
