type: object
required:
- name
properties:
  claim:
    description: Set exactly one of `claim` or `emptyDir`.
    type: string
  emptyDir:
    description: Set exactly one of `claim` or `emptyDir`.
    type: object
  name:
    type: string
oneOf:
- required:
  - claim
- required:
  - emptyDir
