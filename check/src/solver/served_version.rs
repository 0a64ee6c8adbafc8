//! A served version of a CRD, for generating and validating objects.

use super::formula::{Formula, FormulaArena};
use super::schema_node::{NodeRole, SchemaNode};
use super::search::{Solver, SolverResult};
use crate::diagnostics::path::FieldPath;
use crate::diagnostics::violation::{Reason, Violations};
use crate::server::checker::Checker;
use crate::server::crd::{CrdDefinition, Subresources};
use serde_json::Value;
use std::mem;

/// A valid CRD with its subresources detached, so that a create also validates an object's status.
pub(crate) struct SolverCrd {
    checker: Checker,
    /// The detached subresources of each version.
    subresources: Vec<Subresources>,
}

#[derive(Clone, Copy)]
pub(crate) struct ServedVersion<'c> {
    pub name: &'c str,
    pub root: SchemaNode<'c>,
    pub subresources: &'c Subresources,
    /// The index in the CRD's `spec.versions`.
    pub index: usize,
    checker: &'c Checker,
}

impl SolverCrd {
    pub fn new(mut checker: Checker) -> Self {
        for schema in checker.definition.schemas.iter_mut().flatten() {
            schema.root.change_each(&mut |node| (node.title, node.description) = (None, None));
        }
        let versions = checker.definition.spec.versions.iter_mut();
        SolverCrd {
            subresources: versions.map(|version| mem::take(&mut version.subresources)).collect(),
            checker,
        }
    }

    /// Restores the subresources and returns the checker. Its titles and descriptions stay removed,
    /// which does not affect validation.
    pub fn into_checker(mut self) -> Checker {
        for (version, subresources) in
            self.checker.definition.spec.versions.iter_mut().zip(self.subresources)
        {
            version.subresources = subresources;
        }
        self.checker
    }

    pub fn get_definition(&self) -> &CrdDefinition {
        &self.checker.definition
    }

    pub fn iter_served_versions(&self) -> impl Iterator<Item = ServedVersion<'_>> {
        let versions = self.get_definition().spec.versions.iter().enumerate();
        versions.filter(|(_, version)| version.served).filter_map(|(index, version)| {
            let schema = self.get_definition().get_schema(index)?;
            let (root, subresources) =
                (SchemaNode::new_root(&schema.root, &schema.rules), &self.subresources[index]);
            Some(ServedVersion {
                name: &version.name,
                root,
                subresources,
                index,
                checker: &self.checker,
            })
        })
    }
}

impl<'c> ServedVersion<'c> {
    pub fn format_api_version(self) -> String {
        format!("{}/{}", self.checker.definition.spec.group, self.name)
    }

    fn get_type_fields(self) -> [(&'static str, Value); 2] {
        [
            ("apiVersion", self.format_api_version().into()),
            ("kind", self.checker.definition.spec.names.kind.as_str().into()),
        ]
    }

    /// Builds "the object has this version's `apiVersion` and `kind`".
    fn build_type_constraint(self, arena: &FormulaArena<'c>) -> Formula {
        arena.build_conjunction(
            self.get_type_fields()
                .map(|(name, value)| arena.build_field(name, arena.build_equals(&value))),
        )
    }

    /// Finds an object, in its stored form, that satisfies `goal`.
    pub fn find_object(self, solver: &Solver<'c>, goal: Formula) -> SolverResult<Value> {
        solver.run_query(
            self.root,
            solver.arena.build_conjunction([goal, self.build_type_constraint(&solver.arena)]),
        )
    }

    /// Builds the constraint that this version imposes on a value at `node`.
    pub fn build_node_constraint(self, arena: &FormulaArena<'c>, node: SchemaNode) -> Formula {
        if node.role == NodeRole::Root { self.build_type_constraint(arena) } else { Formula::TRUE }
    }

    /// Returns `object` with this version's `apiVersion` and `kind`.
    pub fn set_type_fields(self, mut object: Value) -> Value {
        if let Value::Object(fields) = &mut object {
            fields.extend(self.get_type_fields().map(|(name, value)| (name.to_owned(), value)));
        }
        object
    }

    /// Returns `object` as the server would store it, as an update of `previous` if given.
    pub fn admit_object(
        self,
        object: &impl serde::Serialize,
        previous: Option<&Value>,
    ) -> Result<Value, Violations> {
        self.checker.object(object, previous)
    }

    /// Returns the fields that the server prunes from `object`.
    pub fn find_pruned_fields(self, object: &Value) -> Vec<FieldPath> {
        let violations = self.checker.unknown_fields(object).err().into_iter().flatten();
        violations
            .filter(|violation| violation.reason == Reason::UnknownField)
            .map(|violation| violation.path)
            .collect()
    }

    /// Returns `object` without the fields that equal their defaults.
    pub fn strip_defaults(self, mut object: Value) -> Value {
        self.root.omit_defaults(&mut object);
        object
    }
}
