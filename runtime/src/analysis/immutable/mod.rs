//! Determines whether a CEL rule can test two stored values for equality after deserialization, and
//! computes an upper bound on that rule's cost.
//!
//! `lower::immutable` generates the rule. This module must not read a type's summary, because
//! summaries depend on its results.

pub(crate) mod comparison_error;
mod key_groups;
pub(crate) mod shared_keys;

use crate::analysis::json_members::{
    JsonMember, KeyDeclaration, count_alternatives, find_typed_map_values, get_member,
};
use crate::schema::ListType;
use crate::shape::cursor::{ShapeCursor, UnwrappedShape};
use crate::shape::map_keys::{MapKeys, classify_map_keys};
use crate::shape::queries::{infer_list_type, may_be_null};
use crate::shape::*;
use crate::{cel, const_str};
use comparison_error::{ComparisonError, ComparisonErrorKind};
use shared_keys::{KeySharing, SharedKeys, get_json_types, has_uniform_key_types};
use structural_schema_types::server::MAX_RUNTIME_COST;

/// The maximum nesting depth of an immutable value. It keeps recursion within the const evaluator's
/// stack limit.
pub(crate) const MAX_LEVELS: u64 = 16;
/// The maximum node count of an immutable type, counting each use of a type. It bounds compile
/// time.
const MAX_VALUES: u32 = 2000;
/// The maximum number of terms in one rule. CEL's parser accepts a chain of about 250.
pub(crate) const MAX_TERMS: u32 = 200;
/// The maximum list length for an element-wise comparison, whose rule lists every index.
pub(crate) const MAX_INDICES: i64 = 256;
/// The CEL cost that Kubernetes 1.30 to 1.33 estimate for parsing two quantities: four scans of a
/// maximum-size request.
const QUANTITY_ESTIMATE: u64 = 4 * 314_573;
/// An upper bound on the cost of comparing a list or a map with a default of about 50 entries.
const DEFAULT_ENTRIES_COST: u64 = 2000;

#[derive(Clone, Copy)]
pub(crate) struct ComparisonPlan {
    /// Whether CEL's `==` agrees with serde.
    pub uses_equality_operator: bool,
    /// Whether a rule cannot select the value, so that only `==` on an enclosing object can compare
    /// it.
    is_hidden: bool,
    /// An upper bound on the runtime cost of the rule.
    cost: u64,
    terms: u32,
    /// The number of quantity pairs that the rule parses.
    quantities: u64,
}

/// The state of the path from the immutable value to a nested value.
#[derive(Clone, Copy)]
struct ComparisonContext {
    level: u64,
    in_loop: bool,
    /// Whether another variant has a different type for this key, so that a merge patch may leave
    /// that type's keys in the object.
    is_shared: bool,
    /// Whether CEL compares the JSON as it is stored, without regard to any schema.
    is_raw: bool,
    has_upstream_markers: bool,
    /// Whether the value is inside `no_nested_defaults`.
    hides_defaults: bool,
}

type ComparisonResult = Result<ComparisonPlan, ComparisonError>;

pub(crate) const fn analyze_comparison(unwrapped: &UnwrappedShape) -> ComparisonResult {
    let context = ComparisonContext {
        level: 0,
        in_loop: false,
        is_shared: false,
        is_raw: false,
        has_upstream_markers: true,
        hides_defaults: false,
    };
    let comparison = const_try!(ComparisonAnalyzer { values: 0 }.analyze_value(unwrapped, context));
    match comparison {
        ComparisonPlan { terms: ..=MAX_TERMS, cost: ..=MAX_RUNTIME_COST, .. } => Ok(comparison),
        _ => Err(ComparisonError::new(ComparisonErrorKind::TooLarge)),
    }
}

