//! Infers the type of every subexpression, and resolves the overloads of every call.

use super::language::error::{CompileError, CompileErrorKind};
use super::language::schema::{self, CelSchema};
use super::language::signatures::{
    OVERLOADS_BY_NAME, Overload, find_named_type, get_required_feature,
};
use super::language::syntax::as_string_literal;
use super::language::types::{CelKind, CelType, TypeBindings};
use crate::diagnostics::violation::format_suggestion;
use crate::release::{Feature, FeatureSet};
use cel::IdedExpr;
use cel::common::ast::operators::OPT_SELECT;
use cel::common::ast::{CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, MapExpr};
use std::collections::HashMap;
use std::fmt::Display;

/// The maximum number of nodes in a type's tree. Each `map(x, {x: x})` doubles that number.
const MAX_TYPE_NODES: usize = 2048;

pub(crate) struct TypedExpression<'s> {
    /// The syntax tree, with qualified names such as `sets.contains` joined into one identifier.
    pub tree: IdedExpr,
    pub uses_old_self: bool,
    /// The release whose functions and syntax the expression may use.
    pub features: FeatureSet<'s>,
    types: HashMap<u64, CelType<'s>>,
    overloads: HashMap<u64, Vec<&'static Overload>>,
}

impl<'s> TypedExpression<'s> {
    pub fn get_type(&self, expr: &IdedExpr) -> &CelType<'s> {
        self.types.get(&expr.id).unwrap_or(&CelType::Dyn)
    }

    /// Returns the overloads that match `call`: several if an argument is `dyn`, and none for `.?`.
    pub fn get_overloads(&self, call: &IdedExpr) -> &[&'static Overload] {
        self.overloads.get(&call.id).map_or(&[], Vec::as_slice)
    }
}

/// Type-checks `tree` against the functions and the syntax that `features` allows in a new rule.
pub(crate) fn check_types<'s>(
    mut tree: IdedExpr,
    self_type: CelType<'s>,
    optional_old_self: bool,
    features: FeatureSet<'s>,
) -> Result<TypedExpression<'s>, CompileError> {
    let old_type =
        if optional_old_self { self_type.clone().into_optional() } else { self_type.clone() };
    let mut checker = TypeChecker {
        scope: vec![("self".into(), self_type), ("oldSelf".into(), old_type)],
        features,
        ..TypeChecker::default()
    };
    checker.infer_type(&mut tree)?;
    let TypeChecker { mut types, bindings, overloads, uses_old_self, .. } = checker;
    types.values_mut().for_each(|type_| {
        *type_ = bindings.resolve_type(type_).replace_variables(&|_| CelType::Dyn)
    });
    Ok(TypedExpression { tree, uses_old_self, features, types, overloads })
}

#[derive(Default)]
struct TypeChecker<'s> {
    features: FeatureSet<'s>,
    scope: Vec<(String, CelType<'s>)>,
    bindings: TypeBindings<'s>,
    types: HashMap<u64, CelType<'s>>,
    overloads: HashMap<u64, Vec<&'static Overload>>,
    uses_old_self: bool,
}

impl<'s> TypeChecker<'s> {
    /// Fails if the release lacks `feature`. `construct` names it in the error.
    fn require_feature(
        &self,
        feature: Option<Feature>,
        construct: impl Display,
    ) -> Result<(), CompileErrorKind> {
        match feature.filter(|feature| !self.features.has_feature(*feature)) {
            Some(missing_feature) => Err(CompileErrorKind::UnavailableFeature {
                construct: construct.to_string(),
                release: self.features.release,
                since: missing_feature.get_first_release(),
            }),
            None => Ok(()),
        }
    }

