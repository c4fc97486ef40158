# A frozen sample of manifest format 2. Never edit it.
version: 2
name: acme-go-value
language: go
moves:
  - {from: "example.com/acme:Handler", call: "$f({context}.TODO(), $*)"}
  - {from: "example.com/acme:Options.Env", to: "example.com/acme:Options.Source", value: "{example.com/acme}.FromEnv($*)"}