pub(crate) const fn is_directly_comparable_scalar(unwrapped: &UnwrappedShape) -> bool {
    get_json_types(unwrapped, 0).is_subset(JsonTypes::SCALAR)
        && !matches!(
            unwrapped.body,
            Shape::String(StringType { equivalence: StringEquivalence::Timestamp(_), .. })
        )
        && matches!(
            analyze_comparison(unwrapped),
            Ok(ComparisonPlan { uses_equality_operator: true, .. })
        )
}

/// Whether a field with `flags` has a serde default that is not available to `lower`.
pub(crate) const fn hides_default(flags: u16) -> bool {
    flags & (FieldFlags::DEFAULTED | FieldFlags::STATED_DEFAULT | FieldFlags::SKIPS_NONE)
        == FieldFlags::DEFAULTED
}

impl ComparisonPlan {
    const EMPTY: ComparisonPlan = ComparisonPlan {
        uses_equality_operator: true,
        is_hidden: false,
        cost: 0,
        terms: 0,
        quantities: 0,
    };

    /// Returns the plan for one term that costs at most as much as `[a] == [b]`.
    const fn from_single_term(
        context: ComparisonContext,
        uses_equality_operator: bool,
    ) -> ComparisonPlan {
        ComparisonPlan {
            uses_equality_operator,
            cost: 23 + 2 * context.compute_path_cost(),
            terms: 1,
            ..ComparisonPlan::EMPTY
        }
    }

    /// Returns an upper bound on the API server's cost estimate.
    pub const fn estimate_cost(&self) -> u64 {
        self.cost + self.quantities * QUANTITY_ESTIMATE
    }

    /// Like `estimate_cost`, for a rule that may also compare `unwrapped` with its default.
    pub const fn estimate_cost_with_default(&self, unwrapped: &UnwrappedShape) -> u64 {
        self.estimate_cost()
            + if get_json_types(unwrapped, 0).is_subset(JsonTypes::SCALAR) {
                10
            } else {
                DEFAULT_ENTRIES_COST
            }
    }

    const fn merge_plan(&mut self, part: ComparisonPlan) {
        self.uses_equality_operator &= part.uses_equality_operator;
        self.is_hidden |= part.is_hidden;
        self.cost = self.cost.saturating_add(part.cost);
        self.terms += part.terms;
        self.quantities += part.quantities;
    }

    /// Returns the plan for a loop that runs this comparison `iteration_count` times.
    const fn repeat_in_loop(
        self,
        iteration_count: i64,
        context: ComparisonContext,
    ) -> ComparisonResult {
        if self.is_hidden {
            return Err(ComparisonError::new(ComparisonErrorKind::Untyped));
        }
        // Adds the loop overhead, the index or key test, and the null tests.
        let element_plan = self.cost.saturating_add(16 + 5 * context.compute_path_cost());
        let cost = element_plan
            .saturating_mul(iteration_count.unsigned_abs())
            .saturating_add(20 + 4 * context.compute_path_cost());
        Ok(ComparisonPlan { uses_equality_operator: false, cost, ..self })
    }
}

impl ComparisonContext {
    /// Returns the cost of selecting the value from CEL's `self`.
    const fn compute_path_cost(self) -> u64 {
        2 + 2 * self.level
    }

    const fn enter_field(self) -> ComparisonContext {
        ComparisonContext { level: self.level + 1, ..self }
    }

    const fn enter_loop(self) -> ComparisonContext {
        ComparisonContext { in_loop: true, ..self.enter_field() }
    }
}

struct ComparisonAnalyzer {
    values: u32,
}

