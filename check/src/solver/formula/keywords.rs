//! Translates the keywords of a schema node to formulas.

use super::{Formula, FormulaArena, JsonKind, OpaqueTerm, Predicate, RequestMode};
use crate::go::format;
use crate::release::Feature;
use crate::server::value::number::{find_out_of_range_bound, truncate_to_i64};
use crate::solver::schema_node::{NodeRole, SchemaNode, parse_schema_literal};
use crate::solver::single_rule::{RuleOutcome, SingleRule};
use crate::solver::strings::DOMAIN_NAME_PATTERN;
use serde_json::{Number, json};
use std::cmp::Ordering;
use std::ptr;
use std::rc::Rc;
use std::sync::LazyLock;
use structural_schema_types::name_syntax::MAX_DOMAIN_LENGTH;
use structural_schema_types::{AdditionalProperties, ListType, Schema, Type};

/// The server's constraints on an embedded resource's metadata that a minimal generated value could
/// violate.
static EMBEDDED_METADATA_SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let time = json!({"format": "date-time"});
    parse_schema_literal(json!({"properties": {"metadata": {"properties": {
        "creationTimestamp": time,
        "deletionTimestamp": time,
        "ownerReferences": {"items": {"required": ["apiVersion", "kind", "name", "uid"]}},
        "managedFields": {"items": {"required": ["operation"], "properties": {
            "operation": {"enum": ["Apply", "Update"]},
            "fieldsType": {"enum": ["FieldsV1", ""]},
            "time": time,
        }}},
    }}}}))
});

