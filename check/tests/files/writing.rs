//! Tests `to_yaml`.

use crate::support::build_crd_with_spec;
use rand::prelude::*;
use serde_json::{Value, json};
use structural_schema_check::{from_yaml, to_yaml};

#[test]
fn to_yaml_writes_keys_in_fixed_order() {
    let mode = json!({
        "enum": ["On", "n", "010", "1_000", "fast"],
        "type": "string",
        "description": "One.\n\nTwo: more.",
    });
    let yaml = to_yaml(&build_crd_with_spec(
        json!({"properties": {"y": mode}, "required": ["y"], "type": "object"}),
    ))
    .unwrap();
    let expected = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.example.com
spec:
  group: example.com
  names:
    kind: Thing
    plural: things
  scope: Cluster
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required:
            - 'y'
            properties:
              'y':
                description: |-
                  One.

                  Two: more.
                type: string
                enum:
                - 'On'
                - 'n'
                - '010'
                - '1_000'
                - fast
";
    assert_eq!(yaml, expected);
}

#[test]
fn to_yaml_output_parses_back_unchanged() {
    let fragments: Vec<String> = serde_json::from_str(include_str!("fragments.json")).unwrap();
    let mut rng = StdRng::seed_from_u64(1);
    for _ in 0..3000 {
        let count = rng.random_range(0..5);
        let text: String =
            (0..count).map(|_| fragments.choose(&mut rng).unwrap().as_str()).collect();
        let object =
            json!({"spec": {&text: [&text, [&text], {"description": &text}]}, "zone": &text});
        let yaml = to_yaml(&object).unwrap();
        assert_eq!(from_yaml(&yaml).map(Value::from), Ok(json!([object])), "{yaml}");
    }
}

#[test]
fn to_yaml_writes_exponents_in_yaml_1_1_syntax() {
    let yaml = to_yaml(&json!({"a": 1e-6, "b": -2.5e-7, "c": 1e30, "d": 0.5})).unwrap();
    assert_eq!(yaml, "a: 1.0e-6\nb: -2.5e-7\nc: 1.0e+30\nd: 0.5\n");
}
