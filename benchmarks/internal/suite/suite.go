// Package suite runs those parts of a benchmark that its command line names.
package suite

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
)

// A Part is one measurement, which fills a table.
type Part struct {
	Name    string
	Measure func(*Table)
}

// A Table aligns its rows at their tabs.
type Table struct{ *tabwriter.Writer }

// Row adds a line.
func (t *Table) Row(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

// Run prints the table of each named part or, if there are no names, of all.
func Run(names []string, parts ...Part) error {
	var all []string
	for _, part := range parts {
		all = append(all, part.Name)
	}
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		i := slices.Index(all, name)
		if i < 0 {
			last := len(all) - 1
			return fmt.Errorf("no part is called %q: there are %s and %s", name, strings.Join(all[:last], ", "), all[last])
		}
		t := &Table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
		parts[i].Measure(t)
		if err := t.Flush(); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}
