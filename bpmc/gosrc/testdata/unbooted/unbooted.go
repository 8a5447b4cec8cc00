// Unbooted panics before main begins.
package main

var table map[string]int

func init() { table["first"] = 1 }

func main() {}
