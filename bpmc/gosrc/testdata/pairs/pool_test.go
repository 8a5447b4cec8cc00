package pairs

import (
	"sync"
	"testing"
)

// sumSquares has a pool of workers do the squaring.
func sumSquares(numbers []int, workers int, repaired bool) (sum int) {
	jobs, results := make(chan int), make(chan int)
	var busy sync.WaitGroup
	for range workers {
		if repaired {
			busy.Add(1)
		}
		go func() {
			if !repaired {
				busy.Add(1) // Wait may have returned by now
			}
			defer busy.Done()
			for n := range jobs {
				results <- n * n
			}
		}()
	}
	go func() {
		for _, n := range numbers {
			jobs <- n
		}
		close(jobs)
	}()
	go func() {
		busy.Wait()
		close(results)
	}()
	for square := range results {
		sum += square
	}
	return sum
}

func pool(t *testing.T, repaired bool) {
	if sum := sumSquares([]int{1, 2, 3, 4}, 3, repaired); sum != 30 {
		t.Errorf("the sum is %d", sum)
	}
}

// want: failure
func TestWorkerPoolBuggy(t *testing.T) { pool(t, false) }

// want: verified
func TestWorkerPoolRepaired(t *testing.T) { pool(t, true) }
