description: "- Read from a Secret."
type: object
properties:
  pem:
    type: string
  secret:
    type: string
anyOf:
- required:
  - secret
- required:
  - pem
