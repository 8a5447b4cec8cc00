package exp

import (
	"path/filepath"
	"strconv"
	"strings"
)

// EXP.OPEN has no names for processes. Here one is called after its file, unless a
// comment such as (* name: "hot tap" *) follows, which other tools pass over.
const nameMark = "(* name: "

func stemOf(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// nameComment returns what must follow a process's file for it to keep its name.
func nameComment(name, file string) string {
	if name == "" || name == stemOf(file) {
		return ""
	}
	return " " + nameMark + strings.ReplaceAll(strconv.Quote(name), "*)", `\x2a)`) + " *)"
}

// commentedName returns the name in such a comment at the start of text, or "".
func commentedName(text string) string {
	rest, found := strings.CutPrefix(strings.TrimLeft(text, " \t"), nameMark)
	literal, err := strconv.QuotedPrefix(rest)
	if !found || err != nil {
		return ""
	}
	name, _ := strconv.Unquote(literal) // QuotedPrefix has checked it
	return name
}
