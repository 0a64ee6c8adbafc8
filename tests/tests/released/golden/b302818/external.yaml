type: object
properties:
  Inline:
    description: Literal text.
    type: string
  Secret:
    type: object
    required:
    - name
    properties:
      name:
        type: string
oneOf:
- required:
  - Inline
- required:
  - Secret