impl ComparisonAnalyzer {
    const fn analyze_value(
        &mut self,
        unwrapped: &UnwrappedShape,
        mut context: ComparisonContext,
    ) -> ComparisonResult {
        self.values += 1;
        if context.level > MAX_LEVELS || self.values > MAX_VALUES {
            return Err(ComparisonError::new(ComparisonErrorKind::TooLarge));
        }
        let mut preserves_unknown_keys = false;
        let mut markers = unwrapped.iter_markers();
        while let Some(marker) = markers.next() {
            match marker {
                Marker::Hint(Hint::Quantity) if !unwrapped.is_converted() => {
                    return Ok(analyze_quantity(context));
                }
                Marker::EmbeddedResource | Marker::Resource(Resource { generated: true, .. }) => {
                    return Err(ComparisonError::new(ComparisonErrorKind::Resource));
                }
                // CEL parses strings of these formats, whereas serde compares them verbatim.
                Marker::Format(format)
                    if const_str::is_in_list(format, &["byte", "duration", "date-time"]) =>
                {
                    if !matches!(
                        unwrapped.body,
                        Shape::String(StringType {
                            equivalence: StringEquivalence::Timestamp(_),
                            ..
                        })
                    ) {
                        return Err(ComparisonError::new(ComparisonErrorKind::ParsedFormat(
                            format,
                        )));
                    }
                }
                Marker::Partial if context.level > 0 => {
                    return Err(ComparisonError::new(ComparisonErrorKind::Partial));
                }
                Marker::NoNestedDefaults => context.hides_defaults = true,
                Marker::PreserveUnknownFields => preserves_unknown_keys = true,
                Marker::NoUpstreamMarkers => context.has_upstream_markers = false,
                _ => {}
            }
        }
        let types = get_json_types(unwrapped, 0);
        match unwrapped.body {
            _ if unwrapped.unrolled.is_some() => {
                Err(ComparisonError::new(ComparisonErrorKind::FreeForm))
            }
            Shape::Any => Err(ComparisonError::new(ComparisonErrorKind::FreeForm)),
            _ if unwrapped.is_converted() => {
                Err(ComparisonError::new(ComparisonErrorKind::Converted))
            }
            Shape::Float(float) if float.is_f32() => {
                Err(ComparisonError::new(ComparisonErrorKind::SinglePrecision))
            }
            // In a raw JSON comparison, 1.0 differs from 1.
            Shape::Float(_) => Ok(ComparisonPlan::from_single_term(context, !context.is_raw)),
            Shape::String(text) => analyze_string(text, context),
            Shape::List(items, collection) => self.analyze_list(
                unwrapped,
                &unwrapped.get_element_cursor(*items).unwrap_shape(),
                *collection,
                context,
            ),
            Shape::Map { key, value } if !matches!(classify_map_keys(*key), MapKeys::Listed(_)) => {
                self.analyze_map(
                    unwrapped,
                    &ShapeCursor::new(*key).unwrap_shape(),
                    &unwrapped.get_element_cursor(*value).unwrap_shape(),
                    context,
                )
            }
            Shape::Enum(owner) if !types.is(JsonTypes::OBJECT) => {
                self.analyze_non_object_enum(owner, types, context)
            }
            Shape::Map { .. } | Shape::Struct(_) | Shape::Enum(_) => {
                self.analyze_object(unwrapped, preserves_unknown_keys, context)
            }
            _ => Ok(ComparisonPlan::from_single_term(context, true)),
        }
    }

    const fn analyze_list(
        &mut self,
        list: &UnwrappedShape,
        items: &UnwrappedShape,
        collection: Collection,
        context: ComparisonContext,
    ) -> ComparisonResult {
        let element_plan = const_try!(self.analyze_value(items, context.enter_loop()));
        let is_unordered = matches!(collection, Collection::Set);
        let is_ordering_equal = match resolve_list_type(list, items, collection, context) {
            ListType::Atomic => !is_unordered,
            ListType::Set => is_unordered && !context.is_raw && supports_set_equality(items),
            ListType::Map => false,
        };
        if element_plan.uses_equality_operator && is_ordering_equal {
            return Ok(ComparisonPlan {
                is_hidden: element_plan.is_hidden,
                ..ComparisonPlan::from_single_term(context, true)
            });
        }
        match list.get_count_limit(Count::MAX_ITEMS) {
            // The rule searches each list for every item of the other list.
            Some(max_count @ ..=MAX_INDICES) if is_unordered => {
                const_try!(element_plan.repeat_in_loop(max_count, context))
                    .repeat_in_loop(2 * max_count, context)
            }
            Some(max_count @ ..=MAX_INDICES) => element_plan.repeat_in_loop(max_count, context),
            _ if !element_plan.uses_equality_operator => {
                Err(ComparisonError::new(ComparisonErrorKind::UnboundedList))
            }
            _ => Err(ComparisonError::new(if is_unordered {
                ComparisonErrorKind::UnboundedSet
            } else {
                ComparisonErrorKind::UnboundedOrder
            })),
        }
    }

