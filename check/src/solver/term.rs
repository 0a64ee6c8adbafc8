//! A normalized syntax tree of a rule, with its field references resolved.

use crate::cel::language::schema::{CelSchema, escape_reserved_word};
use crate::cel::language::syntax::{
    as_string_literal, get_subexpressions, iter_entries, iter_operands,
};
use crate::cel::language::types::CelKind;
use crate::diagnostics::field_pattern::{FieldPattern, PatternSegment};
use cel::IdedExpr;
use cel::common::ast::operators::{
    ADD, CONDITIONAL, EQUALS, IN, INDEX, LOGICAL_AND, LOGICAL_OR, OPT_INDEX, OPT_SELECT,
};
use cel::common::ast::{CallExpr, ComprehensionExpr, Expr, LiteralValue};
use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Term {
    Literal(Value),
    Read(FieldReference),
    Has(FieldReference),
    List(Vec<Term>),
    /// A call of a function or operator by its CEL name, with the receiver first. It also
    /// represents every expression that has no other variant.
    Call(String, Vec<Term>),
    /// A macro, its range, and its predicate.
    Macro(MacroKind, Box<Term>, Box<Term>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum MacroKind {
    All,
    Exists,
    ExistsOne,
    Filter,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum RuleVariable {
    New,
    Old,
    /// The variable of a macro, by the number of enclosing macro variables.
    Bound(usize),
}

/// A reference to a variable, or to a field nested in one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FieldReference {
    pub variable: RuleVariable,
    pub fields: Vec<String>,
    pub type_: FieldType,
    /// The type of a list's items or a map's values.
    pub element_type: Option<FieldType>,
    /// The path of the referenced values, relative to the rule's node.
    pub origin: Option<FieldPattern>,
}

/// The CEL type of a referenced field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FieldType {
    Builtin(CelKind),
    Object,
    IntOrString,
    /// The value is computed, or it may be null.
    Unknown,
}

impl Term {
    pub(super) fn new(tree: &IdedExpr, cel_schema: CelSchema, has_optional_old_self: bool) -> Term {
        TermBuilder {
            scope: VariableScope::new(cel_schema, Some(cel_schema), has_optional_old_self),
        }
        .build_term(tree)
    }

    /// Calls `visit` on this term and all its subterms.
    pub fn visit_subterms<'t>(&'t self, visit: &mut impl FnMut(&'t Term)) {
        visit(self);
        match self {
            Term::List(terms) | Term::Call(_, terms) => {
                terms.iter().for_each(|term| term.visit_subterms(visit))
            }
            Term::Macro(_, range, predicate) => {
                [range, predicate].iter().for_each(|term| term.visit_subterms(visit))
            }
            Term::Literal(_) | Term::Read(_) | Term::Has(_) => {}
        }
    }

    /// Returns this term with `self` and `oldSelf` swapped.
    pub fn swap_old_and_new(&self) -> Term {
        let swap_all = |terms: &[Term]| terms.iter().map(Term::swap_old_and_new).collect();
        let swap_variable = |reference: &FieldReference| match reference.variable {
            RuleVariable::New => {
                FieldReference { variable: RuleVariable::Old, ..reference.clone() }
            }
            RuleVariable::Old => {
                FieldReference { variable: RuleVariable::New, ..reference.clone() }
            }
            RuleVariable::Bound(_) => reference.clone(),
        };
        match self {
            Term::Literal(_) => self.clone(),
            Term::Read(reference) => Term::Read(swap_variable(reference)),
            Term::Has(reference) => Term::Has(swap_variable(reference)),
            Term::List(items) => Term::List(swap_all(items)),
            Term::Call(name, operands) => Term::Call(name.clone(), swap_all(operands)),
            Term::Macro(name, range, body) => {
                Term::Macro(*name, range.swap_old_and_new().into(), body.swap_old_and_new().into())
            }
        }
    }

    /// Splits `f(c ? a : b)` into `c` and `[f(a), f(b)]`, if the conditional is the receiver or
    /// the range of each enclosing term, which CEL always evaluates.
    pub fn split_conditional(&self) -> Option<(&Term, [Term; 2])> {
        match self {
            Term::Call(name, operands) => match (name.as_str(), &operands[..]) {
                (CONDITIONAL, [condition, if_true, if_false]) => {
                    Some((condition, [if_true.clone(), if_false.clone()]))
                }
                (LOGICAL_AND | LOGICAL_OR, _) | (_, []) => None,
                (_, [receiver, arguments @ ..]) => {
                    let (condition, branches) = receiver.split_conditional()?;
                    let build_call =
                        |branch| Term::Call(name.clone(), [&[branch], arguments].concat());
                    Some((condition, branches.map(build_call)))
                }
            },
            Term::Macro(name, range, predicate) => {
                let (condition, branches) = range.split_conditional()?;
                let build_macro = |branch| Term::Macro(*name, Box::new(branch), predicate.clone());
                Some((condition, branches.map(build_macro)))
            }
            _ => None,
        }
    }

    /// Returns the size of a string literal, of a list of literals, or of `{}`.
    pub fn get_literal_size(&self) -> Option<usize> {
        match self {
            Term::Literal(Value::String(text)) => Some(text.chars().count()),
            Term::List(items) => {
                items.iter().all(|item| matches!(item, Term::Literal(_))).then_some(items.len())
            }
            Term::Call(name, _) => (name == EMPTY_MAP).then_some(0),
            _ => None,
        }
    }

    /// Whether this term or a subterm calls the function `function_name`.
    pub fn calls_function(&self, function_name: &str) -> bool {
        let mut is_called = false;
        self.visit_subterms(&mut |term| {
            is_called |= matches!(term, Term::Call(name, _) if name == function_name)
        });
        is_called
    }

    pub fn collect_literals(&self) -> Vec<&Value> {
        let mut literals = Vec::new();
        self.visit_subterms(&mut |term| match term {
            Term::Literal(value) if !value.is_boolean() && !literals.contains(&value) => {
                literals.push(value)
            }
            _ => {}
        });
        literals
    }

    pub fn collect_references(&self) -> Vec<&FieldReference> {
        let mut references = Vec::new();
        self.visit_subterms(&mut |term| {
            if let Term::Read(reference) | Term::Has(reference) = term {
                references.push(reference);
            }
        });
        references
    }
}

/// An expression that reads a variable or a value nested in one.
#[derive(Clone)]
struct ResolvedReference<'s> {
    reference: FieldReference,
    schema: Option<CelSchema<'s>>,
    access: AccessKind,
}

