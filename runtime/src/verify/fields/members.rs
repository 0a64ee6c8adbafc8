//! Checks each field and variant of one type independently of the others.

use super::containers::{check_containers, report_container_error};
use super::cycle;
use super::instances::InstanceQueue;
use crate::analysis::field_summary::ContainerError;
use crate::analysis::immutable;
use crate::analysis::json_members::KeyDeclaration;
use crate::analysis::traversal::{CostMode, compute_summary, summarize_with_error};
use crate::cel;
use crate::shape::cursor::{ShapeCursor, strip_markers};
use crate::shape::summary::{Summary, node_flags, subtree_flags};
use crate::shape::*;
use crate::verify::error::cause::{
    CauseFilter, append_field_name, find_cause, narrow_site_to_field,
};
use crate::verify::error::message::{ALL_INDICES, CheckResult, CompileError, ErrorSite};
use crate::verify::error::message_fragments::{create_optional_keys_error, describe_rule_kind};
use crate::verify::variants::{flatten, key_uses};

/// The summary flags without which no field or variant of a type has an error of its own.
const MEMBERS_NEED_CHECK: u32 = node_flags::HAS_MEMBER_ERROR | subtree_flags::RULE;

pub(crate) const fn check_type(
    shape: Ref,
    named: &'static NamedType,
    instances: &mut InstanceQueue,
) -> CheckResult {
    let summary = match named.instance {
        Instance::Composite(summary) => *summary,
        _ => compute_summary(ShapeCursor::new(shape)),
    };
    if summary.has_flag(subtree_flags::NO_SCHEMA) {
        return cycle::report_missing_schema(shape);
    }
    match strip_markers(&named.body) {
        Shape::Struct(struct_shape) => {
            const_try!(check_fields(shape, struct_shape, ALL_INDICES, None, &summary, instances))
        }
        Shape::Enum(owner) => const_try!(check_variants(shape, owner, &summary, instances)),
        _ => return check_containers(Ref::from_static(&named.body), ErrorSite::TYPE, instances),
    }
    const_try!(check_containers(Ref::from_static(&named.body), ErrorSite::TYPE, instances));
    if summary.has_flag(node_flags::CANNOT_COUNT_KEYS) {
        return Err(create_optional_keys_error());
    }
    if summary.has_flag(subtree_flags::ANY_RULE)
        && summary.compute_total_cost().is_total_over_budget()
        && find_cause(shape, CauseFilter::TotalOverBudget).is_none()
    {
        bail!(
            "the CEL rules that are generated inside {here} (for map keys, `immutable`, \
             `exactly_one_of` and similar attributes) together cost more than the API server \
             allows for one CRD. Limit the maps with `#[structural(max_properties = N)]`, the \
             lists with `max_items`, and the immutable strings with `max_length`"
        );
    }
    Ok(())
}

const fn check_fields(
    shape: Ref,
    struct_shape: &Struct,
    variant: u16,
    tag: Option<&'static str>,
    owner_summary: &Summary,
    instances: &mut InstanceQueue,
) -> CheckResult {
    for_each!(for (index, field) in struct_shape.fields {
        let site = ErrorSite { variant, field: index as u16 };
        const_try!(check_containers(field.shape, site, instances), site);
        if owner_summary.has_flag(MEMBERS_NEED_CHECK) {
            const_try!(check_field(field, owner_summary), site);
        }
    });
    if struct_shape.flags & StructFlags::FLATTENS != 0 {
        const_try!(flatten::check_flattened_fields(struct_shape, variant));
        const_try!(key_uses::check_object(ShapeCursor::new(shape), tag, variant));
    }
    Ok(())
}

const fn check_field(field: &Field, owner_summary: &Summary) -> CheckResult {
    let (summary, container_error) = summarize_member(field.shape, owner_summary);
    if field.flags & FieldFlags::FLATTEN != 0 {
        const_try!(check_readable_from_buffer(field.shape, "the field is flattened"));
    } else if field.flags & FieldFlags::METADATA != 0
        && field.flags & FieldFlags::OPTIONAL == 0
        && summary.needs_null_test()
    {
        return Err(create_untyped_metadata_error());
    } else if summary.has_flag(node_flags::IMMUTABLE) {
        const_try!(check_immutable_field(field, &summary));
    } else if summary.has_flag(subtree_flags::IMMUTABLE)
        && field.flags & (FieldFlags::ALIASED | FieldFlags::ALIAS) == FieldFlags::ALIASED
    {
        return Err(create_alias_error(field.shape));
    }
    if summary.has_flag(subtree_flags::IMMUTABLE)
        && field.flags & FieldFlags::SKIP_DESERIALIZING != 0
    {
        bail!(
            "{here} is or contains an `immutable` value, but has `skip_deserializing`, so the \
             operator's next write resets the value. Remove `skip_deserializing` or `immutable`"
        );
    }
    report_container_error(container_error, ShapeCursor::new(field.shape))
}

