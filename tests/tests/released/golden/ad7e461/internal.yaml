type: object
required:
- type
properties:
  audience:
    type: string
    nullable: true
  realm:
    type: string
  type:
    description: "- `Anonymous`: Anyone may call."
    type: string
    enum:
    - Anonymous
    - Basic
    - Token
  user:
    type: string
oneOf:
- properties:
    type:
      enum:
      - Anonymous
- required:
  - realm
  - user
  properties:
    type:
      enum:
      - Basic
- required:
  - realm
  properties:
    type:
      enum:
      - Token
