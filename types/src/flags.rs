//! The flags in the shapes that the derive emits and the runtime reads.
#![allow(missing_docs, reason = "the module is hidden from the docs")]

/// The bits of a field's `flags`.
pub enum FieldFlags {}

impl FieldFlags {
    pub const FLATTEN: u16 = 1;
    /// The entry is an alias of the preceding field.
    pub const ALIAS: u16 = 1 << 1;
    /// The next entry is an alias of this field.
    pub const ALIASED: u16 = 1 << 2;
    /// serde applies a default if the field is missing.
    pub const DEFAULTED: u16 = 1 << 3;
    /// `Struct::defaults` returns the field's default.
    pub const DEFAULT_VALUE: u16 = 1 << 4;
    /// serde writes the field and does not read it.
    pub const SKIP_DESERIALIZING: u16 = 1 << 5;
    /// serde omits the field, conditionally or always.
    pub const MAY_SKIP_SERIALIZING: u16 = 1 << 6;
    /// `None` is never written.
    pub const SKIPS_NONE: u16 = 1 << 7;
    /// The field is called `metadata`, a key that the API server allows in no branch. A flag is
    /// quicker to test than a name.
    pub const METADATA: u16 = 1 << 8;
    /// The field has `#[serde(default = "function")]`, so its default is unlikely to be zero or
    /// `None`.
    pub const DEFAULT_FUNCTION: u16 = 1 << 9;
    /// The field's default comes from the struct's `#[serde(default = "function")]`.
    pub const CONTAINER_DEFAULT_FUNCTION: u16 = 1 << 10;
    /// serde omits a value that differs from the field's default, as with `skip_serializing`.
    pub const LOSSY_SKIP: u16 = 1 << 11;
    /// The field has a `skip_serializing_if` other than `Option::is_none`, and is not declared
    /// `lossless`.
    pub const CUSTOM_SKIP: u16 = 1 << 12;
    /// The field has `#[structural(default = ...)]`, so every stored object has its key.
    pub const SERVER_DEFAULT: u16 = 1 << 13;

    /// The flags that exclude a field from the fast paths.
    pub const UNUSUAL: u16 = FieldFlags::FLATTEN
        | FieldFlags::ALIAS
        | FieldFlags::ALIASED
        | FieldFlags::SKIP_DESERIALIZING
        | FieldFlags::METADATA;
    /// The flags for a default that may go into the schema.
    pub const STATED_DEFAULT: u16 = FieldFlags::DEFAULT_VALUE | FieldFlags::SERVER_DEFAULT;
    /// The flags that make a field optional.
    pub const OPTIONAL: u16 = FieldFlags::DEFAULTED | FieldFlags::SKIP_DESERIALIZING;
}

/// The bits of a struct's `flags`.
pub enum StructFlags {}

impl StructFlags {
    /// The struct has `#[serde(deny_unknown_fields)]`.
    pub const DENIES_UNKNOWN_FIELDS: u8 = 1;
    pub const FLATTENS: u8 = 1 << 1;
    /// A field does not round-trip or has `no_default`, so no schema default may contain this
    /// struct.
    pub const LOSSY: u8 = 1 << 2;
}

/// The bits of a variant's `flags`.
pub enum VariantFlags {}

impl VariantFlags {
    pub const UNTAGGED: u8 = 1;
    /// The entry is an alias of the preceding variant.
    pub const ALIAS: u8 = 1 << 1;
    /// The variant has `#[serde(other)]`.
    pub const OTHER: u8 = 1 << 2;
    /// `serde(other)` in an enum with `allow_unknown_variants`, so the schema accepts any name for
    /// this variant.
    pub const OPEN: u8 = 1 << 3;
}
