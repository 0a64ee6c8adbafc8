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
    minimum: 0
    maximum: 4294967295
    x-kubernetes-int-or-string: true
oneOf:
- properties:
    "on":
      enum:
      - Manual
  not:
    required:
    - with
- required:
  - with
  properties:
    "on":
      enum:
      - Cron
    with:
      not:
        minLength: 1
        maxLength: 0
- required:
  - with
  properties:
    "on":
      enum:
      - Every
    with:
      not:
        minimum: 1
        maximum: 0
