type: object
required:
- type
properties:
  audience:
    description: Only used when `type` is `Token`.
    type: string
    nullable: true
  realm:
    description: Required when `type` is `Basic` or `Token`, and otherwise not used.
    type: string
  type:
    description: "- `Anonymous`: Anyone may call."
    type: string
    enum:
    - Anonymous
    - Basic
    - Token
  user:
    description: Required when `type` is `Basic`, and otherwise not used.
    type: string
allOf:
- anyOf:
  - required:
    - realm
    - user
  - not:
      required:
      - type
      properties:
        type:
          enum:
          - Basic
- anyOf:
  - required:
    - realm
  - not:
      required:
      - type
      properties:
        type:
          enum:
          - Token