    fn infer_type(&mut self, expr: &mut IdedExpr) -> Result<CelType<'s>, CompileError> {
        if let Some(name) = get_qualified_name(expr).filter(|name| find_named_type(name).is_some())
        {
            expr.expr = Expr::Ident(name);
        }
        let id = expr.id;
        let create_error = |kind| CompileError { id, kind };
        let type_ = match &mut expr.expr {
            Expr::Literal(literal) => get_literal_kind(literal).into(),
            Expr::Ident(name) => self.infer_variable(name).map_err(create_error)?,
            Expr::Select(select) => {
                let operand = self.infer_type(&mut select.operand)?;
                let field =
                    self.infer_selection(&operand, &select.field, false).map_err(create_error)?;
                if select.test { CelKind::Bool.into() } else { field }
            }
            Expr::Call(call) => self.infer_call(id, call)?,
            Expr::List(list) => {
                let mut item = None;
                for (index, element) in list.elements.iter_mut().enumerate() {
                    self.infer_element(
                        element,
                        list.optional_indices.binary_search(&index).is_ok(),
                        &mut item,
                    )?;
                }
                CelType::Builtin(CelKind::List, vec![self.unwrap_or_new_variable(item)])
            }
            Expr::Map(map) => self.infer_map(map)?,
            Expr::Comprehension(comprehension) => self.infer_comprehension(comprehension)?,
            _ => return Err(create_error(CompileErrorKind::ObjectConstructor)),
        };
        if type_.count_nodes() > MAX_TYPE_NODES {
            return Err(create_error(CompileErrorKind::TypeTooLarge { limit: MAX_TYPE_NODES }));
        }
        self.types.insert(id, type_.clone());
        Ok(type_)
    }

    fn infer_variable(&mut self, name: &mut String) -> Result<CelType<'s>, CompileErrorKind> {
        if name.starts_with('.') {
            name.remove(0);
        }
        self.uses_old_self |= name == "oldSelf";
        let declared = self
            .scope
            .iter()
            .rev()
            .find(|(candidate, _)| candidate == name)
            .map(|(_, type_)| type_.clone());
        if declared.is_none() && find_named_type(name).is_some() {
            self.require_feature(get_required_feature(name), format_args!("type `{name}`"))?;
        }
        declared
            .or_else(|| Some(CelType::Builtin(CelKind::Type, vec![find_named_type(name)?])))
            .ok_or_else(|| {
                let fields = match &self.scope[0].1 {
                    CelType::Object(object) => object
                        .find_escaped_field(name)
                        .map(|_| format!("; did you mean `self.{name}`?")),
                    _ => None,
                };
                let hint = fields.unwrap_or_else(|| {
                    format_suggestion(name, self.scope.iter().map(|(candidate, _)| candidate))
                });
                CompileErrorKind::UnknownVariable { name: name.clone(), hint }
            })
    }

    fn infer_selection(
        &mut self,
        operand: &CelType<'s>,
        field: &str,
        is_optional: bool,
    ) -> Result<CelType<'s>, CompileErrorKind> {
        let operand = self.bindings.resolve_type(operand);
        let selected = match operand.unwrap_optional().unwrap_or(&operand) {
            CelType::Builtin(CelKind::Map, parameters) => parameters[1].clone(),
            CelType::Object(object) => {
                let escaped = schema::escape_reserved_word(field);
                let (_, selected) = object
                    .find_escaped_field(&escaped)
                    .ok_or_else(|| create_field_error(*object, field))?;
                if escaped != field && !self.features.has_feature(Feature::UnescapedReservedWords) {
                    return Err(CompileErrorKind::UnescapedReservedWord {
                        name: field.to_owned(),
                        escaped: escaped.into_owned(),
                    });
                }
                selected.to_cel_type()
            }
            unresolved @ (CelType::Dyn | CelType::Variable(_)) => self.bind_to_dyn(unresolved),
            other => {
                return Err(CompileErrorKind::FieldOfNonObject {
                    name: field.to_owned(),
                    operand_type: other.to_string(),
                });
            }
        };
        Ok(if is_optional || operand.unwrap_optional().is_some() {
            selected.into_optional()
        } else {
            selected
        })
    }

    /// Binds `unresolved` to `dyn`, so that no later use can narrow it.
    fn bind_to_dyn(&mut self, unresolved: &CelType<'s>) -> CelType<'s> {
        self.bindings.unify_types(&[CelType::Dyn], std::slice::from_ref(unresolved));
        CelType::Dyn
    }

    fn infer_call(&mut self, id: u64, call: &mut CallExpr) -> Result<CelType<'s>, CompileError> {
        let create_error = |kind| CompileError { id, kind };
        let mut operands =
            call.args.iter_mut().map(|arg| self.infer_type(arg)).collect::<Result<Vec<_>, _>>()?;
        if let (OPT_SELECT, [_, field]) = (call.func_name.as_str(), call.args.as_slice()) {
            return self
                .infer_selection(&operands[0], as_string_literal(field).unwrap_or_default(), true)
                .map_err(create_error);
        }
        let namespace = call.target.as_deref().and_then(get_qualified_name);
        let qualified =
            namespace.as_ref().map(|namespace| format!("{namespace}.{}", call.func_name));
        if let Some(name) = qualified.filter(|name| OVERLOADS_BY_NAME.contains_key(name.as_str())) {
            (call.func_name, call.target) = (name, None);
        }
        let name = call.func_name.trim_start_matches('.');
        let Some(candidates) = OVERLOADS_BY_NAME.get(name) else {
            let prefix = namespace.filter(|name| {
                !name.contains('.') && self.scope.iter().all(|(candidate, _)| candidate != name)
            });
            return Err(create_error(create_function_error(
                &prefix.map_or(name.into(), |prefix| format!("{prefix}.{name}")),
                self.features,
            )));
        };
        let source_name = if name == "@sortByAssociatedKeys" { "sortBy" } else { name };
        self.require_feature(get_required_feature(name), format_args!("function `{source_name}`"))
            .map_err(create_error)?;
        if let Some(receiver) = &mut call.target {
            operands.insert(0, self.infer_type(receiver)?);
        }
        let is_method = call.target.is_some();
        let (mut result, mut matching_overloads) = (None, Vec::new());
        for overload in candidates.iter().filter(|overload| overload.is_method == is_method) {
            let first = self.bindings.create_variables(2);
            let instantiate = |type_: &CelType<'s>| {
                type_.replace_variables(&|variable| CelType::Variable(first + variable))
            };
            if self.bindings.unify_types(
                &operands,
                &overload.parameters.iter().map(instantiate).collect::<Vec<_>>(),
            ) {
                let result_type = self.bindings.resolve_type(&instantiate(&overload.result));
                result = Some(if result.is_none_or(|previous| previous == result_type) {
                    result_type
                } else {
                    CelType::Dyn
                });
                matching_overloads.push(*overload);
            }
        }
        self.overloads.insert(id, matching_overloads);
        let operands = || {
            operands.iter().map(|operand| self.bindings.resolve_type(operand)).collect::<Vec<_>>()
        };
        result.ok_or_else(|| {
            create_error(create_overload_error(source_name, is_method, &operands(), candidates))
        })
    }

    /// Infers the type of the literal's element `expr`, and generalizes `common` to include it.
    fn infer_element(
        &mut self,
        expr: &mut IdedExpr,
        is_optional: bool,
        common: &mut Option<CelType<'s>>,
    ) -> Result<(), CompileError> {
        let mut type_ = self.infer_type(expr)?;
        if is_optional && type_ != CelType::Dyn {
            let error = || {
                CompileError::new(
                    expr,
                    CompileErrorKind::ExpectedOptional { found: type_.to_string() },
                )
            };
            type_ = type_.unwrap_optional().ok_or_else(error)?.clone();
        }
        *common = Some(match common.take() {
            None => type_,
            Some(previous)
                if self
                    .bindings
                    .unify_types(std::slice::from_ref(&previous), std::slice::from_ref(&type_)) =>
            {
                previous.select_more_general(type_)
            }
            Some(_) => CelType::Dyn,
        });
        Ok(())
    }

    fn unwrap_or_new_variable(&mut self, candidate: Option<CelType<'s>>) -> CelType<'s> {
        candidate.unwrap_or_else(|| CelType::Variable(self.bindings.create_variables(1)))
    }

    fn infer_map(&mut self, map: &mut MapExpr) -> Result<CelType<'s>, CompileError> {
        let (mut key, mut value) = (None, None);
        for entry in &mut map.entries {
            if let EntryExpr::MapEntry(entry) = &mut entry.expr {
                self.infer_element(&mut entry.key, false, &mut key)?;
                self.infer_element(&mut entry.value, entry.optional, &mut value)?;
            }
        }
        Ok(CelType::Builtin(
            CelKind::Map,
            vec![self.unwrap_or_new_variable(key), self.unwrap_or_new_variable(value)],
        ))
    }

    fn infer_comprehension(
        &mut self,
        comprehension: &mut ComprehensionExpr,
    ) -> Result<CelType<'s>, CompileError> {
        if [Some(&comprehension.iter_var), comprehension.iter_var2.as_ref()]
            .into_iter()
            .flatten()
            .any(|name| name == "__result__")
        {
            return Err(CompileError::new(
                &comprehension.iter_range,
                CompileErrorKind::ReservedMacroVariable,
            ));
        }
        let feature = comprehension.iter_var2.as_ref().map(|_| Feature::TwoVariableMacros);
        self.require_feature(feature, "macro with two variables")
            .map_err(|kind| CompileError::new(&comprehension.iter_range, kind))?;
        let range = self.infer_type(&mut comprehension.iter_range)?;
        let accumulator = self.infer_type(&mut comprehension.accu_init)?;
        let (first, second) = match self.bindings.resolve_type(&range) {
            CelType::Builtin(CelKind::List, item) if comprehension.iter_var2.is_some() => {
                (CelKind::Int.into(), item[0].clone())
            }
            CelType::Builtin(CelKind::List, item) => (item[0].clone(), CelType::Dyn),
            CelType::Builtin(CelKind::Map, entry) => (entry[0].clone(), entry[1].clone()),
            unresolved @ (CelType::Dyn | CelType::Variable(_)) => {
                (self.bind_to_dyn(&unresolved), CelType::Dyn)
            }
            other => {
                return Err(CompileError::new(
                    &comprehension.iter_range,
                    CompileErrorKind::NotIterable { found: other.to_string() },
                ));
            }
        };
        let outer = self.scope.len();
        self.scope.push((comprehension.accu_var.clone(), accumulator.clone()));
        self.scope.push((comprehension.iter_var.clone(), first));
        self.scope.extend(comprehension.iter_var2.clone().map(|name| (name, second)));
        self.infer_type(&mut comprehension.loop_cond)?;
        let step = self.infer_type(&mut comprehension.loop_step)?;
        self.bindings.unify_types(&[accumulator], &[step]);
        self.scope.truncate(outer + 1);
        let result = self.infer_type(&mut comprehension.result)?;
        self.scope.truncate(outer);
        Ok(self.bindings.resolve_type(&result))
    }
}