/// How the value of a [`ResolvedReference`] expression relates to its `reference`.
#[derive(Clone, PartialEq)]
enum AccessKind {
    /// The expression is the value of `reference`.
    Direct,
    /// The expression is an optional that contains the value of `reference` if `has_value` is true.
    Optional { has_value: Term },
    /// `reference` cannot identify the value, as after a list index. Only `schema` is valid.
    Computed,
}

impl<'s> ResolvedReference<'s> {
    fn new(
        variable: RuleVariable,
        cel_schema: Option<CelSchema<'s>>,
        origin: Option<FieldPattern>,
    ) -> Self {
        let type_ = cel_schema.map_or(FieldType::Unknown, get_field_type);
        let member_type = cel_schema.and_then(CelSchema::get_element).map(get_field_type);
        ResolvedReference {
            reference: FieldReference {
                variable,
                fields: Vec::new(),
                type_,
                element_type: member_type,
                origin,
            },
            schema: cel_schema,
            access: AccessKind::Direct,
        }
    }

    /// Resolves `escaped_name` as a field of an object or as a key of a map.
    fn resolve_field(mut self, escaped_name: &str) -> Option<Self> {
        let parent = self.schema?;
        let (name, cel_schema) = match parent.to_kind() {
            Some(CelKind::Map) => (escaped_name.to_owned(), parent.get_element()?),
            _ => parent.find_escaped_field(&escape_reserved_word(escaped_name))?,
        };
        self.reference.origin = self.reference.origin.map(|origin| origin.join_field(&name));
        self.reference.fields.push(name);
        (self.reference.type_, self.reference.element_type) =
            (get_field_type(cel_schema), cel_schema.get_element().map(get_field_type));
        let access = match self.access {
            // Unlike an object, a map distinguishes a null value from a missing key.
            _ if parent.to_kind() == Some(CelKind::Map) && cel_schema.schema.nullable => {
                AccessKind::Computed
            }
            AccessKind::Optional { has_value } => {
                let operands = vec![has_value, Term::Has(self.reference.clone())];
                AccessKind::Optional { has_value: Term::Call(LOGICAL_AND.into(), operands) }
            }
            access => access,
        };
        Some(ResolvedReference { reference: self.reference, schema: Some(cel_schema), access })
    }
}

