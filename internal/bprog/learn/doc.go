// Package learn turns b-threads into tables.
//
// A goroutine cannot be copied, so it cannot be backtracked. But a b-thread is a
// function of the events that woke it, so it can be learned as a table from local
// state and event to local state. Real code runs only for a pair that is asked for
// and not yet known, by replaying that one b-thread; every replay is compared with
// what is known already.
//
//   - A local state ([Local]) is where one b-thread stands, with all that it remembers.
//   - A form is a place in the code with what is stated there, and a shape is a form with
//     the events that it requests. Many local states share one.
//   - An entry is one way into a Loop, and a round is an entry with a value.
//   - A history is the events that woke one life of a b-thread.
//   - A route is the shortest known way to bring a new life to a local state.
//   - An actor is a real b-thread that is run to learn from.
//
// A b-thread may have millions of local states. So each is two words on Go's heap, and
// the rest of it, its label and its steps lie in a flat.Arena. A step of a Loop starts no
// coroutine: an actor pauses as it begins the next round, and is given the value of
// whichever round is asked about next. In a large table it does not even pause: a sweep
// learns all the steps from one local state without leaving the actor's coroutine.
//
// A search engine sees the tables through a [Reader]. An audit holds real b-threads
// against them with a [Follower], and a stored log hears each [Question].
//
// Tables are for one goroutine at a time, inside Host.Do. What has been learned
// never changes, and may be read concurrently while nothing more is learned.
package learn
