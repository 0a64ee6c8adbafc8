//! Implements `JsonSchema` for the root that kube generates, which its `crd()` requires.
//!
//! These are macros so that they resolve kube and schemars through the user's paths, in any
//! version.

#[cfg(feature = "kube")]
#[doc(hidden)]
#[macro_export]
macro_rules! __kube_root {
    ($root:ident, $kube_core:path, $schemars:path) => {
        const _: () = {
            use $crate::__private as __s;
            use $kube_core as __kube_core;
            use $schemars as __schemars;

            impl __schemars::JsonSchema for $root {
                fn schema_name() -> __s::Cow<'static, str> {
                    ::core::stringify!($root).into()
                }

                fn schema_id() -> __s::Cow<'static, str> {
                    ::core::any::type_name::<Self>().into()
                }

                fn json_schema(generator: &mut __schemars::SchemaGenerator) -> __schemars::Schema {
                    use __kube_core::schema::StructuralSchemaRewriter as Rewriter;

                    let mut is_nested = false;
                    if generator.transforms_mut().any(|transform| transform.is::<Rewriter>()) {
                        let reference = generator.subschema_for::<Self>();
                        let reference = reference.get("$ref").and_then(|value| value.as_str());
                        // The reference is `#` only at the schema's root. A type that contains or
                        // flattens this root still needs the rewriter.
                        is_nested = reference != __s::Some("#");
                        if !is_nested {
                            // Removes the rewriter, which is slow and panics on the generated
                            // branches.
                            let mut settings = __schemars::generate::SchemaSettings::draft2020_12();
                            settings.meta_schema = generator.settings().meta_schema.clone();
                            *generator = settings.into_generator();
                        } else if let __s::Some((_, name)) =
                            reference.and_then(|path| path.rsplit_once('/'))
                        {
                            generator.definitions_mut().remove(name);
                        }
                    }
                    if is_nested {
                        __s::generate_nested_json::<Self>().into()
                    } else {
                        __s::generate_root_json::<Self>().into()
                    }
                }
            }
        };
    };
}

#[cfg(not(feature = "kube"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __kube_root {
    ($($ignored:tt)*) => {
        ::core::compile_error!(
            "`#[kube(schema = \"manual\")]` needs the `kube` feature of structural-schema. Run \
             `cargo add structural-schema --features kube`"
        );
    };
}

/// Asserts that `$spec` implements `JsonSchema`, which kube requires without `schema = "manual"`.
/// rustc's default error would not name the missing attribute.
#[doc(hidden)]
#[macro_export]
macro_rules! __require_json_schema {
    ($spec:ty, $schemars:path) => {
        const _: () = {
            use $schemars as __schemars;

            #[diagnostic::on_unimplemented(
                message = "kube would build the CRD of `{Self}` with schemars, not from its \
                     `StructuralSchema`",
                label = "add `schema = \"manual\"` to the `#[kube(...)]` of this type"
            )]
            trait HasJsonSchema {}
            #[diagnostic::do_not_recommend]
            impl<T: __schemars::JsonSchema> HasJsonSchema for T {}
            const fn require_json_schema_impl<T: HasJsonSchema>() {}
            require_json_schema_impl::<$spec>();
        };
    };
}
