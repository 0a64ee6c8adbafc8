type: object
required:
- name
properties:
  claim:
    type: string
  emptyDir:
    type: object
  name:
    type: string
oneOf:
- required:
  - claim
- required:
  - emptyDir
