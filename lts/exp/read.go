package exp

import (
	"io"
	"os"
	"strings"

	"github.com/plait-go/plait/internal/text/scan"
	"github.com/plait-go/plait/internal/text/textfile"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/internal/namesake"
)

const (
	// maxText allows a thousand processes with fifty thousand laws. It counts a file each
	// time that it is included, and the text that renamings make.
	maxText = 256 << 20
	// maxNesting is far above what a generator of networks writes.
	maxNesting = 1000
	// maxInclusions bounds files within files, each of which has its own maxNesting.
	maxInclusions = 100
	// maxProcesses stops files that each include the next twice.
	maxProcesses = 100_000
	// maxParties bounds the laws that nested operators multiply out to.
	maxParties = 20_000_000
	// maxHandled bounds the laws that the operators pass over, in all. It allows a row of
	// some thousands of different ones.
	maxHandled = 50_000_000
	// maxRenamed bounds an action that a renaming makes longer. Each may double it.
	maxRenamed = 64 << 10
)

// Options say how to read a network. The zero value reads its processes from .aut
// files, and takes only tau for internal.
type Options struct {
	// Load reads a process. It is called once for each path.
	Load func(path string) (*lts.LTS, error)
	// Action may replace each action that a law names or a renaming gives, as
	// when CADP's i is to be lts.Tau.
	Action func(name string) string
	// Warn is told of a law, a gate or a pattern that can never apply.
	Warn func(warning error)
	// Opened is told once of each other file that is read, but for the processes.
	Opened func(path string)
}

// ReadFile reads the network in a file.
func ReadFile(path string, opts Options) (*lts.Network, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return Read(file, path, opts)
}

// Read reads a network. Errors begin with name and the position, and the paths of
// other files are relative to name's folder.
func Read(r io.Reader, name string, opts Options) (*lts.Network, error) {
	text, err := readText(r, name)
	if err != nil {
		return nil, err
	}
	if opts.Load == nil {
		opts.Load = loadAUT
	}
	p := &parser{
		Options: opts,
		Scanner: syntax.Scan(name, text),
		loaded:  map[string]*lts.LTS{},
		texts:   map[string]string{},
		bytes:   len(text),
	}
	laws := p.fold(p.file())
	if p.Err() != nil {
		return nil, p.Err()
	}
	namesake.Number(len(p.processes), func(i int) *string { return &p.processes[i].Name })
	return &lts.Network{Processes: p.processes, Laws: laws}, nil
}

func readText(r io.Reader, name string) (string, error) {
	text, err := textfile.ReadAll(r, name, maxText)
	if err != nil {
		return "", err
	}
	return text, textfile.CheckEncoding(name, text)
}

// A parser reads each behaviour as the laws that say what it can do, over the
// processes of the whole network.
type parser struct {
	Options
	*scan.Scanner          // of the file in hand
	including     []string // the files around it, outermost first
	lotos         bool     // the header says that names are in capitals
	capitals      bool     // the last operator was not in lower case

	loaded    map[string]*lts.LTS
	texts     map[string]string
	processes []lts.Process

	// What the limits count.
	bytes, handled, warnings int
	parties                  int64
}

// file reads a header, if there is one, and a behaviour.
func (p *parser) file() []link {
	p.header()
	row := p.row()
	if !p.Done() {
		p.Want("the end of the file")
	}
	return row
}

func (p *parser) header() {
	isHeader := func(word string) bool {
		return strings.EqualFold(word, "behaviour") || strings.EqualFold(word, "behavior")
	}
	language := token{text: "lotos"}
	if p.At("lotos", "elotos", "ccs", "csp", "mcrl") && isHeader(p.PeekSecond()) {
		language = p.advance()
	}
	if !isHeader(p.PeekWord()) || p.PeekSecond() == "." {
		return
	}
	p.advance()
	switch strings.ToLower(language.text) {
	case "lotos":
		p.lotos = true
	case "elotos":
	default:
		p.fail(language.place, "the language %s is not supported: only lotos and elotos are", language)
	}
}

// handle counts the laws that an operator passes over, and reports whether to go on.
func (p *parser) handle(at place, laws int) bool {
	p.handled += laws
	if p.handled > maxHandled {
		p.fail(at, "the operators pass over more than %d laws in all; one par with many operands is cheaper than a row of operators", maxHandled)
	}
	return p.Err() == nil
}

// addParties counts the parties of new laws, and reports whether to go on.
func (p *parser) addParties(at place, parties int64) bool {
	p.parties += parties
	if p.parties > maxParties {
		p.fail(at, "the nested operators multiply out to laws with more than %d parties in all", maxParties)
	}
	return p.Err() == nil
}

// addText counts bytes that are read or made, and reports whether to go on.
func (p *parser) addText(at place, bytes int) bool {
	p.bytes += bytes
	if p.bytes > maxText {
		p.fail(at, "the network is larger than %d MB, with the files that it includes and the actions that it renames", maxText>>20)
	}
	return p.Err() == nil
}
