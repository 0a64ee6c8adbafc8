type: object
required:
- type
properties:
  id:
    description: |-
      - `Vlan`: The 802.1Q tag.
      - `Vxlan`: The network identifier.

      Only used when `type` is `Vlan` or `Vxlan`, and required for `Vlan`.
    type: integer
    nullable: true
    minimum: 0
    maximum: 4294967295
  type:
    type: string
    enum:
    - Vlan
    - Vxlan
    - Unknown
allOf:
- anyOf:
  - required:
    - id
    properties:
      id:
        minimum: 1
        maximum: 4094
    not:
      required:
      - id
      properties:
        id:
          not: {}
  - not:
      required:
      - type
      properties:
        type:
          enum:
          - Vlan