/// Returns the summary and the container error of the field or variant `shape`. `owner_summary` is
/// the summary of the enclosing struct or enum, which records whether any rule exceeds its budget.
const fn summarize_member(
    shape: Ref,
    owner_summary: &Summary,
) -> (Summary, Option<ContainerError>) {
    summarize_with_error(
        ShapeCursor::new(shape),
        if owner_summary.has_flag(node_flags::HAS_MEMBER_ERROR) {
            CostMode::All
        } else {
            CostMode::WithoutImmutable
        },
    )
}

/// Rejects an immutable field if serde may omit its value, if `no_default` hides its default, or if
/// it may be missing and CEL cannot select `name`. A rule on the parent guards an immutable field
/// that may be missing, and needs the field's name and its default.
const fn check_immutable_field(
    &Field { name, flags, shape }: &Field,
    summary: &Summary,
) -> CheckResult {
    if flags & FieldFlags::SKIP_DESERIALIZING == 0
        && (KeyDeclaration { name, cursor: ShapeCursor::new(shape), flags }).may_drop_value()
    {
        bail!(
            "{here} is `immutable`, but `skip_serializing` or `skip_serializing_if` may omit its \
             value, so the API server would reject the operator's next write. Remove that \
             attribute. If the predicate only omits the default, add `#[structural(lossless)]`"
        );
    }
    if immutable::hides_default(flags) {
        bail!(
            "{here} is `immutable`, but `no_default` keeps its default out of the CRD, so a CEL \
             rule cannot determine whether setting the field changes its value. Remove that \
             attribute, or remove `#[serde(default)]` to make the field required"
        );
    }
    let may_be_missing = flags & (FieldFlags::OPTIONAL | FieldFlags::ALIAS | FieldFlags::ALIASED)
        != 0
        || summary.has_flag(node_flags::NULLABLE);
    if may_be_missing && !cel::is_selectable(name) {
        bail!(
            "{here} is optional and `immutable`, but the name `{name}` cannot be written in a CEL \
             rule, so no rule can stop the field from being removed. Rename the field to letters, \
             digits and `_ . - /`, not starting with a digit, or make the field required",
            name
        );
    }
    Ok(())
}

const fn check_variants(
    shape: Ref,
    owner: &Enum,
    summary: &Summary,
    instances: &mut InstanceQueue,
) -> CheckResult {
    let mut has_data = false;
    for_each!(for (index, variant) in owner.variants {
        let Variant { content: Some(content), flags, .. } = *variant else { continue };
        if flags & VariantFlags::ALIAS != 0 {
            continue;
        }
        has_data = true;
        let site = ErrorSite { variant: index as u16, field: ALL_INDICES };
        let tag = match owner.tagging {
            Tagging::Internal { tag } if flags & VariantFlags::UNTAGGED == 0 => Some(*tag),
            _ => None,
        };
        if let Shape::Struct(struct_shape) = strip_markers(content.get()) {
            const_try!(check_fields(content, struct_shape, site.variant, tag, summary, instances));
            if tag.is_some() && !matches!(content.get(), Shape::Struct(_)) {
                const_try!(flatten::check_tag_sibling(content), site);
            }
        } else {
            const_try!(check_containers(content, site, instances), site);
            if let Some(tag) = tag {
                const_try!(flatten::check_tag_sibling(content), site);
                const_try!(key_uses::check_newtype_variant(content, tag, site.variant), site);
            }
        }
        if summary.has_flag(MEMBERS_NEED_CHECK | node_flags::INHERITS_EXTENSIONS) {
            const_try!(check_variant(owner, variant, content, site, summary));
        }
    });
    let shares_keys = owner.has_untagged() || !matches!(owner.tagging, Tagging::External);
    if has_data && shares_keys && !summary.has_flag(node_flags::ANY_JSON) {
        key_uses::check_alternatives(shape)
    } else {
        Ok(())
    }
}

/// Checks the `content` of `variant`, which is at `site` in the enum `owner`. `owner_summary` is
/// the summary of `owner`.
const fn check_variant(
    owner: &Enum,
    variant: &Variant,
    content: Ref,
    site: ErrorSite,
    owner_summary: &Summary,
) -> CheckResult {
    let (summary, container_error) = summarize_member(content, owner_summary);
    const_try!(report_container_error(container_error, ShapeCursor::new(content)), site);
    let has_own_key =
        matches!(owner.tagging, Tagging::External) && variant.flags & VariantFlags::UNTAGGED == 0;
    if has_own_key && crate::const_str::is_metadata(variant.name) && summary.needs_null_test() {
        return Err(create_untyped_metadata_error().with_site(site));
    }
    let next_index = site.variant as usize + 1;
    let has_alias = next_index < owner.variants.len()
        && owner.variants[next_index].flags & VariantFlags::ALIAS != 0;
    if has_own_key
        && has_alias
        && summary.has_flag(subtree_flags::IMMUTABLE)
        && !summary.has_flag(node_flags::IMMUTABLE)
    {
        return Err(create_alias_error(content).with_site(site));
    }
    if owner.uses_buffer() {
        let site = narrow_site_to_field(content, subtree_flags::UNREADABLE_FROM_BUFFER, site);
        const_try!(check_readable_from_buffer(content, describe_buffering_cause(owner)), site);
    }
    if (owner_summary.is_untyped() || owner_summary.has_flag(node_flags::ANY_JSON))
        && summary.has_flag(subtree_flags::ANY_RULE)
    {
        return Err(create_untyped_rule_error(content, &summary).with_site(narrow_site_to_field(
            content,
            subtree_flags::ANY_RULE,
            site,
        )));
    }
    if summary.has_flag(node_flags::HAS_EXTENSIONS) && !owner_summary.has_flag(node_flags::ANY_JSON)
    {
        const_try!(check_extensions_of_variant(owner, variant), site);
    }
    Ok(())
}

