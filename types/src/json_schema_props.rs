//! The conversion to k8s-openapi's schema type, for each release of that crate.

macro_rules! impl_from_schema {
    ($($feature:literal => $openapi:ident),+) => {$(
        #[cfg(feature = $feature)]
        impl From<crate::Schema>
            for $openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps
        {
            // Inlined so that it is compiled only if it is used. The linker cannot remove all the
            // code that it instantiates.
            #[inline]
            fn from(schema: crate::Schema) -> Self {
                serde_json::to_value(schema)
                    .and_then(serde_json::from_value)
                    .expect("`JSONSchemaProps` has every keyword of `Schema`")
            }
        }
    )+};
}

impl_from_schema!(
    "k8s-openapi" => k8s_openapi,
    "k8s-openapi-0_27" => k8s_openapi_0_27,
    "k8s-openapi-0_28" => k8s_openapi_0_28
);
