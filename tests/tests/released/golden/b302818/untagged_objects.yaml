description: "- Read from a Secret."
type: object
properties:
  pem:
    description: Required in the variant `Inline`, and otherwise not used.
    type: string
  secret:
    description: Required in the variant `Secret`, and otherwise not used.
    type: string
anyOf:
- required:
  - secret
- required:
  - pem
not:
  required:
  - pem
  - secret
