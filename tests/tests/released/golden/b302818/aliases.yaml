type: object
properties:
  bucket:
    type: string
    nullable: true
  bucketName:
    description: Another name for `bucket`.
    type: string
    nullable: true
  cron:
    description: Another name for `schedule`.
    type: string
  schedule:
    type: string
oneOf:
- required:
  - schedule
- required:
  - cron
not:
  required:
  - bucket
  - bucketName
