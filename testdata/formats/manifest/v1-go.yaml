# A frozen sample of format version 1. Never edit it.
version: 1
name: acme-v2
language: go
removal: 2027-03-01
moves:
  - {from: "io/ioutil:ReadAll", to: "io:ReadAll"}
  - {from: "example.com/acme/old", to: "example.com/acme/new"}
  - {from: "io/ioutil:ReadDir", to: "os:ReadDir", manual: true, note: "returns DirEntry, not FileInfo"}
  - {from: "example.com/acme:Legacy", note: "use Client"}
