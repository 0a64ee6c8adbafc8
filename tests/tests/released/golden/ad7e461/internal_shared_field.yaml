type: object
required:
- type
properties:
  id:
    description: |-
      - `Vlan`: The 802.1Q tag.
      - `Vxlan`: The network identifier.
    type: integer
    nullable: true
    minimum: 0
    maximum: 4294967295
  type:
    type: string
oneOf:
- required:
  - id
  properties:
    id:
      minimum: 1
      maximum: 4094
    type:
      enum:
      - Vlan
  not:
    properties:
      id:
        not: {}
- properties:
    type:
      enum:
      - Vxlan
- properties:
    type:
      not:
        enum:
        - Vlan
        - Vxlan