    const fn analyze_map(
        &mut self,
        map: &UnwrappedShape,
        key: &UnwrappedShape,
        values: &UnwrappedShape,
        context: ComparisonContext,
    ) -> ComparisonResult {
        if !const_try!(
            self.analyze_value(key, ComparisonContext { is_raw: true, ..context.enter_field() })
        )
        .uses_equality_operator
        {
            return Err(ComparisonError::new(ComparisonErrorKind::NonCanonicalKeys));
        }
        let element_plan = const_try!(self.analyze_value(values, context.enter_loop()));
        match map.get_count_limit(Count::MAX_PROPERTIES) {
            _ if element_plan.uses_equality_operator => Ok(ComparisonPlan {
                is_hidden: element_plan.is_hidden,
                ..ComparisonPlan::from_single_term(context, true)
            }),
            Some(max_count) => element_plan.repeat_in_loop(max_count, context),
            None => Err(ComparisonError::new(ComparisonErrorKind::UnboundedMap)),
        }
    }

    /// Analyzes an enum that has a string, number or list variant.
    const fn analyze_non_object_enum(
        &mut self,
        owner: &Enum,
        types: JsonTypes,
        context: ComparisonContext,
    ) -> ComparisonResult {
        let mut plan = ComparisonPlan {
            is_hidden: types.is_untyped(),
            ..ComparisonPlan::from_single_term(context, true)
        };
        for_each!(for variant in owner.variants {
            let Variant { content, flags, .. } = *variant;
            if flags & (VariantFlags::ALIAS | VariantFlags::OTHER) != 0 {
                plan.uses_equality_operator = false;
                plan.cost += 24 + 2 * context.compute_path_cost() + 2 * owner.variants.len() as u64;
            }
            let Some(content) = content else { continue };
            let content = ShapeCursor::new(content).unwrap_shape();
            let uses_equality_operator = const_try!(self.analyze_value(
                &content,
                ComparisonContext { is_raw: true, ..context.enter_field() }
            ))
            .uses_equality_operator;
            // An untyped node preserves unknown keys, and only an externally tagged variant rejects
            // them.
            let preserves_unknown_keys =
                flags & VariantFlags::UNTAGGED != 0 && matches!(content.body, Shape::Struct(_));
            if !uses_equality_operator
                || preserves_unknown_keys
                || !matches!(owner.tagging, Tagging::External)
            {
                return Err(ComparisonError::new(ComparisonErrorKind::Untyped));
            }
            plan.is_hidden |= types.intersects(JsonTypes::LIST);
        });
        if !plan.uses_equality_operator && (plan.is_hidden || owner.has_untagged()) {
            Err(ComparisonError::new(ComparisonErrorKind::Untyped))
        } else {
            Ok(plan)
        }
    }

