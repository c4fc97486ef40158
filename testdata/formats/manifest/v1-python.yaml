# A frozen sample of format version 1, with every key. Never edit it:
# manifests like this one are in users' repositories and must keep loading.
version: 1
name: acme-v2
language: python
removal: 2027-03-01
description: Acme split its store.
credit: The release notes of Acme 2.
roots: [acme, acme_cli]
supported:
  - {for: acme.store.registry, use: ctx.register}
kept:
  - acme.store:_lock
moves:
  - {from: "acme.store:open_db", to: "acme.db:connect", evidence: same body}
  - {from: "acme.old", to: "acme.new"}
  - from: acme.store:Row
    to: acme.db:Row
    manual: true
    note: its fields are read-only now
  - {from: "acme.store:legacy", note: "use acme.db.connect", corrects: acme.other}
  - {from: "acme.store:json", to: "json"}
  - {from: "acme.store:rich_box", to: "rich.box", module: true}
  - {from: "acme.store:urllib", to: "urllib", import: "urllib.parse"}
