//! Builds a CEL expression that is true when serde reads two stored values as the same Rust value.
//!
//! CEL's `==` compares the stored JSON. It distinguishes null from a missing field and an alias
//! from the name, and up to Kubernetes 1.33 an object that contains a null is unequal to itself. So
//! `==` is used only where it agrees with serde, and other values are compared field by field.
//! `analysis::immutable` rejects the types that cannot be compared, and computes an upper bound on
//! the cost of these expressions.

use super::condition::{Condition, Precedence};
use super::operand::Operand;
use crate::cel;
use crate::lower::join::node::JoinedNode;
use crate::lower::model::constraint::Constraint;
use crate::lower::model::error::{LoweringResult, fail_lowering, prepend_path};
use crate::lower::model::json_shape::{Choice, ChoiceKind, JsonForm, JsonShape, NullHandling};
use crate::lower::model::object::{FieldDefault, Object, Property};
use crate::schema::ListType;
use crate::shape::{Count, JsonTypes, Precision, StringEquivalence};
use Condition::Constant;
use serde_json::Value;

/// The new and the old operand of a comparison, with their context in the expression.
#[derive(Clone)]
pub(crate) struct OperandPair<'s> {
    pub new: Operand<'s>,
    pub old: Operand<'s>,
    /// The number of enclosing comprehensions. It is the suffix of the next loop variable's name.
    loop_depth: usize,
    /// Whether the values are under different names of one field, so that CEL gives them different
    /// types.
    crosses_alias: bool,
}

/// Compares a field's new and old values. An argument is `None` if the field is missing or null.
pub(crate) type FieldComparator<'a, 's> =
    &'a dyn Fn(Option<&'s Property>, Option<&'s Property>) -> LoweringResult<Condition>;