/// Creates the error for an aliased key whose `shape` contains an `immutable` value. The API server
/// correlates old and new values by key, so no transition rule inside `shape` runs when the key
/// changes to an alias.
const fn create_alias_error(shape: Ref) -> CompileError {
    append_field_name(
        message!("{here} has an alias and contains an `immutable` value"),
        shape,
        subtree_flags::IMMUTABLE,
    )
    .append_error(message!(
        ", which an update could change by switching to the other name. Put `immutable` on {here} \
         as a whole, or remove `#[serde(alias)]`"
    ))
}

const fn describe_buffering_cause(owner: &Enum) -> &'static str {
    match owner.tagging {
        _ if owner.has_untagged() => "the enum has untagged variants",
        Tagging::Adjacent { .. } => {
            "the enum's `content` key sorts before its `tag` key, and the API server sorts keys"
        }
        _ => "the enum is internally tagged",
    }
}

/// Creates the error for a rule in the variant `content` of an enum with several JSON types. The
/// API server evaluates no rule inside a schema node that has no `type`.
const fn create_untyped_rule_error(content: Ref, summary: &Summary) -> CompileError {
    let error = message!("{here} contains {rule}", rule = describe_rule_kind(summary));
    append_field_name(error, content, subtree_flags::ANY_RULE).append_error(message!(
        ", but the variants of this enum have different JSON types, and the API server never runs \
         a rule inside such a value. Make every variant an object (write a unit variant as `Name \
         {}`), or put `#[structural(opaque)]` here to omit the rule"
    ))
}

/// Rejects the `x-kubernetes-*` keywords of `variant` if they cannot be limited to that variant. A
/// branch cannot have such a keyword, so they move to the node of `owner`, where a rule must test
/// the tag first.
const fn check_extensions_of_variant(owner: &Enum, variant: &Variant) -> CheckResult {
    let is_internally_tagged = matches!(owner.tagging, Tagging::Internal { .. });
    if owner.has_untagged()
        && (is_internally_tagged || variant.flags & VariantFlags::UNTAGGED != 0)
        && has_several_variants(owner)
    {
        bail!(
            "{here} has a CEL rule, a `list_type`, a `map_type` or `embedded_resource`. In an enum \
             with untagged variants, a CRD cannot limit these to one variant. Move the attribute \
             to the enum or to a field of the variant, or put `#[structural(opaque)]` here"
        );
    }
    if let Tagging::Internal { tag } = owner.tagging
        && !cel::is_selectable(tag)
    {
        bail!(
            "{here} has a CEL rule, which must test the tag to apply to this variant only, but the \
             name `{tag}` cannot be written in a rule. Use a tag of letters, digits and `_ . - /`",
            tag
        );
    }
    Ok(())
}

const fn create_untyped_metadata_error() -> CompileError {
    message!(
        "{here} is called `metadata` and has variants of different JSON types. Server-side apply \
         can store null for such a value, and the API server does not let a schema reject null \
         under this name. Rename the field with `#[serde(rename = \"...\")]`, or make the field an \
         `Option`"
    )
}

/// Whether `owner` has more than one variant that does not serialize as null.
const fn has_several_variants(owner: &Enum) -> bool {
    let mut count = 0;
    for_each!(for variant in owner.variants {
        count += !matches!(variant, Variant { content: None, flags: VariantFlags::UNTAGGED, .. })
            as usize;
    });
    count > 1
}

/// Rejects `shape` if it contains integer map keys or 128-bit integers. serde deserializes `shape`
/// from an internal buffer, which supports neither. `reason` says why `shape` is buffered.
const fn check_readable_from_buffer(shape: Ref, reason: &str) -> CheckResult {
    let summary = compute_summary(ShapeCursor::new(shape));
    let (flag, description, replacement) = match (
        summary.has_flag(subtree_flags::INTEGER_KEYS),
        summary.has_flag(subtree_flags::WIDE_INTEGER),
    ) {
        (true, _) => (subtree_flags::INTEGER_KEYS, "a map with integer keys", "string keys"),
        (_, true) => (subtree_flags::WIDE_INTEGER, "a 128-bit integer", "a 64-bit integer"),
        _ => return Ok(()),
    };
    let prefix =
        append_field_name(message!("{here} contains {description}", description), shape, flag);
    Err(prefix.append_error(message!(
        ", which serde can write but cannot read back here, because {reason}. Use {replacement}, \
         or convert the value with `#[serde(with = ...)]` and name its JSON type with \
         `#[structural(with = ...)]`",
        reason,
        replacement
    )))
}
