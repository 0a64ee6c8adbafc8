#![allow(dead_code, reason = "the types are only described")]

use super::fast_path::are_keys_conflict_free;
use crate::StructuralSchema;
use crate::analysis::traversal::summarize_type;
use crate::shape::*;
use crate::verify::check_type_and_instances;
use std::collections::{BTreeMap, BTreeSet};

#[derive(StructuralSchema)]
#[structural(crate = crate)]
struct Child {
    wide: u128,
    keys: BTreeSet<String>,
}

#[derive(StructuralSchema)]
#[structural(crate = crate)]
struct Empty {}

static TAGGINGS: [Tagging; 3] = [
    Tagging::External,
    Tagging::Internal { tag: "type" },
    Tagging::Adjacent { tag: "type", content: "key", denies_unknown_fields: false, buffered: true },
];

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn create_struct(fields: Vec<Field>, flags: u8) -> Shape {
    Shape::Struct(Struct { fields: fields.leak(), docs: "", defaults: None, flags })
}

/// Returns the shape that the derive emits for a non-generic type with the result of `create_body`.
fn create_type(create_body: impl Fn() -> Shape) -> Ref {
    let create_named = |instance| {
        let named =
            NamedType { instance, body: create_body(), ..NamedType::without_schema("T", 1) };
        Ref::from_static(leak(Shape::Named(leak(named))))
    };
    let summary = summarize_type(create_named(Instance::Wrapper));
    create_named(Instance::Composite(leak(summary)))
}

/// Asserts that the full check accepts `shape` if the fast path does. Returns whether the fast path
/// accepts `shape`, and whether the full check does.
fn assert_fast_path_is_sound(shape: Ref, label: &str) -> (bool, bool) {
    let Shape::Named(named @ NamedType { instance: Instance::Composite(summary), .. }) =
        shape.get()
    else {
        panic!("`shape` is not from `create_type`")
    };
    let passes_fast_path =
        summary.passed_fast_path() && are_keys_conflict_free(&named.body, summary);
    let result = check_type_and_instances(shape, named);
    if passes_fast_path && let Err(error) = result {
        panic!("{label}: {}", error.as_str());
    }
    (passes_fast_path, result.is_ok())
}

#[test]
fn are_keys_conflict_free_accepts_subset_of_full_check() {
    let shapes = [
        String::SHAPE,
        <Option<u8>>::SHAPE,
        Empty::SHAPE,
        <Vec<u8>>::SHAPE,
        <Vec<Option<u8>>>::SHAPE,
        <BTreeMap<String, u8>>::SHAPE,
        <BTreeMap<String, bool>>::SHAPE,
        Child::SHAPE,
    ];
    let keys = [
        ("key", 0),
        ("key", FieldFlags::SERVER_DEFAULT),
        ("First", 0),
        ("type", 0),
        ("metadata", FieldFlags::METADATA),
    ];
    let fields: Vec<_> = keys.iter().flat_map(|key| shapes.map(|shape| (*key, shape))).collect();
    let create_field = |index: usize| {
        let ((name, flags), shape) = fields[index];
        Field { name, shape, flags }
    };
    let mut results = Vec::new();
    for (first, second) in
        (0..fields.len()).flat_map(|first| (0..fields.len()).map(move |second| (first, second)))
    {
        let label = format!("fields {first} and {second}");
        let create_content = |index| create_type(|| create_struct(vec![create_field(index)], 0));
        let variants = [("First", first), ("Second", second)].map(|(name, index)| Variant {
            name,
            content: Some(create_content(index)),
            flags: 0,
        });
        let variants = leak(variants);
        let mut parts = vec![create_content(first)];
        for tagging in &TAGGINGS {
            let shape = create_type(|| Shape::Enum(Enum { variants, docs: "", tagging }));
            results.push(assert_fast_path_is_sound(shape, &label));
            parts.push(shape);
        }
        for (shape, flags) in parts
            .into_iter()
            .flat_map(|part| [(part, 0), (part, StructFlags::DENIES_UNKNOWN_FIELDS)])
        {
            let parent = create_type(|| {
                let flattened = Field { name: "part", shape, flags: FieldFlags::FLATTEN };
                let sibling = create_field((first + second) % fields.len());
                create_struct(vec![flattened, sibling], flags | StructFlags::FLATTENS)
            });
            results.push(assert_fast_path_is_sound(parent, &label));
        }
    }
    let accepted_count = results.iter().filter(|result| **result == (true, true)).count();
    let rejected_count = results.iter().filter(|result| **result == (false, false)).count();
    assert!(accepted_count > 1000 && rejected_count > 1000, "{accepted_count}, {rejected_count}");
}
