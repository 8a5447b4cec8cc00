package semantics

import (
	cryptorand "crypto/rand"
	"math/rand"
	randv2 "math/rand/v2"
	"strconv"
	"testing"
	"time"
)

// want: failure: chooses 6
func TestRandomNumberIsChoice(t *testing.T) {
	if rand.Intn(10) == 6 && randv2.Float64() < 0.5 {
		t.Error("unlucky")
	}
}

// want: failure: [2 0 1]
func TestEveryPermutation(t *testing.T) {
	if p := rand.New(rand.NewSource(time.Now().UnixNano())).Perm(3); p[0] == 2 && p[1] == 0 {
		t.Error(p)
	}
}

// want: verified
func TestJitter(t *testing.T) {
	time.Sleep(time.Duration(rand.Int63n(1e9)) + randv2.N(time.Second))
	if n := []int{1, 2, 3}[rand.Int()%3]; n == 0 {
		t.Error(n)
	}
}

// want: verified
func TestRandomNumberEqualsItself(t *testing.T) {
	c, n := make(chan int, 1), rand.Int()
	if c <- n; <-c != n {
		t.Error("changed")
	}
}

// want: verified
func TestSeededGeneratorsGiveGosNumbers(t *testing.T) {
	old := rand.New(rand.NewSource(1))
	pcg := randv2.New(randv2.NewPCG(1, 2))
	chacha := randv2.NewChaCha8([32]byte([]byte("ABCDEFGHIJKLMNOPQRSTUVWXYZ123456")))
	if old.Intn(100) != 81 || old.Intn(100) != 87 || pcg.Uint64() != 0xc4f5a58656eef510 || chacha.Uint64() != 0xb773b6063d4616a5 {
		t.Error("other numbers")
	}
}

// want: failure: unlucky
func TestSeedFromClockIsArbitrary(t *testing.T) {
	a := rand.New(rand.NewSource(time.Now().Unix()))
	b := randv2.New(randv2.NewPCG(uint64(time.Now().UnixNano()), 1))
	if a.Intn(1000000) == 4242 && b.IntN(1000000) == 777777 {
		t.Error("unlucky")
	}
}

// want: verified
func TestRandomNumbersKeepTheirBounds(t *testing.T) {
	n, f := rand.Intn(2000), randv2.Float64()
	jitter := time.Duration(float64(time.Second) * (0.5 + f))
	if n >= 2000 || n/100 > 19 || f >= 1 || jitter < time.Second/2 || rand.Int63()%5000 >= 5000 || rand.Uint32()&0xfff > 0xfff {
		t.Error("out of range")
	}
}

// want: verified
func TestAnswersAboutRandomNumberAgree(t *testing.T) {
	n := rand.Int()
	if n > 5000 && n < 100 || n%4 == 1 && n%2 == 0 || n == 7 && n+1 != 8 {
		t.Error("impossible")
	}
}

// want: failure: negative
func TestRandomNumberWrapsRound(t *testing.T) {
	if int16(rand.Intn(40000)) < 0 {
		t.Error("negative")
	}
}

// want: panic: index out of range [99]
func TestRandomIndex(*testing.T) { _ = make([]int, 99)[int(rand.Float64()*100)] }

// want: panic: divide by zero
func TestRandomDivisor(*testing.T) { _ = 1 / rand.Int63() }

// want: incomplete: only 3 values were tried
func TestWideRandomNumberAsText(t *testing.T) {
	if strconv.Itoa(rand.Intn(1<<20)^rand.Intn(1<<20)) == "" {
		t.Error("empty")
	}
}

// want: verified
func TestLoggingRandomNumberCostsNothing(t *testing.T) {
	t.Log(rand.Int63(), rand.Float64(), time.Now(), new(int))
}

// want: verified: crypto/rand gives one fixed sequence
func TestSecureTokensDiffer(t *testing.T) {
	if cryptorand.Text() == cryptorand.Text() {
		t.Error("the same")
	}
}

// want: failure
func TestDurationIsUsedAfterSleep(t *testing.T) {
	d := time.Duration(rand.Intn(1000))
	if time.Sleep(d); d == 501 {
		t.Error(d)
	}
}

// want: failure
func TestDurationInMiddleOfRange(t *testing.T) {
	start := time.Now()
	time.Sleep(randv2.N(time.Second))
	if time.Since(start).Round(time.Second/2) == time.Second/2 {
		t.Error("half a second")
	}
}

func mixedSeed() int64                { return time.Now().UnixNano() % 1_000_003 }
func generator(seed int64) *rand.Rand { return rand.New(rand.NewSource(31 * seed)) }

// want: failure
func TestSeedMadeOfClock(t *testing.T) {
	if generator(mixedSeed()).Intn(1000) == 7 {
		t.Error("seven")
	}
}

// want: incomplete: the same random seed
func TestOneRandomSeedTwice(t *testing.T) {
	seed := time.Now().UnixNano()
	if rand.New(rand.NewSource(seed)).Intn(2) != rand.New(rand.NewSource(seed)).Intn(2) {
		t.Error("they differ")
	}
}
