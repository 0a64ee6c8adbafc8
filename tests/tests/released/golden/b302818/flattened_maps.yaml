type: object
required:
- typed
properties:
  typed:
    type: object
    required:
    - name
    additionalProperties:
      type: string
x-kubernetes-preserve-unknown-fields: true
