version: 1
name: m
language: go
packages:
  "example.com/m/go-legacy": legacy
  "example.com/m/api/v2": client
moves:
  - {from: "example.com/m/old:Open", to: "example.com/m/store:Open"}
  - {from: "example.com/m/old:Gone", to: "example.com/m/store:Open"}
  - {from: "example.com/m/old:Conn", to: "example.com/m/store:Conn"}
  - {from: "example.com/m/old:Lock", to: "example.com/m/store:Mutex"}
  - {from: "example.com/m/old:Set", to: "example.com/m/store:Set"}
  - {from: "example.com/m/old:Int32", to: "example.com/m/store:To[int32]"}
  - {from: "example.com/m/old:List", to: "example.com/m/store:List", manual: true, note: "the order differs"}
  - {from: "example.com/m/old:Legacy", note: "use Conn"}
  - {from: "example.com/m/go-legacy:Dial", to: "example.com/m/api/v2:Dial"}
  - {from: "example.com/m/deleted", to: "example.com/m/store"}
