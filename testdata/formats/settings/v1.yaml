version: 1
manifests: [hermes, moves/ours.yaml]
host: none
exclude: [generated/, /docs/*.py]
strict: true
baseline: baseline.json
