package mucalc

import (
	"io"
	"slices"
	"strconv"
	"strings"
)

// An expr is a piece of syntax: a state, regular or action formula, or a value.
type expr struct {
	form     form
	name     string // of a variable, an action or a constructor
	sort     int    // the token that names a quantifier's sort
	operands []*expr
	from, to int // tokens
}

type form uint8

const (
	formTrue form = iota
	formFalse
	formNot
	formAnd
	formOr
	formImplies
	formForall
	formExists
	formVal
	formEqual
	formUnequal
	formName   // a variable, or a name with its arguments
	formList   // [values]
	formRecord // Name{...}
	formQuoted
	formMulti // a|b
	formMu
	formNu
	formBox
	formDiamond
	formSequence // this and the rest are regular, and no action formula
	formChoice
	formStar
	formPlus
)

// A parser descends recursively. After its first error it sees only the end of
// the input, so that every rule returns at once.
type parser struct {
	*source
	at, depth int
	err       error
}

func newParser(r io.Reader, name string) (*parser, error) {
	s, err := readSource(r, name)
	return &parser{source: s}, err
}

func (p *parser) peek(ahead int) string { return p.tokens[min(p.at+ahead, len(p.tokens)-1)].text }

func (p *parser) take() string {
	text := p.peek(0)
	p.at = min(p.at+1, len(p.tokens)-1)
	return text
}

func (p *parser) accept(text string) bool { return p.peek(0) == text && p.take() != "" }

func (p *parser) fail(token int, format string, args ...any) *expr {
	if p.err == nil {
		p.err = p.fault(token, format, args...)
	}
	p.at = len(p.tokens) - 1
	return &expr{}
}

func (p *parser) unexpected(wanted string) *expr {
	switch found := p.peek(0); found {
	case "":
		return p.fail(p.at, "expected %s, found the end of the input", wanted)
	case "@":
		return p.fail(p.at, "time (@) is not supported")
	default:
		return p.fail(p.at, "expected %s, found %q", wanted, found)
	}
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected(strconv.Quote(text))
	}
}

func (p *parser) identifier(what string) string {
	if !isWord(p.peek(0)) || isNumber(p.peek(0)) {
		p.unexpected(what)
	}
	return p.take()
}

// node makes an expression of the tokens from the given one to the present one.
func (p *parser) node(f form, from int, operands ...*expr) *expr {
	return &expr{form: f, operands: operands, from: from, to: p.at}
}

// nested runs a rule one level down.
func (p *parser) nested(rule func() *expr) *expr {
	if p.depth++; p.depth > MaxNesting {
		return p.fail(p.at, "the formula is nested more than %d deep", MaxNesting)
	}
	x := rule()
	p.depth--
	return x
}

// specification reads a formula alone, or one after "form" among declarations.
func (p *parser) specification(data *Data) (x *expr) {
	if isSection(p.peek(0)) {
		p.declarations(data, func() {
			if x != nil {
				p.fail(p.at-1, "this is a second formula")
			}
			x = p.state()
			p.expect(";")
		})
		if x == nil {
			return p.unexpected(`"form" and a formula`)
		}
		return x
	}
	if x = p.state(); p.peek(0) == "+" || p.peek(0) == "*" {
		p.fail(p.at, "quantitative formulas (%s) are not supported", p.peek(0))
	} else if p.peek(0) != "" {
		p.unexpected("&&, ||, => or the end of the formula")
	}
	return x
}

func (p *parser) list(f form, separator string, operand func() *expr) *expr {
	from := p.at
	operands := []*expr{operand()}
	for p.accept(separator) {
		operands = append(operands, operand())
	}
	if len(operands) == 1 {
		return operands[0]
	}
	return p.node(f, from, operands...)
}

// boolean reads =>, || and && over operands of any kind.
func (p *parser) boolean(operand func() *expr) *expr {
	from := p.at
	x := p.list(formOr, "||", func() *expr {
		return p.list(formAnd, "&&", func() *expr { return p.nested(operand) })
	})
	if p.accept("=>") {
		return p.node(formImplies, from, x, p.nested(func() *expr { return p.boolean(operand) }))
	}
	return x
}

// common reads what state and action formulas share, or returns nil. A quantifier's
// body is a whole, and that of a negation an operand.
func (p *parser) common(whole, operand func() *expr) *expr {
	from := p.at
	switch {
	case p.accept("true"):
		return p.node(formTrue, from)
	case p.accept("false"):
		return p.node(formFalse, from)
	case p.accept("!"):
		return p.node(formNot, from, p.nested(operand))
	case p.accept("forall"):
		return p.quantified(formForall, from, whole)
	case p.accept("exists"):
		return p.quantified(formExists, from, whole)
	case p.peek(0) == "val" && p.peek(1) == "(":
		p.at += 2
		condition := p.value()
		p.expect(")")
		return p.node(formVal, from, condition)
	}
	return nil
}

// quantified reads "d, e: D, b: Bool . body" as one quantifier for each variable.
func (p *parser) quantified(f form, from int, body func() *expr) *expr {
	var binders []*expr
	for first, more := 0, true; more; more = p.accept(",") {
		binders = append(binders, &expr{form: f, name: p.identifier("a variable"), from: from})
		if p.peek(0) == "," {
			continue
		}
		p.expect(":")
		for ; first < len(binders); first++ {
			binders[first].sort = p.at
		}
		if sort := p.identifier("a sort"); p.peek(0) == "(" {
			p.fail(p.at-1, "the sort %s is not supported: only Bool and finite struct sorts are", sort)
		}
	}
	p.expect(".")
	p.depth += len(binders)
	x := p.nested(body)
	p.depth -= len(binders)
	for _, binder := range slices.Backward(binders) {
		binder.operands, binder.to, x = []*expr{x}, p.at, binder
	}
	return x
}

