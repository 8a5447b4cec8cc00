package main

import "log"

func Example() {
	source, err := bath()
	if err == nil {
		err = runAndCheck(source)
	}
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// Events = [hot,cold,hot,cold,hot,cold|Later_6]
	// !Events=cold U Events=hot: holds, in 41 states
	// [](Events=hot -> <>Events=cold): holds, in 41 states
	// []<>Events=hot: violated, in 41 states
}
