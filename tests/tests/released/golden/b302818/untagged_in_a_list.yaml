type: array
items:
  description: "An item may not be null. The default is no valid item: it is only there to get a null refused."
  default: false
  properties:
    secret:
      description: Required in the variant `FromSecret`, and otherwise not used.
      type: string
  x-kubernetes-preserve-unknown-fields: true
allOf:
- items:
    anyOf:
    - not:
        minLength: 1
        maxLength: 0
    - required:
      - secret
      not:
        minProperties: 1
        maxProperties: 0
