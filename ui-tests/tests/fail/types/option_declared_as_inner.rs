use structural_schema::StructuralSchema;

fn write<S: serde::Serializer>(seconds: &Option<u64>, serializer: S) -> Result<S::Ok, S::Error> {
    serde::Serialize::serialize(&seconds.map(|seconds| format!("{seconds}s")), serializer)
}

fn read<'de, D: serde::Deserializer<'de>>(_: D) -> Result<Option<u64>, D::Error> {
    Ok(None)
}

#[derive(StructuralSchema, serde::Serialize)]
struct Spec {
    #[serde(serialize_with = "write", deserialize_with = "read")]
    #[structural(with = String)]
    timeout: Option<u64>,
}

fn main() {}