fn get_literal_kind(literal: &LiteralValue) -> CelKind {
    match literal {
        LiteralValue::Boolean(_) => CelKind::Bool,
        LiteralValue::Bytes(_) => CelKind::Bytes,
        LiteralValue::Double(_) => CelKind::Double,
        LiteralValue::Int(_) => CelKind::Int,
        LiteralValue::Null => CelKind::Null,
        LiteralValue::String(_) => CelKind::String,
        LiteralValue::UInt(_) => CelKind::Uint,
    }
}

/// Returns the dotted name of `expr`, such as `a.b.c`.
fn get_qualified_name(expr: &IdedExpr) -> Option<String> {
    match &expr.expr {
        Expr::Ident(name) => Some(name.trim_start_matches('.').to_owned()),
        Expr::Select(select) if !select.test => {
            Some(get_qualified_name(&select.operand)? + "." + &select.field)
        }
        _ => None,
    }
}

fn create_field_error(object: CelSchema, field: &str) -> CompileErrorKind {
    if object.get_property(field).is_some_and(|property| !property.is_visible()) {
        return CompileErrorKind::UntypedField { name: field.to_owned() };
    }
    // The most likely mistake is a correct but unescaped name, so also compare the JSON names.
    let list_escaped_names = || {
        object
            .iter_property_names()
            .filter_map(|name| Some((name, schema::escape_field_name(name)?)))
    };
    let starts_with_field = |name: &str| name.split(['-', '.', '/']).next() == Some(field);
    let hint = match list_escaped_names()
        .find(|(name, _)| !format_suggestion(field, [name]).is_empty() || starts_with_field(name))
    {
        Some((name, escaped)) if name != escaped => format!("; did you mean `{escaped}`?"),
        _ => format_suggestion(field, list_escaped_names().map(|(_, escaped)| escaped)),
    };
    let hint = if hint.is_empty() && object.is_implicit() {
        "; rules can access only `name` and `generateName`".to_owned()
    } else {
        hint
    };
    CompileErrorKind::UnknownField { name: field.to_owned(), hint }
}

