//! A field together with the constraints that its ancestors impose on it.

use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use crate::solver::SchemaNode;
use crate::solver::formula::{Formula, FormulaArena};
use crate::solver::term::Term;
use serde_json::Value;
use std::rc::Rc;
use structural_schema_types::{ListType, Schema, Step};

/// The variants that enclose a field: formulas about its ancestors, each with the ancestor's depth.
pub(super) type EnclosingVariants = Vec<(usize, Formula)>;

pub(super) struct FieldContext<'s> {
    pub node: SchemaNode<'s>,
    pub path: FieldPattern,
    ancestors: Vec<SchemaNode<'s>>,
    /// The subschemas of the ancestors' junctors that constrain this field.
    pub branch_schemas: Vec<&'s Schema>,
    /// The rules of this node and its ancestors, each with the depth of its node.
    rules: Vec<(usize, Rc<Term>)>,
    /// Whether an ancestor can reject a value that `node` accepts.
    pub is_constrained: bool,
    /// Whether an ancestor has an `enum`.
    is_in_enum: bool,
}

/// The location of a [`FieldContext`]'s value in one object.
pub(super) struct ValueLocation {
    /// The JSON pointer to the value.
    pub pointer: String,
    /// Whether the value is inside an item that must differ from other items of its list.
    pub has_unique_siblings: bool,
}

impl<'s> FieldContext<'s> {
    pub fn new_root(node: SchemaNode<'s>) -> Self {
        let rules = node.iter_rules().map(|rule| (0, rule.build_term().into())).collect();
        FieldContext {
            node,
            path: FieldPattern::default(),
            ancestors: Vec::new(),
            branch_schemas: Vec::new(),
            rules,
            is_constrained: false,
            is_in_enum: false,
        }
    }

    pub fn create_child(&self, segment: PatternSegment, node: SchemaNode<'s>) -> Self {
        let get_child_schema = |schema: &'s Schema| match &segment {
            PatternSegment::Field(name) => schema.properties.get(name),
            PatternSegment::Items => schema.items.as_deref(),
            PatternSegment::Values => None,
        };
        let schemas = self.collect_schemas();
        let branch_schemas: Vec<_> =
            schemas.iter().copied().skip(1).filter_map(get_child_schema).collect();
        let node_rules =
            node.iter_rules().map(|rule| (self.path.0.len() + 1, rule.build_term().into()));
        let parent = self.node.schema;
        FieldContext {
            node,
            ancestors: self.ancestors.iter().copied().chain([self.node]).collect(),
            rules: self.rules.iter().cloned().chain(node_rules).collect(),
            is_constrained: self.is_constrained
                || !parent.validations.is_empty()
                || parent.max_properties.is_some()
                || parent.branches().next().is_some(),
            is_in_enum: self.is_in_enum || schemas.iter().any(|schema| !schema.enum_.is_empty()),
            path: self.path.join(segment),
            branch_schemas,
        }
    }

    /// Returns the node's schema, followed by every branch that constrains this field, at any
    /// depth.
    pub fn collect_schemas(&self) -> Vec<&'s Schema> {
        let mut schemas: Vec<_> =
            [self.node.schema].into_iter().chain(self.branch_schemas.iter().copied()).collect();
        let mut next = 0;
        while let Some(schema) = schemas.get(next).copied() {
            schemas.extend(schema.branches().map(|(_, branch)| branch));
            next += 1;
        }
        schemas
    }

    /// Returns the literals of the rules that read this field.
    pub fn collect_rule_literals(&self) -> Vec<&Value> {
        let reads_field = |depth: usize, rule: &Term| {
            rule.collect_references()
                .iter()
                .flat_map(|reference| &reference.origin)
                .any(|origin| origin.0 == self.path.0[depth..])
        };
        self.rules
            .iter()
            .filter(|(depth, rule)| reads_field(*depth, rule))
            .flat_map(|(_, rule)| rule.collect_literals())
            .collect()
    }

    /// Whether the server validates this field independently of the rest of the object, apart from
    /// [list uniqueness](ValueLocation).
    pub fn is_independent(&self) -> bool {
        let mut ancestor_rules = self.rules.iter().filter(|(depth, _)| *depth < self.path.0.len());
        self.branch_schemas.is_empty()
            && !self.is_in_enum
            && !self.node.is_resource()
            && !self.node.is_in_metadata()
            && !ancestor_rules.any(|(depth, rule)| depends_on_path(rule, &self.path.0[*depth..]))
    }

    /// Builds a formula for each variant of this field's value: each value of a tag, and each
    /// branch of a junctor.
    pub fn build_variant_formulas(&self, arena: &FormulaArena<'s>) -> Vec<Formula> {
        let schema = self.node.schema;
        let tags = schema
            .required
            .iter()
            .filter_map(|name| Some((name, &schema.properties.get(name)?.enum_)));
        let tags = tags.filter(|(_, members)| members.len() > 1);
        let mut variants: Vec<_> = tags
            .flat_map(|(name, members)| {
                members.iter().map(|member| arena.build_field(name, arena.build_equals(member)))
            })
            .collect();
        for schema in [schema].iter().chain(&self.branch_schemas) {
            add_branches(arena, schema, Formula::TRUE, &mut variants);
        }
        let mut seen = std::collections::BTreeSet::new();
        variants.retain(|variant| seen.insert(*variant));
        variants
    }

    /// Builds a goal for each depth from the root down: the value at that depth contains this
    /// field, which satisfies `inner`.
    pub fn build_goals(
        &self,
        arena: &FormulaArena<'s>,
        variants: &EnclosingVariants,
        inner: Formula,
    ) -> Vec<Formula> {
        let add_variants = |depth: usize, goal| {
            arena.build_conjunction(
                variants
                    .iter()
                    .filter(|variant| variant.0 == depth)
                    .map(|variant| variant.1)
                    .chain([goal]),
            )
        };
        let mut goals = vec![add_variants(self.ancestors.len(), inner)];
        for (depth, (parent, segment)) in self.ancestors.iter().zip(&self.path.0).enumerate().rev()
        {
            goals.push(add_variants(
                depth,
                arena.build_child(*parent, segment, goals[goals.len() - 1]),
            ));
        }
        goals.reverse();
        goals
    }

    /// Finds the value in `object` that satisfies `goals`.
    pub fn locate_value(
        &self,
        arena: &FormulaArena<'s>,
        goals: &[Formula],
        object: &Value,
    ) -> Option<ValueLocation> {
        let (mut pointer, mut value, mut has_unique_siblings) = (String::new(), object, false);
        for ((parent, segment), goal) in self.ancestors.iter().zip(&self.path.0).zip(&goals[1..]) {
            let satisfies_goal = |member: &Value| arena.may_satisfy(*goal, Some(member));
            has_unique_siblings |=
                matches!(parent.schema.list_type, Some(ListType::Set | ListType::Map))
                    && value.get(1).is_some();
            let step;
            (step, value) = match segment {
                PatternSegment::Field(name) => (name.clone(), value.get(name)?),
                PatternSegment::Items => value
                    .as_array()?
                    .iter()
                    .enumerate()
                    .find(|(_, item)| satisfies_goal(item))
                    .map(|(index, item)| (index.to_string(), item))?,
                PatternSegment::Values => {
                    let mut entries = value
                        .as_object()?
                        .iter()
                        .filter(|(key, _)| parent.iter_field_names().all(|name| name != *key));
                    entries
                        .find(|(_, value)| satisfies_goal(value))
                        .map(|(key, value)| (key.clone(), value))?
                }
            };
            pointer = join_pointer(&pointer, &step);
        }
        Some(ValueLocation { pointer, has_unique_siblings })
    }
}