fn get_field_type(cel_schema: CelSchema) -> FieldType {
    match cel_schema.to_kind() {
        Some(kind) => FieldType::Builtin(kind),
        None if cel_schema.is_object() => FieldType::Object,
        None => FieldType::IntOrString,
    }
}

/// Resolves the field references in a rule against its schema.
pub(crate) struct VariableScope<'s> {
    /// `self`, `oldSelf`, and the variables of the enclosing macros.
    variables: Vec<(String, ResolvedReference<'s>)>,
}

impl<'s> VariableScope<'s> {
    /// Creates the scope of a rule. If `old_schema` is `None`, no field of `oldSelf` resolves.
    pub fn new(
        cel_schema: CelSchema<'s>,
        old_schema: Option<CelSchema<'s>>,
        has_optional_old_self: bool,
    ) -> Self {
        let root = |variable, cel_schema| {
            ResolvedReference::new(variable, cel_schema, Some(FieldPattern::default()))
        };
        let mut old = root(RuleVariable::Old, old_schema);
        if has_optional_old_self {
            old.access = AccessKind::Optional { has_value: Term::Has(old.reference.clone()) };
        }
        VariableScope {
            variables: vec![
                ("self".into(), root(RuleVariable::New, Some(cel_schema))),
                ("oldSelf".into(), old),
            ],
        }
    }

    pub fn len(&self) -> usize {
        self.variables.len()
    }

    pub fn truncate(&mut self, variable_count: usize) {
        self.variables.truncate(variable_count);
    }

    /// Returns the schema of the value that `expr` reads, if `expr` is a field reference.
    pub fn resolve_schema(&self, expr: &IdedExpr) -> Option<CelSchema<'s>> {
        self.resolve_reference(expr)?.schema
    }

    fn resolve_reference(&self, expr: &IdedExpr) -> Option<ResolvedReference<'s>> {
        match &expr.expr {
            Expr::Ident(name) => {
                Some(self.variables.iter().rfind(|(declared, _)| declared == name)?.1.clone())
            }
            Expr::Select(select) if !select.test => {
                self.resolve_reference(&select.operand)?.resolve_field(&select.field)
            }
            Expr::Call(call) => {
                match (call.func_name.as_str(), call.target.as_deref(), &call.args[..]) {
                    (operator @ (INDEX | OPT_INDEX | OPT_SELECT), _, [operand, key]) => {
                        let mut parent = self.resolve_reference(operand)?;
                        if operator != INDEX && parent.access == AccessKind::Direct {
                            parent.access =
                                AccessKind::Optional { has_value: Term::Literal(true.into()) };
                        }
                        match as_string_literal(key) {
                            Some(name) => parent.resolve_field(name),
                            None => Some(ResolvedReference {
                                schema: parent.schema?.get_element(),
                                access: AccessKind::Computed,
                                ..parent
                            }),
                        }
                    }
                    ("value", Some(optional), []) => {
                        let resolved = self.resolve_reference(optional)?;
                        let is_optional = matches!(resolved.access, AccessKind::Optional { .. });
                        let access =
                            if is_optional { AccessKind::Direct } else { AccessKind::Computed };
                        Some(ResolvedReference { access, ..resolved })
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    fn resolve_direct_reference(&self, expr: &IdedExpr) -> Option<ResolvedReference<'s>> {
        self.resolve_reference(expr).filter(|resolved| resolved.access == AccessKind::Direct)
    }

    /// Resolves a chain such as `self.?a.b` to its presence test and the field that it reads.
    fn resolve_optional_chain(&self, expr: &IdedExpr) -> Option<(Term, FieldReference)> {
        match self.resolve_reference(expr)? {
            ResolvedReference { access: AccessKind::Optional { has_value }, reference, .. } => {
                Some((has_value, reference))
            }
            _ => None,
        }
    }

    /// Resolves the list or map that a macro iterates over, skipping any `filter` calls on it and
    /// an empty fallback.
    fn resolve_range(&self, range: &IdedExpr) -> Option<ResolvedReference<'s>> {
        match &range.expr {
            Expr::Comprehension(comprehension)
                if matches!(recognize_macro(comprehension), Some((MacroKind::Filter, _))) =>
            {
                self.resolve_range(&comprehension.iter_range)
            }
            Expr::Call(call)
                if let (CONDITIONAL, [_, range, fallback]) = (&*call.func_name, &call.args[..])
                    && matches!(fallback.expr, Expr::List(_) | Expr::Map(_))
                    && get_subexpressions(fallback).is_empty() =>
            {
                self.resolve_range(range)
            }
            _ => self.resolve_reference(range),
        }
    }

    /// Declares the one or two iteration variables of `comprehension`.
    pub fn declare_loop_variables(&mut self, comprehension: &ComprehensionExpr) {
        let range = self.resolve_range(&comprehension.iter_range);
        let range_schema = range.as_ref().and_then(|range| range.schema);
        let is_map = range_schema.and_then(CelSchema::to_kind) == Some(CelKind::Map);
        let mut value_name = Some(&comprehension.iter_var);
        if is_map || comprehension.iter_var2.is_some() {
            let key = self.declare_variable(&comprehension.iter_var, None, None);
            if range_schema.is_some() {
                key.type_ = FieldType::Builtin(if is_map { CelKind::String } else { CelKind::Int });
            }
            value_name = comprehension.iter_var2.as_ref();
        }
        if let Some(name) = value_name {
            let element = range_schema.and_then(CelSchema::get_element);
            let range_origin = range
                .filter(|range| range.schema.is_some() && range.access == AccessKind::Direct)
                .and_then(|range| range.reference.origin);
            let origin = range_origin.map(|origin| {
                origin.join(if is_map { PatternSegment::Values } else { PatternSegment::Items })
            });
            let value = self.declare_variable(name, element, origin);
            if element.is_some_and(|element| element.schema.nullable && !element.is_object()) {
                value.type_ = FieldType::Unknown;
            }
        }
    }

    pub fn declare_accumulator(&mut self, comprehension: &ComprehensionExpr) {
        self.declare_variable(&comprehension.accu_var, None, None);
    }

    fn declare_variable(
        &mut self,
        name: &str,
        cel_schema: Option<CelSchema<'s>>,
        origin: Option<FieldPattern>,
    ) -> &mut FieldReference {
        let variable = RuleVariable::Bound(self.variables.len() - 2);
        &mut self
            .variables
            .push_mut((name.to_owned(), ResolvedReference::new(variable, cel_schema, origin)))
            .1
            .reference
    }
}

/// Converts a syntax tree to a [`Term`].
struct TermBuilder<'s> {
    scope: VariableScope<'s>,
}