fn create_function_error(name: &str, features: FeatureSet) -> CompileErrorKind {
    let macros = [
        "has",
        "all",
        "exists",
        "exists_one",
        "map",
        "filter",
        "transformList",
        "transformMap",
        "optMap",
    ];
    if macros.contains(&name) {
        return CompileErrorKind::InvalidMacroArguments { name: name.to_owned() };
    }
    let hint = format_suggestion(name, OVERLOADS_BY_NAME.keys().chain(&macros));
    CompileErrorKind::UnknownFunction { name: name.to_owned(), release: features.release, hint }
}

fn create_overload_error(
    name: &str,
    is_method: bool,
    operands: &[CelType],
    candidates: &[&Overload],
) -> CompileErrorKind {
    let signature = |is_method, types: &[CelType]| {
        let types: Vec<_> = types.iter().map(CelType::to_string).collect();
        match types.split_first() {
            Some((receiver, arguments)) if is_method => {
                format!("`{receiver}.{name}({})`", arguments.join(", "))
            }
            _ => format!("`{name}({})`", types.join(", ")),
        }
    };
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) {
        let candidate: Vec<_> = candidates
            .iter()
            .map(|candidate| signature(candidate.is_method, &candidate.parameters))
            .collect();
        return CompileErrorKind::NoMatchingOverload {
            signature: signature(is_method, operands),
            candidates: candidate,
        };
    }
    let operand_types = operands.iter().map(CelType::to_string).collect();
    let hint = match operands {
        [.., CelType::Object(_), CelType::Object(_)] => {
            ": objects at different schema nodes have different types"
        }
        _ => "",
    };
    CompileErrorKind::InvalidOperands {
        operator: name.replace(['_', '@'], ""),
        operand_types,
        hint,
    }
}
