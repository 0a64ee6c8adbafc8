description: "As a string, one of: `Something`."
properties:
  SomethingElse:
    type: string
oneOf:
- enum:
  - Something
- maxProperties: 1
  required:
  - SomethingElse
  not:
    minProperties: 1
    maxProperties: 0
x-kubernetes-preserve-unknown-fields: true
