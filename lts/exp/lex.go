package exp

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind int

const (
	endOfFile tokenKind = iota
	word                // a keyword, a bare name or _
	quoted
	symbol
)

type token struct {
	kind   tokenKind
	text   string // without the quotes, but with its backslashes
	offset int
}

func (t token) String() string {
	switch t.kind {
	case endOfFile:
		return "the end of the file"
	case quoted:
		return `"` + t.text + `"`
	}
	return "'" + strings.Trim(strconv.Quote(t.text), `"`) + "'"
}

// literal returns the name that t spells. Only \" and \\ are escapes.
func (t token) literal() string {
	if !strings.Contains(t.text, `\`) {
		return t.text
	}
	return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(t.text)
}

// advance moves to the next token and returns the one that it leaves. After a
// fault there is only the end of the file.
func (p *parser) advance() token {
	left := p.token
	p.skipSpace()
	start, rest := p.offset, p.text[p.offset:]
	p.token = token{offset: start}
	first, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "" || p.fault != nil:
		return left
	case first == '"':
		size = p.quotedLength(rest)
		p.token.kind, p.token.text = quoted, rest[1:max(1, size-1)]
	case isWordRune(first):
		size = len(rest) - len(strings.TrimLeftFunc(rest, isWordRune))
		p.token.kind, p.token.text = word, rest[:size]
	default:
		for _, long := range []string{"|||", "||", "|[", "->"} {
			if strings.HasPrefix(rest, long) {
				size = len(long)
				break
			}
		}
		p.token.kind, p.token.text = symbol, rest[:size]
	}
	p.offset += size
	return left
}

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

func (p *parser) quotedLength(rest string) int {
	for i := 1; i < len(rest) && rest[i] != '\n'; i++ {
		switch {
		case rest[i] == '"':
			return i + 1
		case rest[i] == '\\' && !strings.HasPrefix(rest[i+1:], "\n"):
			i++
		}
	}
	p.fail(p.offset, "the string has no closing quote")
	return 1
}

// skipSpace passes blanks, (* comments *) and -- comments.
func (p *parser) skipSpace() {
	for {
		rest := strings.TrimLeftFunc(p.text[p.offset:], unicode.IsSpace)
		p.offset = len(p.text) - len(rest)
		switch {
		case strings.HasPrefix(rest, "--"):
			rest = strings.TrimLeftFunc(rest, func(r rune) bool { return r != '\n' })
		case strings.HasPrefix(rest, "(*"):
			var closed bool
			if _, rest, closed = strings.Cut(rest[2:], "*)"); !closed {
				p.fail(p.offset, "the comment has no closing *)")
			}
		default:
			return
		}
		p.offset = len(p.text) - len(rest)
	}
}
