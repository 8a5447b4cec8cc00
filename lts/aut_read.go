package lts

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/plait-go/plait/internal/textfile"
)

const (
	// maxLine is far above the 5,000 characters that CADP allows a label.
	maxLine = 1 << 20
	// maxCount is what a state's or a transition's number can hold.
	maxCount = math.MaxUint32
)

// A Header is the first line of an .aut file.
type Header struct{ Initial, Transitions, States int64 }

// ReadAUT reads an LTS in the Aldebaran format. Errors begin with name and the
// position. Only Tau is internal; for CADP's "i", use [LTS.Rename].
//
// States keep their numbers, except that the initial state and state 0 change
// places. If the header claims far more states than the transitions can name,
// those that they do not name are left out.
func ReadAUT(r io.Reader, name string) (*LTS, error) {
	l, _, err := ReadAUTWithHeader(r, name)
	return l, err
}

// ReadAUTWithHeader is ReadAUT, and also returns the file's own figures, which
// count repeated transitions and states that were left out.
func ReadAUTWithHeader(r io.Reader, name string) (*LTS, Header, error) {
	p := autParser{file: name, lines: bufio.NewScanner(textfile.NewReader(r))}
	p.lines.Buffer(make([]byte, 64<<10), maxLine)
	err := p.parse()
	if failure := p.lines.Err(); errors.Is(failure, bufio.ErrTooLong) {
		err = &textfile.Error{File: name, Line: p.lineNumber + 1, Cause: "the line is longer than 1 MiB"}
	} else if failure != nil {
		err = fmt.Errorf("%s: %w", name, failure)
	}
	if err != nil {
		return nil, Header{}, err
	}
	p.renumber()
	return p.Build(), p.header, nil
}

// An autParser keeps its first fault, so that a line reads as its grammar.
type autParser struct {
	Builder
	header     Header
	file       string
	lines      *bufio.Scanner
	line       []byte
	lineNumber int
	at         int // in the line
	fault      error
}

func (p *autParser) parse() error {
	if !p.nextLine() {
		return &textfile.Error{File: p.file, Cause: "the file is empty; an .aut file starts with des (INITIAL, TRANSITIONS, STATES)"}
	}
	p.parseHeader()
	headerLine := p.lineNumber
	for p.fault == nil && p.nextLine() {
		p.parseTransition()
	}
	if p.fault == nil && int64(len(p.to)) != p.header.Transitions {
		cause := fmt.Sprintf("the header says %d transitions, but the file has %d", p.header.Transitions, len(p.to))
		return &textfile.Error{File: p.file, Line: headerLine, Cause: cause}
	}
	return p.fault
}

// nextLine moves to the next line that is not blank.
func (p *autParser) nextLine() bool {
	for p.lines.Scan() {
		p.line, p.at = p.lines.Bytes(), 0
		p.lineNumber++
		if p.skipBlanks(); p.at < len(p.line) {
			return true
		}
	}
	return false
}

func (p *autParser) parseHeader() {
	if !bytes.HasPrefix(p.line[p.at:], []byte("des")) || bytes.IndexByte(p.line, 0) >= 0 {
		p.expected("the header des (INITIAL, TRANSITIONS, STATES)")
		return
	}
	p.at += len("des")
	p.expect('(')
	initialAt := p.at
	p.header.Initial = p.count("the initial state")
	p.refuseDistribution()
	p.expect(',')
	p.header.Transitions = p.count("the number of transitions")
	p.expect(',')
	p.header.States = p.count("the number of states")
	p.expect(')')
	p.expectEnd()
	if p.header.Initial >= p.header.States {
		p.fail(initialAt, "the initial state %d is out of range: the header says %d states", p.header.Initial, p.header.States)
	}
}

func (p *autParser) parseTransition() {
	p.expect('(')
	from := p.state()
	p.expect(',')
	action := p.label()
	p.expect(',')
	to := p.state()
	p.refuseDistribution()
	p.expect(')')
	p.expectEnd()
	if have := len(p.to); have == cap(p.to) { // believe the header only step by step
		p.reserve(int(max(0, min(p.header.Transitions-int64(have), int64(7*have+1024)))))
	}
	p.AddNumbered(from, action, to)
}