    const fn analyze_object(
        &mut self,
        unwrapped: &UnwrappedShape,
        preserves_unknown_keys: bool,
        context: ComparisonContext,
    ) -> ComparisonResult {
        let Some(shared_keys) = &SharedKeys::from_object(unwrapped) else {
            return Err(ComparisonError::new(ComparisonErrorKind::TooLarge));
        };
        let mut fields = FieldComparisons { shared_keys, plan: ComparisonPlan::EMPTY, error: None };
        const_try!(self.analyze_keys(
            unwrapped.cursor,
            unwrapped,
            DeserializeMode::Value,
            context,
            &mut fields
        ));
        if fields.plan.uses_equality_operator && !preserves_unknown_keys && !context.is_shared {
            let is_hidden = fields.plan.is_hidden
                && find_typed_map_values(unwrapped, DeserializeMode::Value, 0).is_some();
            return Ok(ComparisonPlan {
                is_hidden,
                ..ComparisonPlan::from_single_term(context, true)
            });
        }
        match fields.error {
            Some(error) => Err(error),
            None => Ok(ComparisonPlan { uses_equality_operator: false, ..fields.plan }),
        }
    }

    /// Adds the keys that `unwrapped` reads from the object at `object`.
    const fn analyze_keys(
        &mut self,
        object: ShapeCursor,
        unwrapped: &UnwrappedShape,
        mode: DeserializeMode,
        mut context: ComparisonContext,
        fields: &mut FieldComparisons,
    ) -> Result<(), ComparisonError> {
        let mut is_external = false;
        // `analyze_value` is not called for a flattened value, so its markers are read here.
        context.hides_defaults |= has_marker!(unwrapped, Marker::NoNestedDefaults);
        match unwrapped.body {
            _ if context.level > MAX_LEVELS => {
                return Err(ComparisonError::new(ComparisonErrorKind::TooLarge));
            }
            _ if unwrapped.unrolled.is_some() => {
                return Err(ComparisonError::new(ComparisonErrorKind::FreeForm));
            }
            _ if unwrapped.is_converted() => {
                return Err(ComparisonError::new(ComparisonErrorKind::Converted));
            }
            Shape::Enum(owner)
                if owner.has_untagged()
                    && !(has_distinguishable_variants(owner)
                        && has_uniform_key_types(unwrapped.cursor)) =>
            {
                return Err(ComparisonError::new(ComparisonErrorKind::Untagged)
                    .with_location(unwrapped.get_type_name(), ""));
            }
            Shape::Enum(owner) => {
                is_external = matches!(owner.tagging, Tagging::External) && !owner.has_untagged();
                fields.plan.uses_equality_operator &= is_external && !has_alias(owner.variants);
            }
            Shape::Map { key, .. }
                if matches!(classify_map_keys(*key), MapKeys::Listed(names)
                if has_alias(names)) =>
            {
                return Err(ComparisonError::new(ComparisonErrorKind::NonCanonicalKeys));
            }
            _ => {
                fields.plan.uses_equality_operator &=
                    !unwrapped.in_option || matches!(mode, DeserializeMode::Value)
            }
        }
        for_each_member!(for member in (unwrapped, mode) {
            let result = match member {
                // Key presence identifies the variant or the map entry here, and CEL treats a null
                // value as a missing key.
                JsonMember::Key(key)
                    if (is_external || matches!(unwrapped.body, Shape::Map { .. }))
                        && may_be_null(key.cursor.shape, 0) =>
                {
                    Err(ComparisonError::new(ComparisonErrorKind::NullKey))
                }
                JsonMember::Key(key) => self.analyze_field(
                    object,
                    key,
                    matches!(unwrapped.body, Shape::Struct(_)),
                    context,
                    fields,
                ),
                JsonMember::Merged(cursor, mode) => self.analyze_keys(
                    object,
                    &cursor.unwrap_shape(),
                    mode,
                    context.enter_field(),
                    fields,
                ),
                JsonMember::AdditionalProperties(values) => {
                    let element_plan = const_try!(
                        self.analyze_value(&values.unwrap_shape(), context.enter_loop())
                    );
                    fields.plan.merge_plan(element_plan);
                    fields.record_error(
                        ComparisonError::new(ComparisonErrorKind::FlattenedMap)
                            .with_location(unwrapped.get_type_name(), ""),
                    );
                    Ok(())
                }
                _ => Ok(()),
            };
            if let Err(error) = result {
                return Err(error.with_location(
                    unwrapped.get_type_name(),
                    if let JsonMember::Key(key) = member { key.name } else { "" },
                ));
            }
        });
        Ok(())
    }

