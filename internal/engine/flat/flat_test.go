package flat

import (
	"bytes"
	"encoding/binary"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/internal/testkit/seeded"
)

func TestSqueezeCanBeUndone(t *testing.T) {
	seeded.Check(t, 2000, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 0, 1, 0x80, 0xff}), 0, 40).Draw(t, "data")
		squeezed := Squeeze([]byte{7}, data)
		if want := 2 + (len(data)+7)/8 + len(data) - bytes.Count(data, []byte{0}); len(squeezed) != want {
			t.Fatalf("%v takes %d bytes, not %d", data, len(squeezed), want)
		}
		fast, portable := make([]byte, 45), make([]byte, 45)
		if !bytes.Equal(fast[:squeezeWords(fast, data)], portable[:squeezePortably(portable, data)]) {
			t.Fatalf("%v becomes %v, and portably %v", data, fast, portable)
		}
		if again := Unsqueeze([]byte{9}, squeezed[1:]); !bytes.Equal(again[1:], data) {
			t.Fatalf("%v comes back as %v", data, again[1:])
		}
	})
}

func TestAPoolIsAMap(t *testing.T) {
	for _, mapped := range []bool{false, true} {
		arena := &Arena{Mapped: mapped}
		pool := NewPool[int32](arena)
		want := map[string]int32{}
		for i := range 40_000 {
			key := binary.AppendUvarint(make([]byte, i%7), uint64(i*i%30_011))
			switch i % 20_000 {
			case 0:
				key = nil
			case 1:
				key = make([]byte, 3<<20) // more than a block
			}
			at := pool.Intern(key)
			if got := *pool.Record(at); got != want[string(key)] || !bytes.Equal(pool.Key(at), key) {
				t.Fatalf("key %d has %d, not %d", i, got, want[string(key)])
			}
			*pool.Record(at) = int32(i + 1)
			want[string(key)] = int32(i + 1)
		}
		pool.Free()
		arena.Free()
	}
}
