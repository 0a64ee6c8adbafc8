//! Conversions between `StructuralSchema` and `JsonSchema`, and the feature gate for upstream docs,
//! which come from `JsonSchema`.

/// Returns the JSON Schema of `T`, with `$ref` only for recursive types.
#[cfg(feature = "schemars")]
pub fn generate_json_schema<T: schemars::JsonSchema + ?Sized>() -> serde_json::Value {
    let settings = schemars::generate::SchemaSettings::draft2020_12()
        .with(|settings| settings.inline_subschemas = true);
    settings.into_generator().subschema_for::<T>().to_value()
}

/// Returns a unique schema id for `T`. The type name distinguishes modules and generic instances,
/// and `seed` distinguishes versions of one package.
#[cfg(feature = "schemars")]
pub fn format_schema_id<T: ?Sized>(seed: u64) -> String {
    format!("{}-{seed:x}", std::any::type_name::<T>())
}

#[cfg(feature = "schemars")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_schemars {
    ($key:literal, $($code:tt)*) => { $($code)* };
}

#[cfg(not(feature = "schemars"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_schemars {
    ($key:literal, $($code:tt)*) => {
        ::core::compile_error! {
            ::core::concat!("`", $key, "` needs the `schemars` feature of structural-schema. Run \
`cargo add structural-schema --features schemars`")
        }
    };
}

#[cfg(feature = "_any-k8s-docs")]
#[doc(hidden)]
#[macro_export]
macro_rules! __upstream_docs {
    () => {
        $crate::__private::Marker::UpstreamDocs
    };
}

#[cfg(not(feature = "_any-k8s-docs"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __upstream_docs {
    () => {
        ::core::compile_error!("`upstream_docs` needs the `k8s-docs` feature of structural-schema. \
             Run `cargo add structural-schema --features k8s-docs` (`k8s-docs-0_28` for kube 4, \
             `k8s-docs-0_27` for kube 3)")
    };
}
