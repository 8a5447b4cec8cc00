package wrong

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"log"
	"strings"

	"github.com/plait-go/plait/bp"
)

func buffers(p *bp.Program) {
	p.Add("right: a builder that is reset in each round", func(t *bp.Thread) {
		var text strings.Builder
		for {
			t.Label()
			n := key(t)
			text.Reset()
			fmt.Fprint(&text, n)
			bad(t, text.String() == "9")
		}
	})
	p.Add("a builder that is reset in some rounds", func(t *bp.Thread) {
		var text strings.Builder
		for {
			t.Label()
			if key(t) == 0 {
				text.Reset()
			}
			text.WriteString("a")
			bad(t, text.String() == "aaa")
		}
	})
	p.Add("right: the bytes of a buffer are looked at", func(t *bp.Thread) {
		var line bytes.Buffer
		for {
			t.Label(&line)
			line.WriteByte("ab\n"[key(t)])
			if bytes.HasSuffix(line.Bytes(), []byte("\n")) {
				line.Reset()
			}
		}
	})
	p.Add("the bytes of a buffer are kept while it changes", func(t *bp.Thread) {
		var line bytes.Buffer
		line.WriteByte(0)
		kept := line.Bytes()
		line.Reset()
		line.WriteByte(byte(key(t)))
		t.Label()
		key(t)
		bad(t, kept[0] == 2)
	})
	p.Add("right: a counter is encoded for a log", func(t *bp.Thread) {
		for n := uint32(0); ; n++ {
			t.Label()
			key(t)
			var word [4]byte
			binary.BigEndian.PutUint32(word[:], n)
			log.Println(binary.LittleEndian.AppendUint16(word[:], uint16(n)))
		}
	})
	p.Add("a counter is encoded for an event", func(t *bp.Thread) {
		for n := uint16(0); ; n++ {
			t.Label()
			key(t)
			t.Sync(bp.Request(string(binary.BigEndian.AppendUint16(nil, n))))
		}
	})
	p.Add("right: the parts of a text are counted", func(t *bp.Thread) {
		i := 0
		for part := range strings.SplitSeq("a,a,b", ",") {
			t.Label(i)
			t.Sync(bp.Request(part))
			i++
		}
	})
	p.Add("the parts of a text are not counted", func(t *bp.Thread) {
		for part := range strings.SplitSeq("a,a,b", ",") {
			t.Label(part)
			t.Sync(bp.Request(part))
		}
	})
	p.Add("right: a digest of one event", func(t *bp.Thread) {
		for {
			t.Label()
			h := sha256.New()
			fmt.Fprint(h, key(t))
			t.Sync(bp.Request(string(h.Sum(nil))))
		}
	})
	p.Add("a digest of all events", func(t *bp.Thread) {
		h := sha256.New()
		for {
			t.Label()
			fmt.Fprint(h, key(t))
			bad(t, h.Sum(nil)[0] == 0)
		}
	})
}
