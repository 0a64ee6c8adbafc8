type: object
required:
- receiver
- routes
properties:
  receiver:
    type: string
  routes:
    type: array
    items:
      type: object
      required:
      - receiver
      - routes
      properties:
        receiver:
          type: string
        routes:
          type: array
          items:
            type: object
            x-kubernetes-preserve-unknown-fields: true
