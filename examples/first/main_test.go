package main

func Example() {
	main()
	// Output:
	// Violated: deadlock after 4 events
	//   1  cold  by cold tap
	//   2  cold  by cold tap
	//   3  cold  by cold tap  cold tap: ended
	//   4  hot   by hot tap
	// hot tap (main.go:17) requests hot, blocked by cold after hot (main.go:24)
}
