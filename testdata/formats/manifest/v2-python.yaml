# A frozen sample of manifest format 2. Never edit it.
version: 2
name: acme
language: python
aliases:
  "acme:Adapter": "acme.base:Adapter"
moves:
  - {from: "acme.base:Adapter.close", to: "acme.base:Adapter.disconnect", evidence: "same body"}
  - {from: "acme.base:Adapter.connect", was: "async ()", params: "async (*, is_reconnect=False)", passes: ["await (is_reconnect=_)"]}
  - {from: "acme.base:Adapter.flush", note: "writes are not buffered"}
  - {from: "acme.base:Adapter.health", params: "()", abstract: true}
  - {from: "acme.base:Adapter.on_idle", passes: ["(_)"], removed: true}
  - {from: "acme.base:Adapter.send", was: "(chat, text)", params: "(chat_id, text)", keywords: {chat: chat_id}}
  - {from: "acme.base:Adapter.timeout", removed: false, manual: true, note: "now in seconds"}
  - {from: "acme.base:current", returns: "acme.base:Adapter"}
  - {from: "acme.util:order", to: "acme.lists:order", params: "(items, *, key)", call: "$f($2, key=$1)"}
  - {from: "acme.util:utc", to: "datetime:timezone.utc"}
