package main

import (
	"context"
	"log"
)

func Example() {
	if err := run(context.Background(), ""); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 11 states, 22 transitions
	// deadlock in 4 products: milk and eco
	// deadlock in the product {eco, free, milk}
	//   customer: order
	//   brewer: brew
	//   saver: boiler off
	// AG [order] AF {serve} true: violated, true of 12 of 16 products
	//
	// with the milk steamed first:
	// 9 states, 19 transitions
	// deadlock in no product
	// AG [order] AF {serve} true: holds, true of 16 of 16 products
}
