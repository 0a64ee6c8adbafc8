type: object
properties:
  namespace:
    type: string
    nullable: true
  secret-name:
    type: string
    nullable: true
    x-kubernetes-validations:
    - rule: self == oldSelf
      message: is immutable
  url:
    type: string
    nullable: true
x-kubernetes-validations:
- rule: "has(self.url) ? !(has(self.__namespace__) || has(self.secret__dash__name)) : has(self.__namespace__) ? !has(self.secret__dash__name) : has(self.secret__dash__name)"
  message: exactly one of url, namespace, secret-name must be set
- rule: "!has(oldSelf.secret__dash__name) || has(self.secret__dash__name)"
  message: is immutable, and cannot be removed once set
  reason: FieldValueForbidden
  fieldPath: .secret-name
