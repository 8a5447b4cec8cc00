// Package imports has every standard package that is interpreted or modelled.
package imports

import (
	_ "bufio"
	"bytes"
	_ "cmp"
	_ "container/heap"
	_ "container/list"
	_ "container/ring"
	_ "context"
	_ "encoding/base32"
	_ "encoding/base64"
	_ "encoding/binary"
	_ "encoding/csv"
	_ "encoding/hex"
	_ "hash/adler32"
	_ "hash/fnv"
	_ "io/fs"
	_ "log"
	_ "math/cmplx"
	_ "math/rand"
	_ "math/rand/v2"
	_ "os"
	_ "path"
	"regexp"
	_ "runtime/debug"
	_ "runtime/pprof"
	"testing"
	_ "text/tabwriter"
	_ "unicode/utf16"
)

// want: verified
func TestAllInitialise(t *testing.T) {
	if got := regexp.MustCompile(`(\pL+)=\d`).FindSubmatch(bytes.TrimSpace([]byte(" ключ=1"))); string(got[1]) != "ключ" {
		t.Errorf("got %q", got)
	}
}
