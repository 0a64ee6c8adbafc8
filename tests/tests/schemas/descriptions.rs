//! Tests the conversion of doc comments to `description` values.

use crate::derive_checked_schema;
use k8s_openapi::api::core::v1::{Container, PodTemplateSpec};
use structural_schema::{Schema, StructuralSchema};

fn get_description<'a>(schema: &'a Schema, name: &str) -> Option<&'a str> {
    schema.properties[name].description.as_deref()
}

/// The doc comment of `LogLevel`.
#[derive(StructuralSchema)]
enum LogLevel {
    /// Logs only errors, as in [`LogLevel`].
    ///
    /// Second paragraph.
    Error,
    #[structural(description = "Everything.")]
    Debug,
}

#[derive(StructuralSchema)]
struct Spec {
    inherited: LogLevel,
    /// The doc comment of the field.
    /// ---
    /// Text after `---` is omitted from the description.
    overridden: LogLevel,
    /// The `description` marker overrides this doc comment.
    #[structural(description = "[Kept] as it is.")]
    explicit: u8,
    /**
     * In a block.
     */
    block: u8,
}

#[test]
fn schema_for_replaces_type_doc_with_field_doc_but_not_variant_docs() {
    let schema = derive_checked_schema::<Spec>();
    let variants = "- `Error`: Logs only errors, as in `LogLevel`.\n\n  Second paragraph.\n- \
         `Debug`: Everything.";
    assert_eq!(
        get_description(&schema, "inherited").unwrap(),
        format!("The doc comment of `LogLevel`.\n\n{variants}")
    );
    assert_eq!(
        get_description(&schema, "overridden").unwrap(),
        format!("The doc comment of the field.\n\n{variants}")
    );
    assert_eq!(get_description(&schema, "explicit"), Some("[Kept] as it is."));
    assert_eq!(get_description(&schema, "block"), Some("In a block."));
}

#[test]
fn max_description_truncates_descriptions_in_subtree() {
    #[derive(StructuralSchema)]
    struct ParentSpec {
        /// `max_description = 0` removes this doc comment too.
        #[structural(max_description = 0)]
        bare: Vec<Spec>,
        #[structural(max_description = 9)]
        short: Spec,
        /// Ääääääää
        #[structural(max_description = 3)]
        word: u8,
    }
    let schema = derive_checked_schema::<ParentSpec>();
    assert!(!serde_json::to_string(&schema.properties["bare"]).unwrap().contains("description"));
    assert_eq!(get_description(&schema.properties["short"], "explicit"), Some("[Kept] as"));
    assert_eq!(get_description(&schema, "word"), Some("Äää"));
}

#[test]
fn schema_for_omits_upstream_docs_without_marker() {
    #[derive(StructuralSchema)]
    struct ParentSpec {
        template: PodTemplateSpec,
        /// The doc comment of `sidecar`.
        #[structural(upstream_docs)]
        sidecar: Container,
    }
    let schema = derive_checked_schema::<ParentSpec>();
    let template = serde_json::to_string(&schema.properties["template"]).unwrap();
    // Client-side `kubectl apply` is limited to 256 KiB, and a CRD may have several pod templates.
    assert!(template.len() < 80_000 && !template.contains("\"description\""), "{}", template.len());
    let sidecar = &schema.properties["sidecar"];
    assert_eq!(sidecar.description.as_deref(), Some("The doc comment of `sidecar`."));
    assert!(get_description(sidecar, "image").unwrap().contains("image name"));
    assert!(
        get_description(sidecar.properties["ports"].items.as_ref().unwrap(), "hostPort")
            .unwrap()
            .contains("host")
    );
}

#[test]
fn schema_for_describes_variants_and_deprecation_of_field() {
    #[derive(StructuralSchema)]
    struct Spec {
        #[serde(flatten)]
        store: StorageBackend,
        #[serde(flatten)]
        #[deprecated = "Use a schedule."]
        timer: TimerInterval,
    }
    #[derive(StructuralSchema)]
    #[serde(tag = "type")]
    enum StorageBackend {
        S3 {
            bucket: String,
            #[deprecated]
            region: Option<String>,
        },
        Gcs {
            bucket: Option<String>,
            region: Option<String>,
        },
        Disk,
    }
    #[derive(StructuralSchema)]
    enum TimerInterval {
        Hours(u8),
        Days(u8),
    }
    let schema = derive_checked_schema::<Spec>();
    let texts = ["bucket", "region", "Hours"].map(|name| get_description(&schema, name).unwrap());
    assert_eq!(texts[0], "Only used when `type` is `S3` or `Gcs`, and required for `S3`.");
    assert_eq!(texts[1], "Only used when `type` is `S3` or `Gcs`.\n\nDeprecated for `S3`.");
    assert_eq!(texts[2], "Set exactly one of `Hours` or `Days`.\n\nDeprecated: Use a schedule.");
}

#[test]
fn schema_for_preserves_special_characters_in_doc_comments() {
    #[derive(StructuralSchema)]
    struct Spec {
        /// It's "quoted", as in C:\new\0 or \".
        ///
        /// Größe\
        #[doc = r#" A raw "string"."#]
        #[doc = " An \x41\0 and a\ttab."]
        #[doc(alias = "other")]
        #[doc = concat!(" Com", "puted.")]
        /// The end: 0
        escaped: u8,
        /// The doc comment of `next`.
        next: u8,
    }
    let schema = derive_checked_schema::<Spec>();
    let lines = [
        r#"It's "quoted", as in C:\new\0 or \"."#,
        "",
        r"Größe\",
        r#"A raw "string"."#,
        "An A and a\ttab.",
        "Computed.",
        "The end: 0",
    ];
    assert_eq!(get_description(&schema, "escaped").unwrap(), lines.join("\n"));
    assert_eq!(get_description(&schema, "next"), Some("The doc comment of `next`."));
}