impl<'s> OperandPair<'s> {
    pub fn from_rule_variables() -> OperandPair<'s> {
        OperandPair {
            new: Operand::from_variable("self"),
            old: Operand::from_variable("oldSelf"),
            loop_depth: 0,
            crosses_alias: false,
        }
    }

    fn with_operands(&self, new: Operand<'s>, old: Operand<'s>) -> OperandPair<'s> {
        OperandPair { new, old, ..*self }
    }

    fn enter_loop(&self, new: Operand<'s>, old: Operand<'s>) -> OperandPair<'s> {
        OperandPair { new, old, loop_depth: self.loop_depth + 1, ..*self }
    }

    /// Builds the condition that both operands, neither of which is null, deserialize to the same
    /// value of `shape`.
    pub fn compare_values(
        &self,
        node: &JoinedNode<'s>,
        shape: &'s JsonShape,
    ) -> LoweringResult<Condition> {
        match (&self.new, &self.old, &shape.form) {
            (Operand::Default(new), Operand::Default(old), _) => Ok(Constant(new == old)),
            (Operand::Default(_), ..) => {
                self.with_operands(self.old.clone(), self.new.clone()).compare_values(node, shape)
            }
            (.., JsonForm::Never) => Ok(Constant(true)),
            _ if node.is_untyped() => fail_lowering(
                "`immutable` holds a value of several JSON types, which CEL cannot read",
            ),
            _ if shape.inferred.is_quantity => Ok(self.compare_quantities()),
            _ if shape.get_json_types().is_subset(JsonTypes::SCALAR) => {
                Ok(self.compare_scalars(node, shape))
            }
            (_, Operand::Path(_), _) if is_equality_exact(node, shape) => {
                Ok(self.compare_with_operator(node))
            }
            (.., JsonForm::List(items)) => {
                self.compare_lists(node, shape, items).map_err(prepend_path("*"))
            }
            _ => self.compare_objects(node, shape),
        }
    }

    /// Compares with `==`. The API server estimates the cost of `==` from the maximum size of a
    /// string, list or map, but from the length of a list literal. Wrapping such operands in a
    /// one-item list keeps the rule within the cost budget.
    fn compare_with_operator(&self, node: &JoinedNode) -> Condition {
        let OperandPair { new, old, .. } = self;
        let is_sized =
            node.types.intersects(JsonTypes::STRING.or(JsonTypes::LIST)) || node.values.is_some();
        match old {
            Operand::Default(Value::Number(number)) if node.types == JsonTypes::NUMBER => {
                Condition::from_equality(
                    new,
                    format_args!("{:?}", number.as_f64().unwrap_or_default()),
                )
            }
            Operand::Default(value) if !value.is_array() => Condition::from_equality(new, old),
            _ if self.crosses_alias => {
                Condition::from_equality(format_args!("[dyn({new})]"), format_args!("[dyn({old})]"))
            }
            _ if is_sized => {
                Condition::from_equality(format_args!("[{new}]"), format_args!("[{old}]"))
            }
            _ => Condition::from_equality(new, old),
        }
    }

    fn compare_scalars(&self, node: &JoinedNode, shape: &JsonShape) -> Condition {
        if shape.get_string_equivalence() == StringEquivalence::Uuid {
            let format_digits = |text| format!("{text}.lowerAscii().replace('-', '')");
            return Condition::from_equality(format_digits(&self.new), format_digits(&self.old));
        }
        if let StringEquivalence::Timestamp(
            precision @ (Precision::Second | Precision::Microsecond),
        ) = shape.get_string_equivalence()
        {
            return self.compare_truncated_times(precision);
        }
        let build_synonym_test =
            |names| self.new.matches_enum(names).and(self.old.matches_enum(names));
        shape
            .inferred
            .synonyms
            .iter()
            .map(build_synonym_test)
            .fold(self.compare_with_operator(node), Condition::or)
    }

    /// Builds the condition that both timestamps are equal when truncated to `precision`. serde
    /// drops the digits below `precision` when it writes the value back.
    fn compare_truncated_times(&self, precision: Precision) -> Condition {
        let OperandPair { new, old, .. } = self;
        let has_same_second =
            Condition::from_equality(format_args!("int({new})"), format_args!("int({old})"));
        if precision == Precision::Second {
            return has_same_second;
        }
        let format_microseconds = |time| format!("int({time} - timestamp(int({time}))) / 1000");
        // `timestamp` fails in the year 0000, where the `==` test still accepts an unchanged value.
        Condition::from_equality(new, old).or(has_same_second
            .and(Condition::from_equality(format_microseconds(new), format_microseconds(old))))
    }

    fn compare_quantities(&self) -> Condition {
        let format_operand = |operand: &Operand, format_path: fn(&str) -> String| match operand {
            Operand::Path(path) => format_path(path),
            Operand::Default(_) => operand.to_string(),
        };
        // `quantity()` has an estimated cost of a tenth of the budget, which is too high inside a
        // loop. Comparing text suffices there, because serde only converts integers to strings.
        if self.loop_depth > 0 {
            let text = |operand| {
                format_operand(operand, |path| {
                    format!("type({path}) in [int] ? string(int({path})) : {path}")
                })
            };
            return Condition::from_equality(
                format_args!("[{}]", text(&self.new)),
                format_args!("[{}]", text(&self.old)),
            );
        }
        let format_parsed = |operand| {
            format!("quantity({})", format_operand(operand, |path| format!("string({path})")))
        };
        let is_same_quantity = Condition::from_equality(
            format_args!("{}.compareTo({})", format_parsed(&self.new), format_parsed(&self.old)),
            0,
        );
        // The `==` test accepts an unchanged quantity that is too large to parse.
        Condition::from_equality(format_args!("[{}]", self.new), format_args!("[{}]", self.old))
            .or(is_same_quantity)
    }

    /// Compares list items or map values, for which null is a distinct value.
    fn compare_nullable_values(
        &self,
        node: &JoinedNode<'s>,
        shape: &'s JsonShape,
    ) -> LoweringResult<Condition> {
        if shape.null == NullHandling::Rejected {
            return self.compare_values(node, shape);
        }
        if let Operand::Default(Value::Null) = self.old {
            return Ok(self.new.is_null());
        }
        Ok(self.new.is_null().build_conditional(
            self.old.is_null(),
            (!self.old.is_null()).and(self.compare_values(node, shape)?),
        ))
    }

    fn compare_sizes(&self) -> Condition {
        let size = match self.old {
            Operand::Default(Value::Array(items)) => items.len().to_string(),
            Operand::Default(Value::Object(entries)) => entries.len().to_string(),
            _ => format!("size({})", self.old),
        };
        Condition::from_equality(format_args!("size({})", self.new), size)
    }

    fn compare_lists(
        &self,
        node: &JoinedNode<'s>,
        list: &'s JsonShape,
        items: &'s JsonShape,
    ) -> LoweringResult<Condition> {
        let Some(item_node) = node.items.as_deref() else { return Ok(Constant(true)) };
        let compare_item =
            |new, old| self.enter_loop(new, old).compare_nullable_values(item_node, items);
        match self.old {
            Operand::Default(Value::Array(defaults)) if defaults.is_empty() => {
                Ok(self.compare_sizes())
            }
            Operand::Default(_) if list.inferred.is_unordered && is_equality_exact(node, list) => {
                Ok(self.compare_with_operator(node))
            }
            _ if list.inferred.is_unordered => self.compare_sets(&compare_item),
            Operand::Default(Value::Array(defaults)) => defaults.iter().enumerate().try_fold(
                self.compare_sizes(),
                |conjunction, (index, default)| {
                    Ok(conjunction.and(compare_item(
                        self.new.select_index(index),
                        Operand::Default(default),
                    )?))
                },
            ),
            // Before Kubernetes 1.33 a comprehension has no index variable, so the rule iterates
            // over a literal list of indices.
            _ => {
                let Some(max_items) = list
                    .constraints
                    .iter()
                    .find_map(|constraint| constraint.as_count(Count::MAX_ITEMS))
                else {
                    return fail_lowering(
                        "`immutable` holds a list that is compared item by item, and has no \
                         `max_items`",
                    );
                };
                let (indices, index) =
                    (Value::from_iter(0..max_items), format!("i{}", self.loop_depth));
                let is_past_end =
                    Condition::new(format!("{index} >= size({})", self.new), Precedence::Relation);
                let body = is_past_end.or(compare_item(
                    self.new.select_index(&index),
                    self.old.select_index(&index),
                )?);
                Ok(self.compare_sizes().and(Condition::from_comprehension(
                    Operand::Default(&indices),
                    "all",
                    &index,
                    body,
                )))
            }
        }
    }

    /// Builds the condition that each list contains every item of the other, according to
    /// `compare_item`.
    fn compare_sets(
        &self,
        compare_item: &dyn Fn(Operand<'s>, Operand<'s>) -> LoweringResult<Condition>,
    ) -> LoweringResult<Condition> {
        let (new_item, old_item) =
            (format!("x{}", self.loop_depth), format!("y{}", self.loop_depth));
        if let Operand::Default(Value::Array(defaults)) = self.old {
            let (mut is_default, mut has_defaults) = (Constant(false), Constant(true));
            for default in defaults {
                let is_equal =
                    compare_item(Operand::from_variable(&new_item), Operand::Default(default))?;
                has_defaults = has_defaults.and(Condition::from_comprehension(
                    &self.new,
                    "exists",
                    &new_item,
                    is_equal.clone(),
                ));
                is_default = is_default.or(is_equal);
            }
            return Ok(Condition::from_comprehension(&self.new, "all", &new_item, is_default)
                .and(has_defaults));
        }
        let is_equal =
            compare_item(Operand::from_variable(&new_item), Operand::from_variable(&old_item))?;
        let build_subset_test = |list, item, other_list, other_item| {
            Condition::from_comprehension(
                list,
                "all",
                item,
                Condition::from_comprehension(other_list, "exists", other_item, is_equal.clone()),
            )
        };
        Ok(build_subset_test(&self.new, &new_item, &self.old, &old_item)
            .and(build_subset_test(&self.old, &old_item, &self.new, &new_item)))
    }

    fn compare_maps(
        &self,
        node: &JoinedNode<'s>,
        values: &'s JsonShape,
    ) -> LoweringResult<Condition> {
        let has_key = |key: &str, map: &Operand| {
            Condition::new(format!("{key} in {map}"), Precedence::Relation)
        };
        if let Operand::Default(Value::Object(defaults)) = self.old {
            return defaults.iter().try_fold(
                self.compare_sizes(),
                |conjunction, (key, default)| {
                    let (key, default) = (cel::quote_string(key), Operand::Default(default));
                    let is_equal = self
                        .enter_loop(self.new.select_index(&key), default)
                        .compare_nullable_values(node, values)?;
                    Ok(conjunction.and(has_key(&key, &self.new)).and(is_equal))
                },
            );
        }
        let key = format!("k{}", self.loop_depth);
        let is_equal = self
            .enter_loop(self.new.select_index(&key), self.old.select_index(&key))
            .compare_nullable_values(node, values)?;
        Ok(self.compare_sizes().and(Condition::from_comprehension(
            &self.new,
            "all",
            &key,
            has_key(&key, &self.old).and(is_equal),
        )))
    }

    /// Compares the keys that `shape` reads from the object of `node`.
    fn compare_objects(
        &self,
        node: &JoinedNode<'s>,
        shape: &'s JsonShape,
    ) -> LoweringResult<Condition> {
        let object = match &shape.form {
            JsonForm::Choice(choice) => return self.compare_variants(node, choice),
            JsonForm::Object(object) => object,
            _ => return fail_lowering("`immutable` holds variants that CEL cannot tell apart"),
        };
        match (&object.additional_properties, node.values.as_deref()) {
            (None, None) => {}
            (Some(values), Some(node)) => {
                return self.compare_maps(node, values).map_err(prepend_path("*"));
            }
            _ => {
                return fail_lowering("`immutable` holds free-form JSON, which CEL cannot compare");
            }
        }
        let mut conjunction = Constant(true);
        for names in
            object.iter_fields_with_aliases().filter(|names| names[0].is_read && !names[0].is_tag)
        {
            let is_equal = self.branch_on_field_name(node, names, &|new, old| {
                self.compare_field(node, &names[0], new, old)
            });
            conjunction = conjunction.and(is_equal.map_err(prepend_path(&names[0].name))?);
        }
        object.choices.iter().try_fold(conjunction, |conjunction, choice| {
            Ok(conjunction.and(self.compare_variants(node, choice)?))
        })
    }

    /// Branches on which of `names` each operand has, and calls `compare` for each combination.
    pub fn branch_on_field_name(
        &self,
        node: &JoinedNode,
        names: &'s [Property],
        compare: FieldComparator<'_, 's>,
    ) -> LoweringResult<Condition> {
        if names.iter().any(|field| !cel::is_selectable(&field.name)) {
            return fail_lowering("`immutable` holds a field whose name CEL cannot write");
        }
        let is_always_set = node.is_always_set(&names[0].name);
        let branch_on_name = |operand: &Operand,
                              build_consequent: &dyn Fn(
            Option<&'s Property>,
        ) -> LoweringResult<Condition>| {
            names.iter().rev().try_fold(
                build_consequent(None)?,
                |otherwise, field| -> LoweringResult<Condition> {
                    Ok(
                        match if is_always_set {
                            Constant(true)
                        } else {
                            operand.has_field(&field.name)
                        } {
                            Constant(false) => otherwise,
                            has_field => has_field
                                .build_conditional(build_consequent(Some(field))?, otherwise),
                        },
                    )
                },
            )
        };
        if is_always_set && matches!(self.old, Operand::Path(_)) {
            return compare(Some(&names[0]), Some(&names[0]));
        }
        branch_on_name(&self.old, &|old| branch_on_name(&self.new, &|new| compare(new, old)))
    }

    /// Compares `field`. `new` and `old` are the property under which each operand has it, or
    /// `None` if it is unset.
    pub fn compare_field(
        &self,
        parent: &JoinedNode<'s>,
        field: &'s Property,
        new: Option<&'s Property>,
        old: Option<&'s Property>,
    ) -> LoweringResult<Condition> {
        let (Some(present_field), Some(node)) =
            (new.or(old), new.or(old).and_then(|field| parent.get_property(&field.name)))
        else {
            return Ok(Constant(true));
        };
        let default = match parent.get_unset_value(field) {
            FieldDefault::InSchema(value) | FieldDefault::SerdeOnly(value) => {
                Some(Operand::Default(value))
            }
            // The default is unknown, so the rule allows the operator to set the field once.
            FieldDefault::Unknown if old.is_none() => return Ok(Constant(true)),
            _ => None,
        };
        let value = |operand: &Operand<'s>, name: Option<&Property>| {
            name.map(|field| operand.select_field(&field.name)).or(default.clone())
        };
        let (Some(new_value), Some(old_value)) = (value(&self.new, new), value(&self.old, old))
        else {
            return Ok(Constant(false));
        };
        let crosses_alias =
            self.crosses_alias || new.zip(old).is_some_and(|(new, old)| new.name != old.name);
        OperandPair { crosses_alias, ..self.with_operands(new_value, old_value) }
            .compare_values(node, &present_field.shape)
    }

    fn compare_variants(
        &self,
        node: &JoinedNode<'s>,
        choice: &'s Choice,
    ) -> LoweringResult<Condition> {
        // A default operand has only the fields of its own variant, so other variants are not
        // compared.
        let compare_variant =
            |build_variant_test: &dyn Fn(&Operand) -> Condition, variant| match build_variant_test(
                &self.old,
            ) {
                Constant(false) => Ok(Constant(false)),
                old_variant_test => self
                    .compare_objects(node, variant)
                    .map(|is_equal| old_variant_test.and(is_equal)),
            };
        let (Some((last, earlier)), None) = (choice.alternatives.split_last(), &choice.tag) else {
            return choice.alternatives.iter().try_fold(Constant(true), |conjunction, variant| {
                let build_variant_test = |operand: &Operand| build_tag_test(operand, variant);
                Ok(conjunction.and(
                    (!build_variant_test(&self.new))
                        .or(compare_variant(&build_variant_test, variant)?),
                ))
            });
        };
        // serde selects the first untagged variant whose required keys are present. The same
        // applies to a flattened `Option`.
        earlier.iter().rev().try_fold(self.compare_objects(node, last)?, |later, variant| {
            let build_variant_test = |operand: &Operand| match (choice.kind, &variant.form) {
                (ChoiceKind::Optional { .. }, _) if variant.reads_empty_object() => Constant(true),
                (ChoiceKind::Optional { .. }, _) => operand.has_any_field(variant.list_keys()),
                (_, JsonForm::Object(object)) => build_required_keys_test(operand, object),
                _ => Constant(true),
            };
            Ok(build_variant_test(&self.new).build_conditional(
                compare_variant(&build_variant_test, variant)?,
                (!build_variant_test(&self.old)).and(later),
            ))
        })
    }
}

