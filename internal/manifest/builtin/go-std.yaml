version: 1
name: "go-std"
language: go
description: "Go packages whose contents moved within or into the standard library: io/ioutil, golang.org/x/net/context, and slices, maps and slog of golang.org/x/exp."
credit: "Facts from the source of Go, golang.org/x/net and golang.org/x/exp (BSD licence, the Go Authors). Notes are model-labelled."
kept:
  - "golang.org/x/exp/slog/benchmarks"
  - "golang.org/x/exp/slog/internal"
  - "golang.org/x/net/context/ctxhttp"
moves:
  - {from: "golang.org/x/exp/maps", to: "maps", go: "1.21", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/maps:Clear", note: "the standard maps has no Clear: use the built-in clear(m), from Go 1.21", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/maps:Keys", to: "maps:Keys", go: "1.23", manual: true, note: "it returns an iterator, not a slice: write slices.Collect(maps.Keys(m)), which is nil for an empty map", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/maps:Values", to: "maps:Values", go: "1.23", manual: true, note: "it returns an iterator, not a slice: write slices.Collect(maps.Values(m)), which is nil for an empty map", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices", to: "slices", go: "1.21", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:Compact", to: "slices:Compact", go: "1.21", note: "from Go 1.22 it zeroes the elements beyond the new length, which old versions of x/exp did not: use only the slice that it returns", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:CompactFunc", to: "slices:CompactFunc", go: "1.21", note: "from Go 1.22 it zeroes the elements beyond the new length, which old versions of x/exp did not: use only the slice that it returns", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:Delete", to: "slices:Delete", go: "1.21", note: "from Go 1.22 it zeroes the elements beyond the new length, which old versions of x/exp did not: use only the slice that it returns", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:DeleteFunc", to: "slices:DeleteFunc", go: "1.21", note: "from Go 1.22 it zeroes the elements beyond the new length, which old versions of x/exp did not: use only the slice that it returns", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:IsSortedFunc", to: "slices:IsSortedFunc", go: "1.21", manual: true, note: "old versions of x/exp take a less function that returns bool: make it return an int as cmp.Compare does; if it does already, only the import changes", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:Replace", to: "slices:Replace", go: "1.21", note: "from Go 1.22 it zeroes the elements beyond the new length, which old versions of x/exp did not: use only the slice that it returns", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:SortFunc", to: "slices:SortFunc", go: "1.21", manual: true, note: "old versions of x/exp take a less function that returns bool: make it return an int as cmp.Compare does; if it does already, only the import changes", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slices:SortStableFunc", to: "slices:SortStableFunc", go: "1.21", manual: true, note: "old versions of x/exp take a less function that returns bool: make it return an int as cmp.Compare does; if it does already, only the import changes", evidence: "signatures compared at x/exp of 2022-07, 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slog", to: "log/slog", go: "1.21", note: "log/slog has its own types and default logger, so move the whole program, with any dependency that shares a logger or handler; methods such as Logger.InfoCtx are InfoContext there", evidence: "signatures compared at x/exp of 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slog:DebugCtx", to: "log/slog:DebugContext", go: "1.21", evidence: "signatures compared at x/exp of 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slog:ErrorCtx", to: "log/slog:ErrorContext", go: "1.21", evidence: "signatures compared at x/exp of 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slog:InfoCtx", to: "log/slog:InfoContext", go: "1.21", evidence: "signatures compared at x/exp of 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slog:WarnCtx", to: "log/slog:WarnContext", go: "1.21", evidence: "signatures compared at x/exp of 2023-05, 2023-09 and 2026-12"}
  - {from: "golang.org/x/exp/slog/slogtest", to: "testing/slogtest", go: "1.21", evidence: "signature compared at x/exp of 2026-12"}
  - {from: "golang.org/x/net/context", to: "context", go: "1.7", evidence: "signatures compared at x/net v0.4.0 and v0.65.0"}
  - {from: "io/ioutil:Discard", to: "io:Discard", go: "1.16", evidence: "the old variable is set to the new one"}
  - {from: "io/ioutil:NopCloser", to: "io:NopCloser", go: "1.16", evidence: "the old function only calls the new one"}
  - {from: "io/ioutil:ReadAll", to: "io:ReadAll", go: "1.16", evidence: "the old function only calls the new one"}
  - {from: "io/ioutil:ReadDir", to: "os:ReadDir", go: "1.16", manual: true, note: "os.ReadDir returns fs.DirEntry values, not fs.FileInfo: Name and IsDir work as before, and the rest needs a call of Info", evidence: "signatures compared"}
  - {from: "io/ioutil:ReadFile", to: "os:ReadFile", go: "1.16", evidence: "the old function only calls the new one"}
  - {from: "io/ioutil:TempDir", to: "os:MkdirTemp", go: "1.16", evidence: "the old function only calls the new one"}
  - {from: "io/ioutil:TempFile", to: "os:CreateTemp", go: "1.16", evidence: "the old function only calls the new one"}
  - {from: "io/ioutil:WriteFile", to: "os:WriteFile", go: "1.16", evidence: "the old function only calls the new one"}