impl TermBuilder<'_> {
    fn build_term(&mut self, expr: &IdedExpr) -> Term {
        if let Some(resolved) = self.scope.resolve_direct_reference(expr) {
            return Term::Read(resolved.reference);
        }
        match &expr.expr {
            Expr::Literal(literal) => build_literal(literal),
            Expr::Select(select) => match self.resolve_member(&select.operand, &select.field) {
                Some(member) => Term::Has(member),
                None => self.build_generic_call(
                    format!("{}.{}", if select.test { "has" } else { "" }, select.field),
                    expr,
                ),
            },
            Expr::List(list) if list.optional_indices.is_empty() => {
                Term::List(self.build_terms(get_subexpressions(expr)))
            }
            Expr::List(list) => {
                self.build_generic_call(format!("list{:?}", list.optional_indices), expr)
            }
            Expr::Call(call) => self
                .desugar_presence_test(call)
                .unwrap_or_else(|| self.build_generic_call(call.func_name.clone(), expr)),
            Expr::Comprehension(comprehension) => self.build_comprehension(comprehension),
            Expr::Ident(name) => match self.scope.resolve_reference(expr) {
                Some(old) => Term::Call("optional".into(), vec![Term::Read(old.reference)]),
                None => Term::Call(name.clone(), Vec::new()),
            },
            Expr::Map(map) => {
                let optional: Vec<_> = iter_entries(map).map(|entry| entry.optional).collect();
                self.build_generic_call(format!("map{optional:?}"), expr)
            }
            other => Term::Call(format!("{other:?}"), Vec::new()),
        }
    }

    fn resolve_member(&self, parent: &IdedExpr, name: &str) -> Option<FieldReference> {
        let member = self.scope.resolve_direct_reference(parent)?.resolve_field(name)?;
        (member.access == AccessKind::Direct).then_some(member.reference)
    }

    fn build_terms(&mut self, exprs: Vec<&IdedExpr>) -> Vec<Term> {
        exprs.into_iter().map(|expr| self.build_term(expr)).collect()
    }

    fn build_generic_call(&mut self, name: String, expr: &IdedExpr) -> Term {
        Term::Call(name, self.build_terms(get_subexpressions(expr)))
    }

    /// Rewrites `hasValue`, `orValue` and `in` on a map in terms of `has()`.
    fn desugar_presence_test(&mut self, call: &CallExpr) -> Option<Term> {
        match (call.func_name.as_str(), iter_operands(call).collect::<Vec<_>>().as_slice()) {
            ("hasValue", [optional]) => {
                self.scope.resolve_optional_chain(optional).map(|(has_value, _)| has_value)
            }
            ("orValue", [optional, fallback]) => {
                let (has_value, reference) = self.scope.resolve_optional_chain(optional)?;
                Some(Term::Call(
                    CONDITIONAL.into(),
                    vec![has_value, Term::Read(reference), self.build_term(fallback)],
                ))
            }
            (IN, [key, map]) if self.scope.resolve_schema(map)?.to_kind() == Some(CelKind::Map) => {
                self.resolve_member(map, as_string_literal(key)?).map(Term::Has)
            }
            _ => None,
        }
    }

    fn build_comprehension(&mut self, comprehension: &ComprehensionExpr) -> Term {
        let outer_variable_count = self.scope.len();
        let range = self.build_term(&comprehension.iter_range);
        let term = match recognize_macro(comprehension) {
            Some((name, predicate)) => {
                self.scope.declare_loop_variables(comprehension);
                Term::Macro(name, range.into(), self.build_term(predicate).into())
            }
            None => {
                let mut terms = vec![range, self.build_term(&comprehension.accu_init)];
                self.scope.declare_loop_variables(comprehension);
                self.scope.declare_accumulator(comprehension);
                terms.extend(self.build_terms(vec![
                    &comprehension.loop_cond,
                    &comprehension.loop_step,
                    &comprehension.result,
                ]));
                Term::Call(GENERIC_MACRO.into(), terms)
            }
        };
        self.scope.truncate(outer_variable_count);
        term
    }
}