/// Builds the condition that the tag of `object` selects `variant`.
pub(crate) fn build_tag_test(object: &Operand, variant: &JsonShape) -> Condition {
    match variant
        .get_tag()
        .map(|tag| (object.select_field(&tag.name), tag.shape.constraints.first()))
    {
        Some((tag, Some(names))) => tag.matches_enum(names),
        _ => Constant(true),
    }
}

fn build_required_keys_test(operand: &Operand, object: &Object) -> Condition {
    let required = object.iter_fields_with_aliases().filter(|names| object.is_required(&names[0]));
    required.fold(Constant(true), |conjunction, names| {
        conjunction.and(operand.has_any_field(names.iter().map(|field| &*field.name)))
    })
}

impl JoinedNode<'_> {
    /// Whether every stored object has a non-null value for the field `name`.
    pub fn is_always_set(&self, name: &str) -> bool {
        self.get_property(name).is_some_and(|node| {
            !node.nullable && (self.is_required(name) || node.default.is_some())
        })
    }

    /// Returns the default that serde uses when `has()` is false for `field`.
    pub fn get_unset_value<'f>(&self, field: &'f Property) -> &'f FieldDefault {
        // With a schema default, only a null field is unset. serde does not apply Kubernetes'
        // upstream defaults.
        let is_filled_in =
            self.get_property(&field.name).is_some_and(|node| node.default.is_some());
        if is_filled_in || field.shape.inferred.default.is_some() {
            &FieldDefault::None
        } else {
            &field.default
        }
    }
}

