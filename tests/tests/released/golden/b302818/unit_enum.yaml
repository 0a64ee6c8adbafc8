type: object
required:
- level
properties:
  left_out:
    description: |-
      How much is logged.

      - `Error`: Failures only.
    type: string
    enum:
    - Error
    - Info
  level:
    description: |-
      Threshold for the log.

      - `Error`: Failures only.
    type: string
    enum:
    - Error
    - Info
  written_as_null:
    description: |-
      How much is logged.

      - `Error`: Failures only.

      Possible values: `Error`, `Info`.
    type: string
    nullable: true
    anyOf:
    - enum:
      - Error
      - Info
