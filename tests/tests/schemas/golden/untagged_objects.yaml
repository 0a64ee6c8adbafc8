description: "- Read from a Secret."
type: object
properties:
  pem:
    description: Required in the variant `Inline`, and otherwise not used.
    type: string
  secret:
    description: Required in the variant `Secret`, and otherwise not used.
    type: string
oneOf:
- required:
  - secret
- required:
  - pem