/// Whether CEL's `==` on `node` is true exactly when both values deserialize to the same value of
/// `shape`.
pub(crate) fn is_equality_exact(node: &JoinedNode, shape: &JsonShape) -> bool {
    let is_exact = |node: Option<&JoinedNode>, shape: &JsonShape| {
        node.is_some_and(|node| is_equality_exact(node, shape))
    };
    match &shape.form {
        JsonForm::Any => false,
        // Untyped values are compared as stored. `analysis::immutable` accepts only those with a
        // single serialization.
        _ if node.is_untyped() => true,
        _ if shape.get_json_types().is_subset(JsonTypes::SCALAR) => {
            !shape.inferred.is_quantity
                && shape.inferred.synonyms.is_empty()
                && !matches!(
                    shape.get_string_equivalence(),
                    StringEquivalence::Uuid
                        | StringEquivalence::Timestamp(Precision::Second | Precision::Microsecond)
                )
        }
        JsonForm::List(items) => {
            // CEL's `==` ignores the order of a set or a keyed list, and is false for a set of
            // floats or timestamps that is compared with itself.
            let has_same_order_semantics = match node.list.map(|merge| merge.list_type) {
                None | Some(ListType::Atomic) => !shape.inferred.is_unordered,
                Some(ListType::Set) => {
                    shape.inferred.is_unordered
                        && items.get_json_types() != JsonTypes::NUMBER
                        && !items.inferred.is_instant
                }
                Some(ListType::Map) => false,
            };
            has_same_order_semantics && is_exact(node.items.as_deref(), items)
        }
        JsonForm::Object(Object { additional_properties: Some(values), .. }) => {
            is_exact(node.values.as_deref(), values)
        }
        JsonForm::Object(object) => {
            let has_single_encoding = |field: &Property| {
                let child = node.get_property(&field.name);
                field.is_read
                    && field.shape.docs.alias_of.is_empty()
                    && *node.get_unset_value(field) == FieldDefault::None
                    && child.is_some_and(|child| !child.nullable)
                    && is_exact(child, &field.shape)
            };
            node.prunes_unknown
                && node.common_shape.is_some()
                && object.choices.is_empty()
                && object.fields.iter().all(has_single_encoding)
        }
        _ => shape.get_json_types() == JsonTypes::LIST,
    }
}

impl Constraint {
    fn as_count(&self, expected: Count) -> Option<i64> {
        if let Constraint::Count(count, value) = *self {
            (count == expected).then_some(value)
        } else {
            None
        }
    }
}
