description: A database address.
type: object
required:
- host
- pages
- port
- zones
properties:
  database:
    type: string
    nullable: true
  host:
    description: Its DNS name.
    type: string
  pages:
    type: object
    additionalProperties:
      type: string
    x-kubernetes-validations:
    - rule: self.all(k, string(uint(k)) == k && uint(k) <= 65535u)
      message: every key must be an integer, >= 0, <= 65535
  port:
    type: integer
    format: int32
    minimum: 0
    maximum: 65535
  tls:
    type: boolean
    default: false
  zones:
    type: array
    items:
      type: string