// label reads from the first quote to the last, or a bare label up to the last comma.
func (p *autParser) label() uint32 {
	start, rest := p.at, p.line[p.at:]
	var text []byte
	if len(rest) > 0 && rest[0] == '"' {
		end := bytes.LastIndexByte(rest, '"')
		if end == 0 {
			p.fail(start, "the label has no closing quote")
			return 0
		}
		text, p.at = rest[1:end], start+end+1
	} else {
		end := bytes.LastIndexByte(rest, ',')
		if text = bytes.TrimSpace(rest[:max(0, end)]); len(text) == 0 {
			p.expected("a label, a comma and the target state")
			return 0
		}
		p.at += end
	}
	p.skipBlanks()
	if action, known := p.numbers[string(text)]; known {
		return action
	}
	if !utf8.Valid(text) {
		p.fail(start, "the label is not valid UTF-8; save the file as UTF-8")
	}
	return p.Action(string(text))
}

func (p *autParser) state() uint32 {
	start := p.at
	s := p.count("a state's number")
	if s >= p.header.States {
		p.fail(start, "state %d is out of range: the header says %d states, numbered from 0", s, p.header.States)
	}
	return uint32(s)
}

func (p *autParser) count(what string) (n int64) {
	line, at := p.line, p.at
	for ; at < len(line) && isDigit(line[at]) && n <= maxCount; at++ {
		n = 10*n + int64(line[at]-'0')
	}
	if at == p.at {
		p.expected(what)
	} else if n > maxCount {
		p.fail(p.at, "%s is above the limit of %d", what, uint32(maxCount))
	}
	p.at = at
	p.skipBlanks()
	return n
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// refuseDistribution fails at the fraction in a target such as "1 1/2 2".
func (p *autParser) refuseDistribution() {
	if rest := p.line[p.at:]; len(rest) > 0 && isDigit(rest[0]) && bytes.IndexByte(rest, '/') >= 0 {
		p.fail(p.at, "this is a probabilistic LTS, which is not supported")
	}
}

func (p *autParser) skipBlanks() {
	for p.at < len(p.line) && (p.line[p.at] == ' ' || p.line[p.at] == '\t' || p.line[p.at] == '\r') {
		p.at++
	}
}

func (p *autParser) expect(c byte) {
	if p.skipBlanks(); p.at == len(p.line) || p.line[p.at] != c {
		p.expected(fmt.Sprintf("%q", c))
		return
	}
	p.at++
	p.skipBlanks()
}

func (p *autParser) expectEnd() {
	if p.at < len(p.line) {
		p.expected("the end of the line")
	}
}

func (p *autParser) expected(what string) {
	switch found, _ := utf8.DecodeRune(p.line[p.at:]); {
	case bytes.IndexByte(p.line, 0) >= 0:
		p.fail(p.at, "the line has a NUL byte: the file is binary, or UTF-16 without a byte-order mark")
	case p.at == len(p.line):
		p.fail(p.at, "expected %s, found the end of the line", what)
	default:
		p.fail(p.at, "expected %s, found %q", what, found)
	}
}

func (p *autParser) fail(at int, format string, args ...any) {
	if p.fault == nil {
		p.fault = &textfile.Error{File: p.file, Line: p.lineNumber, Column: utf8.RuneCount(p.line[:at]) + 1, Cause: fmt.Sprintf(format, args...)}
	}
}

// renumber makes the initial state 0, and keeps memory linear in the file's size.
func (p *autParser) renumber() {
	initial := uint32(p.header.Initial)
	p.last = uint32(p.header.States - 1)
	if p.header.States > 2*p.header.Transitions+1<<20 {
		named := slices.Concat(p.from, p.to, []uint32{initial})
		slices.Sort(named)
		named = slices.Compact(named)
		rank := func(s uint32) uint32 {
			i, _ := slices.BinarySearch(named, s)
			return uint32(i)
		}
		p.mapStates(rank)
		initial, p.last = rank(initial), uint32(len(named)-1)
	}
	if initial != 0 {
		p.mapStates(func(s uint32) uint32 {
			switch s {
			case initial:
				return 0
			case 0:
				return initial
			}
			return s
		})
	}
}

func (p *autParser) mapStates(f func(uint32) uint32) {
	for t := range p.to {
		p.from[t], p.to[t] = f(p.from[t]), f(p.to[t])
	}
}
