use std::collections::BTreeMap;
use structural_schema::{MinimalObjectMeta, StructuralSchema};

#[derive(StructuralSchema)]
struct Body<M> {
    metadata: M,
}

#[derive(StructuralSchema)]
#[structural(resource())]
struct Nullable(Option<Body<MinimalObjectMeta>>);

#[derive(StructuralSchema)]
#[structural(resource(validation(rule = "true", field_path = ".metadata.labels")))]
struct Labelled(Body<MinimalObjectMeta>);

#[derive(StructuralSchema)]
#[structural(resource())]
struct WithMap(Body<BTreeMap<String, String>>);

#[derive(StructuralSchema)]
#[serde(deny_unknown_fields)]
struct Closed {
    name: String,
}

#[derive(StructuralSchema)]
#[structural(resource())]
struct WithClosed(Body<Closed>);

#[derive(StructuralSchema)]
struct Limited {
    #[structural(max_length = 5)]
    name: String,
}

#[derive(StructuralSchema)]
#[structural(resource())]
struct WithLimit(Body<Limited>);

#[derive(StructuralSchema)]
struct WithRequiredKey {
    name: String,
    namespace: String,
}

#[derive(StructuralSchema)]
#[structural(resource())]
struct WithNamespace(Body<WithRequiredKey>);

#[derive(StructuralSchema)]
struct Mistyped {
    labels: Option<BTreeMap<String, u8>>,
}

#[derive(StructuralSchema)]
struct Flattening {
    #[serde(flatten)]
    rest: Mistyped,
}

#[derive(StructuralSchema)]
#[structural(resource())]
struct WithNumbers(Body<Flattening>);

fn main() {}
