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
    type: string
    nullable: true
    allOf:
    - enum:
      - Error
      - Info
