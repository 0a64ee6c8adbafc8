type: object
required:
- host
properties:
  cert:
    type: string
  host:
    type: string
  key:
    type: string
anyOf:
- required:
  - cert
  - key
- not:
    anyOf:
    - required:
      - cert
    - required:
      - key