    const fn analyze_field(
        &mut self,
        object: ShapeCursor,
        key: KeyDeclaration,
        is_struct_field: bool,
        mut context: ComparisonContext,
        fields: &mut FieldComparisons,
    ) -> Result<(), ComparisonError> {
        if key.flags & FieldFlags::SKIP_DESERIALIZING != 0 {
            fields.plan.uses_equality_operator = false;
            return Ok(());
        }
        if key.may_drop_value() {
            return Err(ComparisonError::new(ComparisonErrorKind::Skipped));
        }
        if is_struct_field && hides_default(key.flags)
            || context.hides_defaults && key.flags & FieldFlags::STATED_DEFAULT != 0
        {
            return Err(ComparisonError::new(ComparisonErrorKind::HiddenDefault));
        }
        let unwrapped = key.cursor.unwrap_shape();
        match fields.shared_keys.get_sharing(key.name) {
            KeySharing::SameType => {}
            KeySharing::DifferentTypes => context.is_shared = true,
            KeySharing::Unreadable => {
                return Err(ComparisonError::new(ComparisonErrorKind::SharedKey));
            }
        }
        let mut value = const_try!(self.analyze_value(&unwrapped, context.enter_field()));
        if value.is_hidden || !cel::is_selectable(key.name) {
            let kind = if value.is_hidden {
                ComparisonErrorKind::Untyped
            } else {
                ComparisonErrorKind::UnselectableName
            };
            fields.record_error(
                ComparisonError::new(kind)
                    .with_location(object.unwrap_shape().get_type_name(), key.name),
            );
        }
        if key.flags & FieldFlags::DEFAULT_VALUE != 0 {
            value.cost += value.estimate_cost_with_default(&unwrapped) - value.estimate_cost();
        }
        // Adds the presence tests for both operands, and the variant test.
        value.cost += 14 + 6 * context.compute_path_cost() + key.name.len() as u64;
        value.uses_equality_operator &= key.flags & (FieldFlags::DEFAULT_VALUE | FieldFlags::ALIAS)
            == 0
            && !may_be_null(key.cursor.shape, 0);
        fields.plan.merge_plan(value);
        Ok(())
    }
}

/// The accumulated comparison plans for the keys of one object.
struct FieldComparisons<'a> {
    shared_keys: &'a SharedKeys,
    plan: ComparisonPlan,
    /// The first error that prevents a key-by-key comparison. It is reported only if `==` is not
    /// usable.
    error: Option<ComparisonError>,
}

impl FieldComparisons<'_> {
    const fn record_error(&mut self, error: ComparisonError) {
        if self.error.is_none() {
            self.error = Some(error);
        }
    }
}

const fn analyze_quantity(context: ComparisonContext) -> ComparisonPlan {
    let single_term = ComparisonPlan::from_single_term(context, false);
    ComparisonPlan {
        cost: 3 * single_term.cost,
        quantities: !context.in_loop as u64,
        ..single_term
    }
}

