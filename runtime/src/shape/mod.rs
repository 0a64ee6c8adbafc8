//! A shape is the constant description of how serde writes and reads a type. The derive emits
//! shapes, `verify` checks them, and `lower` turns them into schemas.

pub(crate) mod cost;
pub(crate) mod cursor;
pub(crate) mod identity;
pub(crate) mod map_keys;
mod marker;
pub(crate) mod queries;
mod reference;
pub(crate) mod short_summary;
pub(crate) mod simple_limits;
pub(crate) mod summary;

pub use marker::*;
pub use reference::Ref;
pub use structural_schema_types::JsonTypes;
pub(crate) use structural_schema_types::flags::{FieldFlags, StructFlags, VariantFlags};

use crate::const_str;
use serde_json::Value;
use summary::Summary;

pub enum Shape {
    /// Any JSON, null included.
    Any,
    /// Only null, as `()` is.
    Null,
    Boolean,
    Integer(&'static Integer),
    Float(&'static Float),
    String(&'static StringType),
    Option(Ref),
    /// The JSON of the inner shape, but serde requires the field even if the value is an `Option`.
    Required(Ref),
    List(Ref, Collection),
    Map {
        key: Ref,
        value: Ref,
    },
    Struct(Struct),
    Enum(Enum),
    Named(&'static NamedType),
    Marked(Ref, &'static [Marker]),
    /// A tuple's members, which must share one schema.
    TupleItems(&'static [Ref]),
    /// A type that deserializes as `read` and serializes as `written`. `read` must accept every
    /// value of `written`.
    Converted {
        read: Ref,
        written: Ref,
    },
    /// An edge that may close a cycle. All such edges of `owner` share one counter, so that
    /// variants with a common field are truncated at the same depth.
    Unrolled {
        inner: Ref,
        times: u32,
        /// The type that declares the edge. Only its identity hash is read.
        owner: &'static NamedType,
    },
    /// A JSON Schema that is only known at run time.
    FromJsonSchema(fn() -> Value),
}

/// The shape of a type whose derive failed. The checks report no error for a type that contains
/// this shape.
pub const STUB: Ref =
    Ref::new(&Shape::Named(&NamedType::without_schema("", NamedType::FROM_TABLE - 1)));

pub struct NamedType {
    pub name: &'static str,
    pub docs: &'static str,
    /// A hash of the type's source location. It orders types, and with `module` it replaces the
    /// type's address, which const code cannot compare.
    pub id: u64,
    /// The module path, which distinguishes types that one macro or included file declares in
    /// several modules.
    pub module: &'static str,
    pub instance: Instance,
    /// Returns an error message if the `Deserialize` impl of this type, or of a generic instance in
    /// its fields, contradicts that type's shape.
    pub verify_deserialize: fn() -> Result<(), String>,
    pub body: Shape,
}

impl NamedType {
    /// A bit that is set in the id of a Kubernetes type, above all hash bits. Such a type is never
    /// on a cycle with a user's type, and has no checks of its own.
    pub(crate) const FROM_TABLE: u64 = 1 << 62;

    /// Returns a type with no schema. `id` must exceed the ids of all derived types, so that they
    /// can read its summary.
    pub(crate) const fn without_schema(name: &'static str, id: u64) -> NamedType {
        let body = Shape::Struct(Struct { fields: &[], docs: "", defaults: None, flags: 0 });
        NamedType {
            name,
            docs: "",
            id,
            module: "",
            instance: Instance::Composite(&Summary::NO_SCHEMA),
            verify_deserialize: skip_verification,
            body,
        }
    }
}

/// Returns `Ok`. It is the [`NamedType::verify_deserialize`] of a type whose `Deserialize` impl is
/// not probed.
pub fn skip_verification() -> Result<(), String> {
    Ok(())
}

pub enum Instance {
    /// A struct or an enum without parameters. It is checked by its own derive, and its summary is
    /// computed once.
    Composite(&'static Summary),
    /// Any other type without parameters, such as a newtype. It is checked by its own derive too.
    Wrapper,
    /// A type without a static, with its type arguments: a generic type, or one whose field types
    /// are all named like scalars. The derive of each enclosing type checks it.
    Constant(&'static [Ref]),
}

impl Instance {
    /// An `Instance::Constant` without type arguments. This shared constant compiles faster than a
    /// `&[]` in each type.
    pub const WITHOUT_ARGUMENTS: Instance = Instance::Constant(&[]);
}

pub struct Integer {
    pub name: &'static str,
    pub min: i128,
    pub max: i128,
    pub nonzero: bool,
}

impl Integer {
    /// Whether this type has 128 bits, which serde cannot read from its buffer.
    pub(crate) const fn is_wide(&self) -> bool {
        self.max > u64::MAX as i128
    }
}

pub struct Float {
    pub name: &'static str,
    pub format: Option<&'static str>,
}

impl Float {
    pub(crate) const F32: Float = Float { name: "f32", format: Some("float") };

    /// Whether the Rust type is `f32`.
    pub(crate) const fn is_f32(&self) -> bool {
        matches!(self.name.as_bytes(), b"f32")
    }
}

/// A string type and its syntactic constraints.
pub struct StringType {
    pub name: &'static str,
    /// Every value has at least one of these formats.
    pub formats: &'static [&'static str],
    /// A regex that matches exactly the valid strings, for use without `formats`.
    pub pattern: Option<&'static str>,
    /// A shorter pattern that is only exact together with `formats`.
    pub pattern_with_format: Option<&'static str>,
    /// The length in characters of the longest string that the type serializes to, if it is known.
    pub max_length: Option<u16>,
    pub equivalence: StringEquivalence,
}

/// Which different strings deserialize to the same value. `immutable` must treat such strings as
/// equal.
#[derive(Clone, Copy, PartialEq)]
pub enum StringEquivalence {
    /// Each value has exactly one string representation.
    Single,
    /// CEL parses the string and compares it as a timestamp.
    Timestamp(Precision),
    /// Case-insensitive, with optional hyphens.
    Uuid,
    /// A value has several representations, and CEL cannot test them for equivalence.
    Several,
    /// A value has several representations, and only the type's parser can validate a string.
    Unchecked,
}

/// The smallest unit of a timestamp that serde writes.
#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    Second,
    Microsecond,
    Nanosecond,
}

impl StringEquivalence {
    /// The length in characters of `urn:uuid:` plus a hyphenated UUID. The API server estimates a
    /// rule's cost from the string's `maxLength`.
    pub(crate) const LONGEST_UUID: i64 = 45;
}

impl StringType {
    pub(crate) const fn unconstrained(name: &'static str) -> StringType {
        StringType {
            name,
            formats: &[],
            pattern: None,
            pattern_with_format: None,
            max_length: None,
            equivalence: StringEquivalence::Single,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Collection {
    Sequence,
    /// An array or a tuple, in which each index has a fixed meaning.
    Fixed,
    Set,
    /// A set that keeps the order of insertion.
    OrderedSet,
}

/// The default values of a struct's fields. `None` means that a value cannot be serialized.
pub type Defaults = Vec<Option<Value>>;

pub struct Struct {
    pub fields: &'static [Field],
    /// The NUL-terminated doc comment of each field except aliases. Then, for each field whose Rust
    /// name differs from its serialized name in more than case, both names, separated by U+0001.
    pub docs: &'static str,
    /// Appends the default value of each field that has [`FieldFlags::DEFAULT_VALUE`].
    pub defaults: Option<fn(Defaults) -> Defaults>,
    pub flags: u8,
}

impl Struct {
    /// Returns the serialized name of the field `rust_name`, from the rename entries in `docs`.
    pub(crate) const fn find_serialized_name(&self, rust_name: &str) -> Option<&'static str> {
        let mut rest = self.docs;
        loop {
            let (entry, tail) = const_str::split_at_delimiter(rest, b"\0");
            let (first, second) = const_str::split_at_delimiter(entry, b"\x01");
            if const_str::are_equal(first, rust_name) && !second.is_empty() {
                return Some(second.split_at(1).1);
            }
            let Some((_, tail)) = tail.split_at_checked(1) else { return None };
            rest = tail;
        }
    }
}

/// One entry for each serialized name or alias of a field.
pub struct Field {
    pub name: &'static str,
    pub shape: Ref,
    pub flags: u16,
}

pub struct Enum {
    pub variants: &'static [Variant],
    /// The NUL-terminated doc comment of each variant except aliases.
    pub docs: &'static str,
    pub tagging: &'static Tagging,
}

impl Enum {
    /// Whether any variant has one of `flags`.
    pub(crate) const fn has_variant_with(&self, flags: u8) -> bool {
        for_each!(for variant in self.variants {
            if variant.flags & flags != 0 {
                return true;
            }
        });
        false
    }

    /// Whether `key` is the name of the tag.
    pub(crate) const fn has_tag(&self, key: &str) -> bool {
        matches!(self.tagging, Tagging::Internal { tag } | Tagging::Adjacent { tag, .. }
            if const_str::are_equal(tag, key))
    }

    /// Whether any variant is untagged. serde requires untagged variants to be last.
    pub(crate) const fn has_untagged(&self) -> bool {
        matches!(self.variants, [.., Variant { flags, .. }] if *flags & VariantFlags::UNTAGGED != 0)
    }

    /// Whether every variant serializes as a string with its name.
    pub(crate) const fn has_only_names(&self) -> bool {
        for_each!(for variant in self.variants {
            if variant.content.is_some() {
                return false;
            }
        });
        matches!(self.tagging, Tagging::External)
            && !self.has_untagged()
            && !self.variants.is_empty()
    }

    /// Whether serde reads the variants' content from its buffer.
    pub(crate) const fn uses_buffer(&self) -> bool {
        self.has_untagged()
            || matches!(
                self.tagging,
                Tagging::Internal { .. } | Tagging::Adjacent { buffered: true, .. }
            )
    }
}

/// serde's enum representation. An untagged enum is `External` with [`VariantFlags::UNTAGGED`] on
/// every variant.
pub enum Tagging {
    External,
    Internal {
        tag: &'static str,
    },
    /// The variant name is under `tag`, and its data under `content`. `buffered` is true if
    /// `content` sorts before `tag`, so that the API server serializes the content first.
    Adjacent {
        tag: &'static str,
        content: &'static str,
        denies_unknown_fields: bool,
        buffered: bool,
    },
}

/// One entry for each serialized name or alias of a variant.
pub struct Variant {
    pub name: &'static str,
    /// The shape of the variant's data, or `None` for a unit variant.
    pub content: Option<Ref>,
    pub flags: u8,
}

/// How serde passes input to a type's `Deserialize` impl, which determines the object keys that the
/// impl receives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum DeserializeMode {
    /// The type deserializes a complete JSON value.
    Value,
    /// The type is flattened into a struct. Structs and most enums receive only their declared
    /// keys.
    Flatten,
    /// The type receives all unconsumed keys of an object: in an internally tagged variant, or in a
    /// flattened untagged enum.
    RemainingKeys,
}

impl DeserializeMode {
    /// Returns the mode for the content of an untagged variant.
    pub(crate) const fn to_buffered(self) -> DeserializeMode {
        match self {
            DeserializeMode::Value => DeserializeMode::Value,
            _ => DeserializeMode::RemainingKeys,
        }
    }
}
