package pairs

import "testing"

func count(done <-chan struct{}) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for n := range 4 {
			select {
			case out <- n:
			case <-done:
				return
			}
		}
	}()
	return out
}

func double(done <-chan struct{}, in <-chan int) <-chan int {
	out := make(chan int)
	go func() {
		defer close(out)
		for n := range in {
			select {
			case out <- 2 * n:
			case <-done:
				return
			}
		}
	}()
	return out
}

func takeTwo(t *testing.T, repaired bool) {
	done := make(chan struct{})
	defer close(done)
	var second chan struct{} // the second stage never hears of the shutdown
	if repaired {
		second = done
	}
	doubled := double(second, count(done))
	if a, b := <-doubled, <-doubled; a != 0 || b != 2 {
		t.Errorf("got %d and %d", a, b)
	}
}

// want: leak
func TestPipelineShutdownBuggy(t *testing.T) { takeTwo(t, false) }

// want: verified
func TestPipelineShutdownRepaired(t *testing.T) { takeTwo(t, true) }