const fn analyze_string(text: &StringType, context: ComparisonContext) -> ComparisonResult {
    match text.equivalence {
        StringEquivalence::Single => Ok(ComparisonPlan::from_single_term(context, true)),
        StringEquivalence::Timestamp(Precision::Nanosecond) => {
            Ok(ComparisonPlan::from_single_term(context, !context.is_raw))
        }
        // The rule truncates each operand, which selects that operand up to four times.
        StringEquivalence::Timestamp(_) => {
            let single_term = ComparisonPlan::from_single_term(context, false);
            Ok(ComparisonPlan {
                cost: single_term.cost + 6 * context.compute_path_cost(),
                terms: 2,
                ..single_term
            })
        }
        // Each operand is scanned twice, at four bytes for each character, and the results are
        // scanned once.
        StringEquivalence::Uuid => Ok(ComparisonPlan {
            cost: 4 * StringEquivalence::LONGEST_UUID as u64 + 2 * context.compute_path_cost(),
            ..ComparisonPlan::from_single_term(context, false)
        }),
        StringEquivalence::Several | StringEquivalence::Unchecked => {
            Err(ComparisonError::new(ComparisonErrorKind::NonCanonicalString(text.name)))
        }
    }
}

/// Returns the list type that `lower` assigns to `list` inside an immutable value.
const fn resolve_list_type(
    list: &UnwrappedShape,
    items: &UnwrappedShape,
    collection: Collection,
    context: ComparisonContext,
) -> ListType {
    let mut has_item_keys = false;
    let mut item_markers = items.iter_markers();
    while let Some(marker) = item_markers.next() {
        has_item_keys |=
            matches!(marker, Marker::Hint(Hint::ItemKeys(_))) && context.has_upstream_markers;
    }
    let mut inferred = match infer_list_type(collection, has_item_keys) {
        Some(ListType::Set)
            if !get_json_types(items, 0).is_subset(JsonTypes::SCALAR)
                || may_be_null(items.cursor.shape, 0) =>
        {
            ListType::Atomic
        }
        Some(list_type) => list_type,
        None => ListType::Atomic,
    };
    let mut markers = list.iter_markers();
    while let Some(marker) = markers.next() {
        match marker {
            Marker::ListType(name) if let Some(list_type) = ListType::from_name(name) => {
                return list_type;
            }
            Marker::ListMapKeys(_) => return ListType::Map,
            _ if !context.has_upstream_markers => {}
            Marker::Hint(Hint::ListType(ListType::Set)) => inferred = ListType::Set,
            Marker::Hint(Hint::ListMapKeys(_)) => inferred = ListType::Map,
            _ => {}
        }
    }
    inferred
}

/// Whether CEL's `==` is correct for a set of `items`. CEL uses different representations to insert
/// and to look up floats and timestamps.
const fn supports_set_equality(items: &UnwrappedShape) -> bool {
    let mut markers = items.iter_markers();
    while let Some(marker) = markers.next() {
        if matches!(marker, Marker::Hint(Hint::Instant))
            || matches!(marker, Marker::Format(format) if const_str::are_equal(format, "date"))
        {
            return false;
        }
    }
    !JsonTypes::NUMBER.is_subset(get_json_types(items, 0))
}

const fn has_alias(variants: &[Variant]) -> bool {
    for_each!(for variant in variants {
        if variant.flags & VariantFlags::ALIAS != 0 {
            return true;
        }
    });
    false
}

/// Whether the keys of an object alone determine which untagged variant of `owner` serde
/// deserializes, given that each key has one type.
const fn has_distinguishable_variants(owner: &Enum) -> bool {
    for_each!(for variant in owner.variants {
        let Variant { content, flags: VariantFlags::UNTAGGED, .. } = *variant else { return false };
        let Some(content) = content else { continue };
        let unwrapped = ShapeCursor::new(content).unwrap_shape();
        let Shape::Struct(Struct { fields, flags, .. }) = *unwrapped.body else { return false };
        if flags & (StructFlags::DENIES_UNKNOWN_FIELDS | StructFlags::FLATTENS) != 0 {
            return false;
        }
        for_each!(for field in fields {
            let is_required = field.flags & FieldFlags::OPTIONAL == 0
                && !ShapeCursor::new(field.shape).unwrap_shape().optional;
            if is_required && may_be_null(field.shape, 0) {
                return false;
            }
        });
    });
    true
}
