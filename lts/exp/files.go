package exp

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/text/scan"
	"github.com/plait-go/plait/internal/text/textfile"
	"github.com/plait-go/plait/lts"
)

// fileName reads "any name", NAME or NAME.EXTENSION, and returns its path too.
func (p *parser) fileName(expected string) (name token, path string) {
	if !isQuoted(p.Rest()) && (p.PeekWord() == "" || p.atKeyword("end") || p.atKeyword("in")) {
		p.Want(expected)
	}
	name = p.advance()
	for !isQuoted(name.written) && p.End() == p.Pos() && p.Accept(".") {
		name.text += "." + p.Word("an extension")
		name.written = name.text
	}
	if isQuoted(name.written) && !strings.Contains(name.written, `\"`) {
		// In a path as Windows writes it, \a and \t are no escapes.
		name.text = strings.ReplaceAll(name.written[1:len(name.written)-1], `\\`, `\`)
	}
	path = filepath.FromSlash(name.text)
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(p.File), path)
	}
	return name, path
}

// namedFile reads the name of a process or of a network to include.
func (p *parser) namedFile() []link {
	name, path := p.fileName("a file name, par, hide, cut or rename")
	extension := strings.ToLower(filepath.Ext(name.text))
	switch {
	case p.Err() != nil:
	case extension == ".exp":
		return p.include(name, path)
	case slices.Contains([]string{".bcg", ".fc2", ".seq"}, extension):
		p.fail(name.place, "%s files are not supported; convert %s to .aut with bcg_io", strings.ToUpper(extension[1:]), name)
	default:
		return []link{{laws: p.process(name, path, commentedName(p.Text[p.End():]))}}
	}
	return make([]link, 1)
}

// process loads a file. Alone, a process may take each of its actions.
func (p *parser) process(name token, path, called string) []lts.Law {
	l, err := p.load(path)
	if err != nil {
		p.failToRead(name.place, err)
		return nil
	}
	if len(p.processes) == maxProcesses {
		p.fail(name.place, "the network has more than %d processes", maxProcesses)
	}
	if !p.addParties(name.place, int64(len(l.Actions)-1)) {
		return nil
	}
	laws := make([]lts.Law, 0, len(l.Actions))
	for _, action := range l.Actions[1:] {
		laws = append(laws, lts.Law{Parties: []lts.Party{{Process: len(p.processes), Action: action}}, Result: action})
	}
	p.processes = append(p.processes, lts.Process{Name: cmp.Or(called, stemOf(path)), LTS: l})
	return laws
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func (p *parser) load(path string) (*lts.LTS, error) {
	if l := p.loaded[path]; l != nil {
		return l, nil
	}
	l, err := p.Load(path)
	if err != nil && filepath.Ext(path) == "" && !isFile(path) { // the extension may be left out
		l, err = p.load(path + ".aut")
	}
	if err != nil {
		return nil, err
	}
	p.loaded[path] = l
	return l, nil
}

func loadAUT(path string) (*lts.LTS, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return lts.ReadAUT(file, path)
}

// failToRead gives an error the place where its file is named, unless it has one of its own.
func (p *parser) failToRead(at place, err error) {
	if _, placed := errors.AsType[*textfile.Error](err); !placed {
		err = fmt.Errorf("%w%w", at.source.ErrorAt(at.offset, ""), err)
	}
	p.Stop(err)
}

// include reads the row in another file.
func (p *parser) include(name token, path string) []link {
	outer, lotos := p.Scanner, p.lotos
	p.including = append(p.including, filepath.Clean(p.File))
	defer func() { p.including = p.including[:len(p.including)-1] }()
	if slices.Contains(p.including, path) {
		p.fail(name.place, "%s includes itself", name)
	}
	if len(p.including) > maxInclusions {
		p.fail(name.place, "files are included more than %d deep", maxInclusions)
	}
	source := p.source(name.place, path)
	if p.Err() != nil {
		return make([]link, 1)
	}
	p.Scanner = syntax.Scan(source.File, source.Text)
	row := p.file()
	if err := p.Err(); err != nil {
		outer.Stop(err)
	}
	p.Scanner = outer
	p.lotos = lotos
	return row
}

// source returns the text of a file that the network names.
func (p *parser) source(at place, path string) *scan.Source {
	if _, known := p.texts[path]; !known && p.Err() == nil {
		file, err := os.Open(path)
		if err == nil {
			defer file.Close()
			p.texts[path], err = readText(file, path)
		}
		if err != nil {
			p.failToRead(at, err)
		} else if p.Opened != nil {
			p.Opened(path)
		}
	}
	p.addText(at, len(p.texts[path]))
	return &scan.Source{File: path, Text: p.texts[path]}
}

// patternFile reads "using FILE". It returns what follows the operator's name on the
// file's first line, and the other lines that are not blank.
func (p *parser) patternFile(operator string) (rest string, lines []token) {
	name, path := p.fileName("a file name")
	source := p.source(name.place, path)
	offset := 0
	for line := range strings.Lines(source.Text) {
		if text := strings.TrimSpace(line); text != "" {
			lines = append(lines, token{place: place{source, offset + strings.Index(line, text)}, written: text})
		}
		offset += len(line)
	}
	if len(lines) == 0 {
		p.fail(name.place, "%s is empty, and must begin with a line '%s'", name, operator)
		return "", nil
	}
	words := strings.Fields(lines[0].written)
	rest = strings.Join(words[1:], " ")
	if words[0] != operator || rest != "" && (rest != "all but" || operator == "rename") {
		p.fail(lines[0].place, "expected a line '%s', found %s", operator, lines[0])
	}
	return rest, lines[1:]
}

// inFile returns a pattern of such a file. Quotes around it are dropped, and it has no escapes.
func inFile(at place, written string) token {
	written = strings.TrimSpace(written)
	t := token{at, written, written}
	if len(written) > 1 && isQuoted(written) && strings.HasSuffix(written, `"`) {
		t.text = written[1 : len(written)-1]
	}
	return t
}
