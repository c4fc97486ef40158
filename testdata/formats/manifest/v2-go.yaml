# A frozen sample of manifest format 2. Never edit it.
version: 2
name: acme-go
language: go
moves:
  - {from: "example.com/acme:Client.Get", call: "$f({context}.TODO(), $*)"}
  - {from: "example.com/acme:Client.Shut", to: "example.com/acme:Client.Close"}
  - {from: "example.com/acme:Keys", to: "maps:Keys", go: "1.23", call: "{slices}.Collect($f($1))"}
  - {from: "example.com/acme:Options.Debug", note: "set a logger"}