/// Returns the JSON pointer to `member` of the value at `parent`.
pub(crate) fn join_pointer(parent: &str, member: &str) -> String {
    format!("{parent}/{}", member.replace('~', "~0").replace('/', "~1"))
}

/// Returns `object` with `value` at the JSON `pointer`.
pub(crate) fn replace_value(object: &Value, pointer: &str, value: Value) -> Value {
    let mut object = object.clone();
    if let Some(slot) = object.pointer_mut(pointer) {
        *slot = value;
    }
    object
}

/// Whether the value at `path` can affect the outcome of `rule`.
fn depends_on_path(rule: &Term, path: &[PatternSegment]) -> bool {
    // A rule refers to a map's value by its key.
    let may_overlap = |(left, other): (&PatternSegment, &PatternSegment)| {
        left == other || [left, other].contains(&&PatternSegment::Values)
    };
    let mut depends = false;
    rule.visit_subterms(&mut |term| {
        // A reference without an origin is derived from other references that have one.
        if let Term::Read(reference) | Term::Has(reference) = term
            && let Some(FieldPattern(origin)) = &reference.origin
        {
            let only_tests_ancestor = matches!(term, Term::Has(_)) && origin.len() < path.len();
            depends |= !only_tests_ancestor && origin.iter().zip(path).all(may_overlap);
        }
    });
    depends
}

fn add_branches<'s>(
    arena: &FormulaArena<'s>,
    schema: &'s Schema,
    outer: Formula,
    variants: &mut Vec<Formula>,
) {
    schema.all_of.iter().for_each(|branch| add_branches(arena, branch, outer, variants));
    for branches in [&schema.any_of, &schema.one_of] {
        let formulas: Vec<_> =
            branches.iter().map(|branch| arena.translate_branch(branch)).collect();
        // A branch that consists only of a `not` represents all the other variants.
        let is_variant = |branch: &Schema| {
            branch.branches().any(|(step, _)| step != Step::Not)
                || Schema { not: None, ..branch.clone() } != Schema::default()
        };
        let is_implication = !branches.iter().all(is_variant);
        for (branch, formula) in
            branches.iter().zip(&formulas).filter(|(branch, _)| is_variant(branch))
        {
            let other_formulas =
                formulas.iter().filter(|other| *other != formula && !schema.any_of.is_empty());
            let with_branch = arena.build_conjunction([outer, *formula]);
            let exclusive =
                arena.build_conjunction(other_formulas.map(|other| !*other).chain([with_branch]));
            let with_branch = if is_implication { exclusive } else { with_branch };
            variants.extend([exclusive, with_branch]);
            add_branches(arena, branch, with_branch, variants);
        }
    }
}