/// One constraint of a node on a value that is present and not null.
#[derive(Clone, Copy)]
pub(crate) struct Constraint<'s> {
    pub source: ConstraintSource<'s>,
    pub formula: Formula,
    /// A predicate that runs the rule, if `formula` has an opaque part.
    pub rule_check: Option<Formula>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ConstraintSource<'s> {
    /// A keyword, by its name in the schema.
    Keyword(&'static str),
    /// A branch of `allOf`, by its index.
    Branch(usize),
    Required(&'s str),
    Rule(SingleRule<'s>),
}

/// A keyword inside a junctor, with the subschema that declares it.
pub(crate) type BranchKeyword<'s> = (&'s Schema, ConstraintSource<'s>);

impl<'s> FormulaArena<'s> {
    /// Builds the formula that every value stored at `node` satisfies, excluding the constraints of
    /// its children.
    pub fn build_validity(&self, node: SchemaNode<'s>) -> Formula {
        if let Some(cached) = self.validity_cache.borrow().get(&node) {
            return *cached;
        }
        let constraints = self.get_constraints(node);
        let constraints = constraints
            .iter()
            .flat_map(|constraint| [Some(constraint.formula), constraint.rule_check]);
        let defaulted = node.schema.properties.iter().filter(|(_, field)| field.default.is_some());
        let defaulted = defaulted.map(|(name, _)| self.build_required_constraint(name));
        let update_axioms =
            (self.mode == RequestMode::Update).then(|| self.build_update_axioms(node));
        let value = self.build_conjunction(
            constraints
                .flatten()
                .chain(defaulted)
                .chain(update_axioms)
                .chain([self.build_is_set()]),
        );
        let validity = self.build_null_constraint(node.can_store_null(), value);
        self.validity_cache.borrow_mut().insert(node, validity);
        validity
    }

    pub fn get_constraints(&self, node: SchemaNode<'s>) -> Rc<[Constraint<'s>]> {
        if let Some(cached) = self.constraint_cache.borrow().get(&node) {
            return cached.clone();
        }
        let mut constraints = self.translate_keywords(node.schema, &[]);
        let mut add = |keyword, formula| {
            constraints
                .push(Constraint::from_exact_formula(ConstraintSource::Keyword(keyword), formula))
        };
        if matches!(node.schema.list_type, Some(ListType::Set | ListType::Map)) {
            add(
                "x-kubernetes-list-type",
                !self.intern_predicate(Predicate::HasDuplicates(node.schema.list_map_keys.clone())),
            );
        }
        if node.is_resource() {
            add("x-kubernetes-embedded-resource", self.build_resource_constraint(node));
        }
        constraints.extend(node.iter_rules().filter_map(|rule| self.translate_rule(rule)));
        self.constraint_cache.borrow_mut().entry(node).or_insert(constraints.into()).clone()
    }

    pub fn find_constraint(
        &self,
        node: SchemaNode<'s>,
        source: ConstraintSource<'s>,
    ) -> Option<Constraint<'s>> {
        self.get_constraints(node).iter().find(|constraint| constraint.source == source).copied()
    }

    fn translate_rule(&self, rule: SingleRule<'s>) -> Option<Constraint<'s>> {
        if self.mode != RequestMode::Update && !rule.runs_on_create() {
            return None;
        }
        let existed = if self.mode == RequestMode::Update {
            self.build_has_old_value()
        } else {
            Formula::FALSE
        };
        let truth = self.translate_condition(&rule.build_term(), existed);
        let (formula, runtime_check) = match self.mode {
            RequestMode::CreateWithErrors => (
                !truth.when_false,
                !self.intern_predicate(Predicate::RuleResult(rule, RuleOutcome::Failed)),
            ),
            _ => (
                truth.when_true,
                self.intern_predicate(Predicate::RuleResult(rule, RuleOutcome::Passed)),
            ),
        };
        let formula =
            if rule.runs_on_create() { formula } else { self.build_implication(existed, formula) };
        let rule_check =
            (self.mode != RequestMode::Update && !self.is_exact(formula)).then_some(runtime_check);
        Some(Constraint { source: ConstraintSource::Rule(rule), formula, rule_check })
    }

    /// Builds a subset of the server's constraints on a resource, sufficient to generate a valid
    /// one.
    fn build_resource_constraint(&self, node: SchemaNode) -> Formula {
        let text = |name| self.build_field(name, self.build_min_size(JsonKind::String, 1));
        let metadata = match node.role {
            NodeRole::Root => {
                let name = self.build_conjunction([
                    self.build_matches(DOMAIN_NAME_PATTERN),
                    !self.build_min_size(JsonKind::String, MAX_DOMAIN_LENGTH + 1),
                ]);
                self.build_field("metadata", self.build_field("name", name))
            }
            _ => self.build_conjunction([
                self.translate_branch(&EMBEDDED_METADATA_SCHEMA),
                self.intern_predicate(Predicate::Opaque(OpaqueTerm::ValidResource)),
            ]),
        };
        self.build_conjunction([text("apiVersion"), text("kind"), metadata])
    }

    fn build_null_constraint(&self, accepts_null: bool, other: Formula) -> Formula {
        if accepts_null {
            self.build_disjunction([self.build_has_kind(JsonKind::Null), other])
        } else {
            self.build_conjunction([!self.build_has_kind(JsonKind::Null), other])
        }
    }

    fn build_required_constraint(&self, name: &str) -> Formula {
        self.build_implication(
            self.build_has_kind(JsonKind::Object),
            self.build_field(name, self.build_is_present()),
        )
    }

    /// Builds the formula for "a present value matches `branch`".
    pub fn translate_branch(&self, branch: &'s Schema) -> Formula {
        self.translate_partial_branch(branch, &[])
    }

    fn translate_partial_branch(
        &self,
        branch: &'s Schema,
        ignored: &[BranchKeyword<'s>],
    ) -> Formula {
        self.budget.consume_steps(8);
        let fields = branch.properties.iter();
        let fields = fields.map(|(name, field)| {
            self.build_field(
                name,
                self.build_implication(
                    self.build_is_present(),
                    self.translate_partial_branch(field, ignored),
                ),
            )
        });
        let items = branch
            .items
            .as_deref()
            .map(|items| !self.build_any_item(!self.translate_partial_branch(items, ignored)));
        let own_constraints =
            self.translate_keywords(branch, ignored).into_iter().filter(|constraint| {
                !ignored.iter().any(|(schema, source)| {
                    ptr::eq(*schema, branch) && *source == constraint.source
                })
            });
        let own_constraints = own_constraints.map(|constraint| constraint.formula);
        let accepts_null = branch.enum_.is_empty() && (branch.type_.is_none() || branch.nullable);
        self.build_null_constraint(
            accepts_null,
            self.build_conjunction(own_constraints.chain(fields).chain(items)),
        )
    }

    /// Returns the constraints of the keywords of `schema`, omitting the `ignored` keywords from
    /// its junctors.
    pub fn translate_keywords(
        &self,
        schema: &'s Schema,
        ignored: &[BranchKeyword<'s>],
    ) -> Vec<Constraint<'s>> {
        let mut constraints = Vec::new();
        let mut add = |keyword, formula: Option<Formula>| {
            constraints.extend(formula.map(|formula| {
                Constraint::from_exact_formula(ConstraintSource::Keyword(keyword), formula)
            }));
        };
        let restrict_to_strings = |predicate| {
            self.build_implication(
                self.build_has_kind(JsonKind::String),
                self.intern_predicate(predicate),
            )
        };
        let format = self.get_string_format(schema);
        add("type", self.build_type_constraint(schema, format.is_some()));
        add(
            "enum",
            (!schema.enum_.is_empty())
                .then(|| self.intern_predicate(Predicate::Enum(schema.enum_.clone()))),
        );
        let format = format.filter(|name| *name != "password");
        add(
            "format",
            format.map(|name| restrict_to_strings(Predicate::Format(name.replace('-', "")))),
        );
        add("format", format.is_none().then(|| self.build_format_range(schema)).flatten());
        add(
            "pattern",
            schema.pattern.clone().map(|source| restrict_to_strings(Predicate::Matches(source))),
        );
        add(
            "minimum",
            schema
                .minimum
                .map(|bound| self.build_bound(bound, Ordering::Less, schema.exclusive_minimum)),
        );
        add(
            "maximum",
            schema
                .maximum
                .map(|bound| self.build_bound(bound, Ordering::Greater, schema.exclusive_maximum)),
        );
        let factor = schema.multiple_of.and_then(Number::from_f64);
        add(
            "multipleOf",
            factor.map(|factor| {
                self.build_implication(
                    self.build_is_number(),
                    self.intern_predicate(Predicate::MultipleOf(factor)),
                )
            }),
        );
        for (kind, [min_keyword, max_keyword], min, max) in [
            (JsonKind::String, ["minLength", "maxLength"], schema.min_length, schema.max_length),
            (JsonKind::List, ["minItems", "maxItems"], schema.min_items, schema.max_items),
            (
                JsonKind::Object,
                ["minProperties", "maxProperties"],
                schema.min_properties,
                schema.max_properties,
            ),
        ] {
            add(
                min_keyword,
                min.map(|min| {
                    self.build_implication(
                        self.build_has_kind(kind),
                        self.build_min_size(kind, min.max(0) as usize),
                    )
                }),
            );
            add(
                max_keyword,
                max.map(|max| !self.build_min_size(kind, max.saturating_add(1).max(0) as usize)),
            );
        }
        if schema.additional_properties == Some(AdditionalProperties::Allowed(false)) {
            let unknown = self.build_none_of(schema.properties.keys().map(String::as_str));
            add("additionalProperties", Some(!self.build_any_entry(unknown, Formula::TRUE)));
        }
        let branches = |branches: &'s [Schema]| {
            branches
                .iter()
                .map(|branch| self.translate_partial_branch(branch, ignored))
                .collect::<Vec<_>>()
        };
        add(
            "anyOf",
            (!schema.any_of.is_empty()).then(|| self.build_disjunction(branches(&schema.any_of))),
        );
        add(
            "oneOf",
            (!schema.one_of.is_empty()).then(|| self.build_exactly_one(&branches(&schema.one_of))),
        );
        add("not", schema.not.as_deref().map(|branch| !self.translate_branch(branch)));
        let all_of = branches(&schema.all_of).into_iter().enumerate();
        constraints.extend(all_of.map(|(index, branch)| {
            Constraint::from_exact_formula(ConstraintSource::Branch(index), branch)
        }));
        constraints.extend(schema.required.iter().map(|name| {
            Constraint::from_exact_formula(
                ConstraintSource::Required(name),
                self.build_required_constraint(name),
            )
        }));
        constraints
    }

    /// Returns the format that the server enforces on the strings of `schema`.
    pub fn get_string_format(&self, schema: &'s Schema) -> Option<&'s str> {
        format::get_effective_format(schema, self.features)
            .filter(|name| format::find_object_validator(name, self.features).is_some())
    }

    /// Builds the range constraint of a numeric format such as `int32`, on the releases that
    /// enforce it.
    fn build_format_range(&self, schema: &Schema) -> Option<Formula> {
        /// The smallest number that an `f32` rounds to infinity.
        const F32_OVERFLOW_THRESHOLD: f64 = 3.402_823_567_797_336_6e38;
        let format = format::get_effective_format(schema, self.features);
        let build_within = |min, max| {
            self.build_conjunction([
                self.build_bound(min, Ordering::Less, true),
                self.build_bound(max, Ordering::Greater, true),
            ])
        };
        match format {
            _ if !self.features.has_feature(Feature::TypedFormats) => None,
            _ if find_out_of_range_bound(schema, format).is_some() => Some(!self.build_is_number()),
            Some("int32") => {
                Some(build_within(f64::from(i32::MIN) - 1.0, f64::from(i32::MAX) + 1.0))
            }
            Some("float") => Some(self.build_implication(
                self.build_has_kind(JsonKind::Float),
                build_within(-F32_OVERFLOW_THRESHOLD, F32_OVERFLOW_THRESHOLD),
            )),
            _ => None,
        }
    }

    pub fn build_is_number(&self) -> Formula {
        self.build_disjunction([
            self.build_has_kind(JsonKind::Integer),
            self.build_has_kind(JsonKind::Float),
        ])
    }

    /// Builds the `type` constraint of `schema`. The server also accepts a list for a string with a
    /// format, which is omitted because no object relies on it.
    fn build_type_constraint(&self, schema: &Schema, has_format: bool) -> Option<Formula> {
        let kinds: &[JsonKind] = match schema.type_ {
            _ if schema.int_or_string => &[JsonKind::Integer, JsonKind::String],
            Some(Type::String) => &[JsonKind::String],
            Some(Type::Integer) => &[JsonKind::Integer],
            Some(Type::Number) => &[JsonKind::Integer, JsonKind::Float],
            Some(Type::Boolean) => &[JsonKind::Boolean],
            Some(Type::Array) => &[JsonKind::List],
            Some(Type::Object) => &[JsonKind::Object],
            None if has_format => &[JsonKind::String, JsonKind::List],
            None => return None,
        };
        Some(self.build_disjunction(kinds.iter().map(|kind| self.build_has_kind(*kind))))
    }

    /// Builds the formula for "a number does not compare as `invalid_order` to `bound`". The server
    /// truncates `bound` for an integer.
    fn build_bound(&self, bound: f64, invalid_order: Ordering, is_exclusive: bool) -> Formula {
        let build_within = |bound: Number| {
            let equals_bound = is_exclusive.then(|| {
                self.intern_predicate(Predicate::Compares(Ordering::Equal, bound.clone()))
            });
            !self.build_disjunction(
                equals_bound
                    .into_iter()
                    .chain([self.intern_predicate(Predicate::Compares(invalid_order, bound))]),
            )
        };
        let truncated = build_within(truncate_to_i64(bound).into());
        match Number::from_f64(bound).filter(|_| truncate_to_i64(bound) as f64 != bound) {
            None => truncated,
            Some(exact) => self.build_conjunction([
                self.build_implication(self.build_has_kind(JsonKind::Integer), truncated),
                self.build_implication(self.build_has_kind(JsonKind::Float), build_within(exact)),
            ]),
        }
    }
}

impl<'s> Constraint<'s> {
    /// Returns the conjunction of `formula` and `rule_check`.
    pub fn build_full_formula(&self, arena: &FormulaArena) -> Formula {
        arena.build_conjunction(self.rule_check.into_iter().chain([self.formula]))
    }

    fn from_exact_formula(source: ConstraintSource<'s>, formula: Formula) -> Self {
        Constraint { source, formula, rule_check: None }
    }
}
