apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.backup.example.com
spec:
  group: backup.example.com
  names:
    kind: Backup
    plural: backups
    singular: backup
  scope: Namespaced
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        service:
          name: backup-operator
          namespace: backup-system
      conversionReviewVersions:
      - v1
  versions:
  - name: v2
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Last
      type: date
      jsonPath: .status.lastRun
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        title: Backup
        description: Backs up the selected volumes on a schedule.
        type: object
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
            properties:
              generateName:
                type: string
              name:
                type: string
                maxLength: 52
          spec:
            description: Backs up the selected volumes on a schedule.
            type: object
            required:
            - schedule
            - selector
            - storage
            properties:
              retention:
                description: |-
                  How long a backup is kept.

                  - `Forever`: Until it is deleted by hand.
                default: Forever
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  Days:
                    description: For this many days.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 65535
                oneOf:
                - enum:
                  - Forever
                - maxProperties: 1
                  required:
                  - Days
                  not:
                    minProperties: 1
                    maxProperties: 0
              schedule:
                description: When to run.
                type: object
                required:
                - cron
                properties:
                  cron:
                    description: The times, in cron's syntax.
                    type: string
                    minLength: 1
                    maxLength: 100
                  timeZone:
                    description: The name of an IANA time zone. The default is UTC.
                    type: string
                    nullable: true
                    minLength: 1
                    maxLength: 64
              selector:
                description: The claims to back up.
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchExpressions:
                    type: array
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required:
                      - key
                      - operator
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        values:
                          type: array
                          x-kubernetes-list-type: atomic
                          items:
                            type: string
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
              storage:
                description: Where the backups go.
                type: object
                required:
                - type
                properties:
                  bucket:
                    description: Required when `type` is `S3`, and otherwise not used.
                    type: string
                  region:
                    description: Only used when `type` is `S3`.
                    type: string
                    nullable: true
                  size:
                    description: Required when `type` is `Volume`, and otherwise not used.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                  type:
                    description: |-
                      - `S3`: Any S3-compatible store.
                      - `Volume`: A volume in this namespace.
                    type: string
                    enum:
                    - S3
                    - Volume
                allOf:
                - anyOf:
                  - required:
                    - bucket
                  - not:
                      required:
                      - type
                      properties:
                        type:
                          enum:
                          - S3
                - anyOf:
                  - required:
                    - size
                  - not:
                      required:
                      - type
                      properties:
                        type:
                          enum:
                          - Volume
          status:
            type: object
            nullable: true
            properties:
              conditions:
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
                items:
                  type: object
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  properties:
                    lastTransitionTime:
                      type: string
                      format: date-time
                      pattern: ^((\d*([1-8]|09|90)|0+-(.[^1]|1|..-(.[^1]|[^0]))|9+-(0|1[01]|..-([01]|2[0-8])))[\d-]*T.{8}(\.\d{1,9})?(Z|[+-]([01].|2[0-3]):[0-5].)|.{8}([0-2].T.{8}|30T([01].{7}|2[01].{6}|22:00:00))(\.\d{1,9})?Z)$
                      minItems: 1
                      maxItems: 0
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                      format: int64
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
              lastRun:
                type: string
                format: date-time
                nullable: true
                pattern: ^((\d*([1-8]|09|90)|0+-(.[^1]|1|..-(.[^1]|[^0]))|9+-(0|1[01]|..-([01]|2[0-8])))[\d-]*T.{8}(\.\d{1,9})?(Z|[+-]([01].|2[0-3]):[0-5].)|.{8}([0-2].T.{8}|30T([01].{7}|2[01].{6}|22:00:00))(\.\d{1,9})?Z)$
                minItems: 1
                maxItems: 0
  - name: v1
    served: true
    storage: false
    additionalPrinterColumns:
    - name: Last
      type: date
      jsonPath: .status.lastRun
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        title: Backup
        description: Backs up the selected volumes on a schedule.
        type: object
        required:
        - spec
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
            properties:
              generateName:
                type: string
              name:
                type: string
                maxLength: 52
          spec:
            description: Backs up the selected volumes on a schedule.
            type: object
            required:
            - schedule
            - selector
            - storage
            properties:
              keep:
                description: |-
                  How long a backup is kept.

                  - `Forever`: Until it is deleted by hand.
                default: Forever
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  Days:
                    description: For this many days.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 65535
                oneOf:
                - enum:
                  - Forever
                - maxProperties: 1
                  required:
                  - Days
                  not:
                    minProperties: 1
                    maxProperties: 0
              schedule:
                description: When to run, in cron's syntax.
                type: string
                minLength: 1
                maxLength: 100
              selector:
                description: The claims to back up.
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchExpressions:
                    type: array
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required:
                      - key
                      - operator
                      properties:
                        key:
                          type: string
                        operator:
                          type: string
                        values:
                          type: array
                          x-kubernetes-list-type: atomic
                          items:
                            type: string
                  matchLabels:
                    type: object
                    additionalProperties:
                      type: string
              storage:
                description: Where the backups go.
                type: object
                required:
                - type
                properties:
                  bucket:
                    description: Required when `type` is `S3`, and otherwise not used.
                    type: string
                  region:
                    description: Only used when `type` is `S3`.
                    type: string
                    nullable: true
                  size:
                    description: Required when `type` is `Volume`, and otherwise not used.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
                  type:
                    description: |-
                      - `S3`: Any S3-compatible store.
                      - `Volume`: A volume in this namespace.
                    type: string
                    enum:
                    - S3
                    - Volume
                allOf:
                - anyOf:
                  - required:
                    - bucket
                  - not:
                      required:
                      - type
                      properties:
                        type:
                          enum:
                          - S3
                - anyOf:
                  - required:
                    - size
                  - not:
                      required:
                      - type
                      properties:
                        type:
                          enum:
                          - Volume
          status:
            type: object
            nullable: true
            properties:
              conditions:
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
                items:
                  type: object
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  properties:
                    lastTransitionTime:
                      type: string
                      format: date-time
                      pattern: ^((\d*([1-8]|09|90)|0+-(.[^1]|1|..-(.[^1]|[^0]))|9+-(0|1[01]|..-([01]|2[0-8])))[\d-]*T.{8}(\.\d{1,9})?(Z|[+-]([01].|2[0-3]):[0-5].)|.{8}([0-2].T.{8}|30T([01].{7}|2[01].{6}|22:00:00))(\.\d{1,9})?Z)$
                      minItems: 1
                      maxItems: 0
                    message:
                      type: string
                    observedGeneration:
                      type: integer
                      format: int64
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
              lastRun:
                type: string
                format: date-time
                nullable: true
                pattern: ^((\d*([1-8]|09|90)|0+-(.[^1]|1|..-(.[^1]|[^0]))|9+-(0|1[01]|..-([01]|2[0-8])))[\d-]*T.{8}(\.\d{1,9})?(Z|[+-]([01].|2[0-3]):[0-5].)|.{8}([0-2].T.{8}|30T([01].{7}|2[01].{6}|22:00:00))(\.\d{1,9})?Z)$
                minItems: 1
                maxItems: 0
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: restores.backup.example.com
spec:
  group: backup.example.com
  names:
    kind: Restore
    plural: restores
    singular: restore
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        title: Restore
        description: Restores one backup.
        type: object
        required:
        - spec
        properties:
          spec:
            description: Restores one backup.
            type: object
            required:
            - backup
            properties:
              backup:
                description: The name of a `Backup` in this namespace.
                type: string
                x-kubernetes-validations:
                - rule: self == oldSelf
                  message: is immutable
              claim:
                description: |-
                  Overwrites the claim of this name.

                  Set exactly one of `claim` or `newClaim`.
                type: string
              hint:
                description: |-
                  Passed on to the restore plugin.

                  As a string, one of: `Something`.
                nullable: true
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  SomethingElse:
                    type: string
                oneOf:
                - enum:
                  - Something
                - maxProperties: 1
                  required:
                  - SomethingElse
                  not:
                    minProperties: 1
                    maxProperties: 0
              newClaim:
                description: |-
                  Creates a claim.

                  Set exactly one of `claim` or `newClaim`.
                type: object
                required:
                - name
                - size
                properties:
                  name:
                    type: string
                  size:
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?$
                    x-kubernetes-int-or-string: true
            oneOf:
            - required:
              - claim
            - required:
              - newClaim
