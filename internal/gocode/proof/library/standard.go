package library

var (
	first = []int{0}

	printing   = []string{"String", "Error", "Format", "GoString"}
	encoding   = []string{"MarshalJSON", "MarshalText", "IsZero"}
	decoding   = []string{"UnmarshalJSON", "UnmarshalText", "Scan"}
	logging    = []string{"String", "Error", "Format", "GoString", "MarshalJSON", "MarshalText", "LogValue"}
	generating = []string{"Uint64", "Int63", "Seed"}

	unknown = Effect{}
	pure    = Effect{Kind: Pure, Safe: true}
	partial = Effect{Kind: Pure}
	part    = Effect{Kind: Pure, Safe: true, Result: Part}
	update  = Effect{Kind: Pure, Safe: true, Changes: first}
	appends = Effect{Kind: Pure, Result: Grown}
	output  = Effect{Kind: Output, Safe: true}
	prints  = Effect{Kind: Output, Safe: true, Methods: logging}
	exits   = Effect{Kind: Exit}
)

func input(source string) Effect { return Effect{Kind: Input, Safe: true, Source: source} }

// draw is an input that may panic on its arguments.
func draw(source string) Effect { return Effect{Kind: Input, Source: source} }

// outlet is output that has to do with one, and logs is such output that prints its arguments.
func outlet(o Outlet) Effect { return Effect{Kind: Output, Safe: true, Outlet: o} }
func logs(o Outlet) Effect   { return Effect{Kind: Output, Safe: true, Outlet: o, Methods: logging} }

func uncopied(e Effect) Effect {
	e.Uncopied = true
	return e
}

func model(name string) Effect { return Effect{Model: name} }