/// The function name that represents every macro not listed in [`MacroKind`].
pub(crate) const GENERIC_MACRO: &str = "@fold";

/// The function name that represents the literal `{}`.
const EMPTY_MAP: &str = "map[]";

/// Returns the one-variable macro that the parser expanded to `comprehension`, and its predicate.
fn recognize_macro(comprehension: &ComprehensionExpr) -> Option<(MacroKind, &IdedExpr)> {
    fn as_call(expr: &IdedExpr) -> Option<(&str, &[IdedExpr])> {
        if let Expr::Call(call) = &expr.expr { Some((&call.func_name, &call.args)) } else { None }
    }
    let is_variable = |expr: &IdedExpr| match &expr.expr {
        Expr::Ident(name) => *name == comprehension.iter_var,
        _ => false,
    };
    match as_call(&comprehension.loop_step).filter(|_| comprehension.iter_var2.is_none())? {
        (LOGICAL_AND, [_, predicate]) => Some((MacroKind::All, predicate)),
        (LOGICAL_OR, [_, predicate]) => Some((MacroKind::Exists, predicate)),
        (CONDITIONAL, [predicate, ..])
            if matches!(as_call(&comprehension.result), Some((EQUALS, _))) =>
        {
            Some((MacroKind::ExistsOne, predicate))
        }
        (CONDITIONAL, [predicate, step, _]) => match as_call(step)? {
            (ADD, [_, added])
                if let [item] = get_subexpressions(added)[..]
                    && is_variable(item) =>
            {
                Some((MacroKind::Filter, predicate))
            }
            _ => None,
        },
        _ => None,
    }
}

fn build_literal(literal: &LiteralValue) -> Term {
    match literal {
        LiteralValue::Boolean(value) => Term::Literal((*value.inner()).into()),
        LiteralValue::Int(value) => Term::Literal((*value.inner()).into()),
        LiteralValue::UInt(value) => Term::Literal((*value.inner()).into()),
        LiteralValue::Double(value) if value.inner().is_finite() => {
            Term::Literal((*value.inner()).into())
        }
        LiteralValue::String(value) => Term::Literal(value.inner().into()),
        other => Term::Call(format!("{other:?}"), Vec::new()),
    }
}
