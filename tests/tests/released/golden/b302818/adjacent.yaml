type: object
required:
- "on"
properties:
  "on":
    type: string
    enum:
    - Manual
    - Cron
    - Every
  with:
    description: Required when `on` is `Cron` or `Every`, and otherwise not used.
    minimum: 0
    maximum: 4294967295
    x-kubernetes-int-or-string: true
allOf:
- anyOf:
  - not:
      required:
      - with
  - not:
      required:
      - "on"
      properties:
        "on":
          enum:
          - Manual
- anyOf:
  - required:
    - with
    properties:
      with:
        not:
          minLength: 1
          maxLength: 0
  - not:
      required:
      - "on"
      properties:
        "on":
          enum:
          - Cron
- anyOf:
  - required:
    - with
    properties:
      with:
        not:
          minimum: 1
          maximum: 0
  - not:
      required:
      - "on"
      properties:
        "on":
          enum:
          - Every
