minimum: 0
maximum: 65535
x-kubernetes-int-or-string: true
