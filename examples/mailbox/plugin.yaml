name: mailbox
version: 1.0.0
description: A messaging platform made of files, for trying the gateway
kind: platform