func (p *parser) state() *expr { return p.boolean(p.stateOperand) }

func (p *parser) stateOperand() *expr {
	from := p.at
	if x := p.common(p.state, p.stateOperand); x != nil {
		return x
	}
	switch word := p.peek(0); {
	case p.accept("("):
		x := p.state()
		p.expect(")")
		return x
	case p.accept("["):
		return p.modality(formBox, from, "]")
	case p.accept("<"):
		return p.modality(formDiamond, from, ">")
	case p.accept("mu"):
		return p.fixpoint(formMu, from)
	case p.accept("nu"):
		return p.fixpoint(formNu, from)
	case word == "delay" || word == "yaled":
		return p.fail(from, "time (%s) is not supported", word)
	case word == "sum" || word == "inf" || word == "sup" || word == "-":
		return p.fail(from, "quantitative formulas (%s) are not supported", word)
	}
	name := p.identifier("a formula")
	if p.peek(0) == "(" {
		return p.fail(from, "%s(...) is no formula: parameterised fixpoints are not supported, and an action belongs inside [] or <>", name)
	}
	return &expr{form: formName, name: name, from: from, to: p.at}
}

func (p *parser) modality(f form, from int, closer string) *expr {
	path := p.regular()
	p.expect(closer)
	return p.node(f, from, path, p.nested(p.stateOperand))
}

func (p *parser) fixpoint(f form, from int) *expr {
	name := p.identifier("a variable")
	if p.peek(0) == "(" {
		return p.fail(p.at-1, "parameterised fixpoints such as %s(...) are not supported", name)
	}
	p.expect(".")
	x := p.node(f, from, p.state())
	x.name = name
	return x
}

func (p *parser) regular() *expr {
	return p.list(formChoice, "+", func() *expr { return p.list(formSequence, ".", p.repetition) })
}

func (p *parser) repetition() *expr {
	from := p.at
	x := p.action()
	for {
		f := formStar
		if !p.accept("*") {
			// A plus is a choice if an operand follows it.
			if next := p.peek(1); isWord(next) || next == "(" || next == "!" || strings.HasPrefix(next, `"`) || !p.accept("+") {
				return x
			}
			f = formPlus
		}
		if x.form == formStar || x.form == formPlus {
			f, x = min(f, x.form), x.operands[0]
		}
		x = p.node(f, from, x)
	}
}

func (p *parser) action() *expr { return p.boolean(p.actionOperand) }

func (p *parser) actionOperand() *expr {
	if x := p.common(p.action, p.actionOperand); x != nil {
		return x
	}
	if p.accept("(") {
		x := p.regular()
		p.expect(")")
		return x
	}
	return p.list(formMulti, "|", func() *expr { return p.term("an action") })
}

// term reads quoted text, or a name with any arguments.
func (p *parser) term(what string) *expr {
	from := p.at
	if strings.HasPrefix(p.peek(0), `"`) {
		return &expr{form: formQuoted, name: p.take(), from: from, to: p.at}
	}
	if !isWord(p.peek(0)) {
		return p.unexpected(what)
	}
	x := &expr{form: formName, name: p.take(), from: from}
	if p.accept("(") {
		x.operands = p.values(")")
	} else if p.peek(0) == "{" {
		x.form = formRecord
		p.skipBraces()
	}
	x.to = p.at
	return x
}

func (p *parser) skipBraces() {
	from := p.at
	for depth := 0; ; {
		switch p.take() {
		case "{":
			depth++
		case "}":
			if depth--; depth == 0 {
				return
			}
		case "":
			p.fail(from, "this { is not closed")
			return
		}
	}
}

func (p *parser) values(closer string) (values []*expr) {
	for more := p.peek(0) != closer; more; more = p.accept(",") {
		values = append(values, p.value())
	}
	p.expect(closer)
	return values
}

func (p *parser) value() *expr {
	return p.boolean(func() *expr {
		from := p.at
		x := p.valueOperand()
		if p.accept("==") {
			x = p.node(formEqual, from, x, p.valueOperand())
		} else if p.accept("!=") {
			x = p.node(formUnequal, from, x, p.valueOperand())
		}
		if operator := p.peek(0); slices.Contains([]string{"+", "-", "*", "/", "<", ">", "div", "mod", "in"}, operator) {
			p.fail(p.at, "arithmetic (%s) is not supported, or a bracket is not closed", operator)
		}
		return x
	})
}

func (p *parser) valueOperand() *expr {
	from := p.at
	switch {
	case p.accept("!"):
		return p.node(formNot, from, p.nested(p.valueOperand))
	case p.accept("("):
		x := p.value()
		p.expect(")")
		return x
	case p.accept("["):
		return p.node(formList, from, p.values("]")...)
	case p.peek(0) == "{":
		p.skipBraces()
		return p.node(formRecord, from)
	case p.accept("-"):
		if !isNumber(p.peek(0)) {
			return p.fail(from, "arithmetic (-) is not supported")
		}
		return &expr{form: formName, name: "-" + p.take(), from: from, to: p.at}
	}
	return p.term("a value")
}
