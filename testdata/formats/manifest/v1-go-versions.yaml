# A frozen sample of format version 1. Never edit it.
version: 1
name: acme-v3
language: go
packages:
  example.com/acme/go-store: store
  "example.com/acme/api/v1": v1
kept: ["example.com/acme/old/client"]
moves:
  - {from: "example.com/acme/old", to: "example.com/acme/go-store", go: 1.20}
  - {from: "example.com/acme/old:Wait", to: "example.com/ptr:To[time.Duration]", go: "1.18", needs: "example.com/ptr@v1.2.0"}
  - {from: "example.com/acme/old:List", to: "example.com/acme/go-store:List", manual: true, note: "returns an iterator"}
  - {from: "example.com/acme/old:Legacy", note: "use Open"}