// rules lists the standard library's functions, and a few that tests use. The first
// rule that matches a function counts. A * matches no dot, so "*" leaves out methods.
var rules = []rule{
	{"builtin", "error.Error", pure},
	{ModelsPath, "sprintf sprint", Printing},
	{ModelsPath, "mix cut .Unwrap .Is .As", pure},
	{ModelsPath, "remembered", Effect{Kind: Pure, Safe: true, Remembers: true}},
	{ModelsPath, "permute", Effect{Kind: Pure, Result: Prefix, Changes: first, Shallow: true}},
	{ModelsPath, "Writer.Write", outlet(Writes)},
	{ModelsPath, "assign", Effect{Kind: Pure, Changes: first}},
	{bpmc, "Shown", Effect{Kind: Pure, Safe: true, Shown: true}},

	{"errors", "New", model("NewError")},
	{"errors", "Is", model("Is")},
	{"errors", "As", model("As")},
	{"errors", "AsType", Effect{Kind: Pure, Safe: true, Result: Part, Methods: []string{"Unwrap", "As"}}},
	{"errors", "Unwrap", model("Unwrap")},
	{"errors", "Join", model("Join")},
	{"fmt", "Errorf", model("Errorf")},
	{"fmt", "Fprintf", model("Fprintf")},
	{"fmt", "Fprint Fprintln", model("Fprint")},
	{"fmt", "Sprint*", Printing},
	{"fmt", "Append*", Effect{Kind: Pure, Safe: true, Result: Grown, Formats: true, Methods: printing}},
	{"fmt", "Sscan", Effect{Kind: Pure, Changes: []int{1}, Fills: true, Methods: decoding}},
	{"fmt", "Sscanf", Effect{Kind: Pure, Changes: []int{2}, Fills: true, Methods: decoding}},
	{"fmt", "Print*", prints},
	{"fmt", "Stringer.String", pure},
	{"fmt", "State.Write", outlet(Writes)},
	{"fmt", "State.* FormatString", pure},
	{"io", "WriteString", model("WriteString")},
	{"io", "Writer.Write StringWriter.WriteString", outlet(Writes)},
	{"io", "discard.*", output},
	{"io", "MultiWriter", outlet(Wraps)},
	{"bufio", "NewWriter*", outlet(Wraps)},
	{"bufio text/tabwriter", "Writer.Write* Writer.Flush", outlet(Writes)},
	{"text/tabwriter", "NewWriter", Effect{Kind: Output, Outlet: Wraps}},
	{"bufio", "NewScanner Scanner.Text Scanner.Err", Effect{Kind: Pure, OnText: true}},
	{"bufio", "Scanner.Scan Scanner.Split", Effect{Kind: Pure, OnText: true, Changes: first}},
	{"bufio", "ScanLines ScanWords ScanRunes ScanBytes", part},
	{"strings", "NewReader Reader.Len", Effect{Kind: Pure, OnText: true}},
	{"strings", "Reader.ReadByte Reader.ReadRune Reader.Unread*", Effect{Kind: Pure, OnText: true, Changes: first}},
	{"hash/fnv", "New*", model("NewHash")},
	{"crypto/sha256", "New", model("NewSHA256")},

	{"slices maps", "Clone", Effect{Kind: Pure, Safe: true, Result: Copy, Shallow: true}},
	{"bytes", "Clone", Effect{Kind: Pure, Safe: true, Result: Copy, Shallow: true}},
	{"slices", "Concat", Effect{Kind: Pure, Safe: true, Spreads: true}},
	{"slices", "Repeat", Effect{Kind: Pure, Shallow: true, Spreads: true}},
	{"slices", "Delete", Effect{Kind: Pure, Result: Prefix, Changes: first, Shallow: true}},
	{"slices", "Compact", Effect{Kind: Pure, Result: Prefix, Changes: first, Shallow: true, Compares: true}},
	{"slices", "DeleteFunc CompactFunc", Effect{Kind: Pure, Safe: true, Result: Prefix, Changes: first, Shallow: true}},
	{"slices", "Insert Replace", Effect{Kind: Pure, Result: Grown, Changes: first, Shallow: true, Spreads: true}},
	{"slices", "Grow", Effect{Kind: Pure, Result: Grown, Shallow: true}},
	{"slices", "Sort SortFunc SortStableFunc", Effect{Kind: Pure, Safe: true, Changes: first, Shallow: true, Sorts: true}},
	{"slices", "Reverse", Effect{Kind: Pure, Safe: true, Changes: first, Shallow: true}},
	{"maps", "Equal", Effect{Kind: Pure, Shallow: true, Compares: true}},
	{"sort", "Ints Strings Float64s Slice SliceStable", Effect{Kind: Pure, Safe: true, Changes: first, Shallow: true, Sorts: true}},
	{"sort", "Sort Stable", Effect{Kind: Pure, Safe: true, Changes: first, Shallow: true, Methods: []string{"Len", "Less", "Swap"}}},
	{"sort", "Reverse", part},
	{"sort", "IsSorted", Effect{Kind: Pure, Safe: true, Methods: []string{"Len", "Less"}}},
	{"sort", "Search* Find *AreSorted SliceIsSorted *Slice.Len *Slice.Search", pure},
	{"sort", "*Slice.Less", partial},
	{"sort", "*Slice.Swap *Slice.Sort", Effect{Kind: Pure, Changes: first}},

	{"strings bytes", "Repeat", Effect{Kind: Pure, Repeats: true}},
	{"strings", "NewReplacer", partial},
	{"strings", "SplitSeq", model("SplitSeq")},
	{"strings", "SplitAfterSeq", model("SplitAfterSeq")},
	{"strings", "FieldsSeq", model("FieldsSeq")},
	{"strings", "Lines", model("Lines")},
	{"strings bytes", "*Seq Lines NewReader NewBuffer*", unknown},
	{"strings", "Join", Effect{Kind: Pure, Safe: true, Lists: true}},
	{"strings", "* Replacer.Replace Builder.String Builder.Len", pure},
	{"strings", "Builder.Reset", Effect{Kind: Pure, Safe: true, Changes: first, Clears: true}},
	{"strings", "Builder.Write*", uncopied(update)},
	{"strings", "Builder.Grow", uncopied(Effect{Kind: Pure, Changes: first})},
	{"bytes", "Trim* Cut* Split* Fields*", part},
	{"bytes", "Buffer.String", uncopied(Effect{Kind: Pure, Safe: true, TakesNil: true})},
	{"bytes", "Buffer.Bytes", uncopied(Effect{Kind: Pure, Safe: true, Lends: true})},
	{"bytes", "* Buffer.Len", pure},
	{"bytes", "Buffer.Write Buffer.WriteString Buffer.WriteByte Buffer.WriteRune Buffer.Reset Buffer.ReadByte Buffer.ReadRune Buffer.ReadString", uncopied(update)},
	{"bytes", "Buffer.Truncate Buffer.Grow", Effect{Kind: Pure, Changes: first}},
	{"strconv unicode/utf8 unicode/utf16 encoding/hex", "Append*", appends},
	{"strconv", "FormatInt FormatUint", Effect{Kind: Pure, SafeFor: []int64{2, 8, 10, 16, 32, 36}}},
	{"strconv", "FormatFloat", Effect{Kind: Pure, SafeFor: []int64{32, 64}}},
	{"strconv", "FormatComplex", partial},
	{"unicode/utf8 encoding/hex", "EncodeRune Encode Decode", Effect{Kind: Pure, Changes: first}},
	{"encoding/hex", "*String *Len Dump", pure},
	{"math/bits", "Div* Rem*", partial},
	{"unicode", "In IsOneOf", partial},
	{"strconv unicode unicode/utf8 unicode/utf16 math math/bits math/cmplx path html", "* NumError.Error NumError.Unwrap", pure},
	{"path/filepath", "Base Clean Dir Ext Join Split IsAbs Match ToSlash FromSlash", pure},
	{"net/url", "*Escape *Unescape Parse ParseQuery URL.String URL.Query URL.Hostname URL.Port URL.IsAbs Values.Encode Values.Get Values.Has", pure},
	{"net/netip", "Parse* MustParse* Addr.String Addr.Compare Addr.Less Addr.Next Addr.Prev Addr.Is* Addr.As* Prefix.Contains Prefix.String", partial},
	{"regexp", "MustCompile*", partial},
	{"regexp", "Compile* MatchString Match QuoteMeta Regexp.MatchString Regexp.Match Regexp.Find*String* Regexp.ReplaceAll*String* Regexp.Split Regexp.String Regexp.Sub* Regexp.Num*", pure},
	{"encoding/base64 encoding/base32", "Encoding.*String Encoding.*Len", pure},
	{"encoding/binary", "Uvarint Varint", partial},
	{"encoding/binary", "AppendUvarint AppendVarint", appends},
	{"encoding/binary", "Read* Write Size Encode Decode Append", unknown},
	{"encoding/json", "Marshal MarshalIndent Valid", Effect{Kind: Pure, Safe: true, Methods: encoding}},
	{"encoding/json", "NewEncoder", outlet(Wraps)},
	{"encoding/json", "Encoder.Encode", Effect{Kind: Output, Safe: true, Outlet: Writes, Methods: encoding}},
	{"encoding/json", "Encoder.Set*", output},
	{"encoding/json", "Unmarshal", Effect{Kind: Pure, Safe: true, Changes: []int{1}, Fills: true, Methods: decoding}},
	{"hash/crc32 hash/crc64", "Checksum Update", partial},
	{"crypto/sha256 crypto/sha512 crypto/sha1 crypto/md5 hash/crc32 hash/crc64 hash/adler32", "Sum* Checksum* MakeTable", pure},
	{"reflect", "DeepEqual TypeOf TypeFor Kind.String Type.String Type.Name Type.Kind Type.PkgPath Type.Comparable", pure},
	{"reflect", "Type.Implements Type.AssignableTo", partial},
	{"reflect", "Swapper", model("Swapper")},
	{"math/big", "NewInt NewRat", partial},
	{"math/big", "Int.Cmp* Int.Sign Int.String Int.Text Int.Int64 Int.Uint64 Int.Is* Int.Bit Int.BitLen Rat.Cmp Rat.Sign Rat.String Rat.Float*", uncopied(partial)},
	{
		"math/big", "Int.Add Int.Sub Int.Mul Int.Div Int.Mod Int.Quo Int.Rem Int.Neg Int.Abs Int.Exp Int.Lsh Int.Rsh Int.And* Int.Or Int.Xor " +
			"Int.Set Int.SetInt64 Int.SetUint64 Int.SetBit Int.SetString Rat.Add Rat.Sub Rat.Mul Rat.Quo Rat.Neg Rat.Set Rat.SetInt64 Rat.SetFrac64",
		uncopied(Effect{Kind: Pure, Result: Part, Changes: first}),
	},

	{"time", "Now Since Until After Tick NewTimer", input("the clock")},
	{"time", "NewTicker", draw("the clock")},
	{"time", "Ticker.Reset", Effect{Kind: Output}},
	{"time", "Sleep Timer.Stop Timer.Reset Ticker.Stop", output},
	{"time", "LoadLocation", input("I/O")},
	{"time", "AfterFunc Time.Unmarshal* Time.GobDecode Time.Append*", unknown},
	{"time", "Date Time.In ParseInLocation", partial},
	{"time", "Location.*", Effect{Kind: Pure, Safe: true, TakesNil: true}},
	{"time", "* Time.* Duration.* Month.* Weekday.*", pure},

	{"math/rand", "NewSource", Effect{Kind: Pure, Safe: true, Fills: true}},
	{"math/rand math/rand/v2", "New NewPCG NewChaCha8", pure},
	{"math/rand math/rand/v2", "Shuffle Read Rand.Read ChaCha8.Read *.*Binary NewZipf", unknown},
	{"math/rand math/rand/v2", "Rand.* PCG.* ChaCha8.*", Effect{Kind: Pure, Changes: first, Methods: generating}},
	{"math/rand math/rand/v2", "*", draw("a random number")},
	{"crypto/rand", "Int Text", draw("a random number")},
	{"hash/maphash", "MakeSeed String Bytes Comparable", draw("a random number")},

	{"sync", "Mutex.Lock RWMutex.Lock RWMutex.RLock", Effect{Kind: Lock, Safe: true}},
	{"sync", "Mutex.Unlock RWMutex.Unlock RWMutex.RUnlock", Effect{Kind: Unlock, Safe: true}},
	{"sync", "OnceValue OnceValues OnceFunc", Effect{Once: true}},
	{"sync", "*Mutex.Try*", input("a lock")},
	{"sync", "WaitGroup.Add WaitGroup.Done WaitGroup.Wait", Effect{Kind: Output, Counts: true}},
	{"sync", "Cond.Signal Cond.Broadcast", output},
	{"sync/atomic", "Load* *.Load", Effect{Kind: Pure, Safe: true, Result: Part, Shallow: true}},
	{"sync/atomic", "Value.*", Effect{Kind: Pure, Result: Part, Changes: first, Shallow: true}},
	{"sync/atomic", "* *.*", Effect{Kind: Pure, Safe: true, Result: Part, Changes: first, Shallow: true}},
	{"context", "Background TODO", pure},
	{"context", "Context.Err Context.Done Context.Deadline Cause", input("a context")},
	{"runtime", "LockOSThread", Effect{Kind: LockThread}},
	{"runtime", "UnlockOSThread", Effect{Kind: UnlockThread}},
	{"runtime", "Goexit", exits},
	{"runtime", "Gosched GC KeepAlive Caller NumGoroutine NumCPU GOMAXPROCS", output},
	{"runtime/debug", "Stack PrintStack", output},

	{"os", "Exit", exits},
	{"os", "File.Write*", Effect{Kind: Output, Safe: true, TakesNil: true, Outlet: Writes | ToFile}},
	{"os", "File.Sync File.Close WriteFile", Effect{Kind: Output, Safe: true, TakesNil: true}},
	{"os", "Pipe", outlet(Pipe)},
	{"os", "Getenv LookupEnv ReadFile Stat Open OpenFile Create Getpid Hostname Getwd", input("I/O")},
	{"log", "Fatal* Panic* Logger.Fatal* Logger.Panic*", exits},
	{"log", "Print* Output", logs(Writes | Usual)},
	{"log", "Logger.Print* Logger.Output", logs(Writes)},
	{"log", "SetFlags SetPrefix Logger.SetFlags Logger.SetPrefix", output},
	{"log log/slog", "Default", Effect{Kind: Pure, Safe: true, Outlet: Usual}},
	{"log log/slog", "New NewTextHandler NewJSONHandler NewMultiHandler NewLogLogger", outlet(Wraps)},
	{"log log/slog", "SetOutput SetDefault", outlet(Redirects | Usual)},
	{"log", "Logger.SetOutput", outlet(Redirects)},
	{"log", "Writer", outlet(Reveals | Usual)},
	{"log log/slog", "Logger.Writer Logger.Handler", outlet(Reveals)},
	{"log/slog", "With", logs(Wraps | Writes | Usual)},
	{"log/slog", "Logger.With* *Handler.With*", logs(Wraps | Writes)},
	{"log/slog", "Debug* Info* Warn* Error* Log*", logs(Writes | Usual)},
	{"log/slog", "Logger.Debug* Logger.Info* Logger.Warn* Logger.Error* Logger.Log* Logger.Enabled *Handler.Handle *Handler.Enabled", logs(Writes)},
	{"log/slog", "Level.Level Level.String Record.NumAttrs Record.Attrs Record.Clone Value.Kind Value.String Attr.String", pure},
	{"log/slog", "LevelVar.Level LevelVar.Set Record.Add*", output},
	{"log/slog", "Any Bool Duration Float64 Group Int Int64 String Time Uint64 *Value", Effect{Kind: Pure, Safe: true, Methods: logging}},
	{"expvar", "Int.Add Int.Set Float.Add Float.Set Map.Add String.Set", update},
	{"expvar", "New*", pure},
	{"testing", "*.Fatal* *.FailNow *.Skip *.Skipf *.SkipNow", exits},
	{"testing", "*.Log* *.Error* *.Fail *.Failed *.Helper Verbose Short", prints},
	{"testing", "*.Name", pure},
	{"testing", "*.Context", output},
	{"testing", "*.Output", outlet(Wraps)},
	{"github.com/stretchr/testify/assert", "*Equal* *Nil* *Error* *Len* *Contains* True* False* *Empty* *Zero* Less* Greater* Elements*", prints},
	{"github.com/stretchr/testify/require", "*Equal* *Nil* *Error* *Len* *Contains* True* False* *Empty* *Zero* Less* Greater* Elements*", Effect{Kind: Pure}},
}

// Printing is the effect of printing a value as package fmt does.
var Printing = Effect{Kind: Pure, Safe: true, Formats: true, Methods: printing}
