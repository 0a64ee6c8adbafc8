type: object
properties:
  password:
    description: Required in the variant `Basic`, and otherwise not used.
    type: string
  token:
    description: Required in the variant `Token`, and otherwise not used.
    type: string
  user:
    description: Required in the variant `Basic`, and otherwise not used.
    type: string
allOf:
- anyOf:
  - required:
    - password
    - user
  - not:
      anyOf:
      - required:
        - password
      - required:
        - user
oneOf:
- required:
  - token
- anyOf:
  - required:
    - password
  - required:
    - user
