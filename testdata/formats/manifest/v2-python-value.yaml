# A frozen sample of manifest format 2. Never edit it.
version: 2
name: acme-python-value
language: python
moves:
  - {from: "acme:LOWEST", value: "-inf", both: true}
  - {from: "acme:NaN", to: "acme:nan", both: true}
  - {from: "acme:evaluate", to: "ast:literal_eval", positional: [source]}
