//! Writes a branch as the keywords of a schema.

use super::nodes;
use crate::Schema;
use crate::lower::join::branch::{Branch, BranchJunctor};
use crate::lower::model::sort_and_dedup;

impl Branch<'_> {
    /// Writes this branch to `node`, which is outside any junctor. The `properties` and `items` of
    /// `node` declare types, so the branch's constraints on them go into an `allOf`.
    pub fn write_on_node(mut self, node: &mut Schema) {
        if !self.properties.is_empty() || !self.items.is_empty() {
            let nested = Branch {
                properties: std::mem::take(&mut self.properties),
                items: std::mem::take(&mut self.items),
                ..Branch::default()
            };
            self.junctors.push(BranchJunctor::All(nested));
        }
        self.write_keywords(node);
    }

    fn write_keywords(&self, schema: &mut Schema) {
        self.constraints.iter().for_each(|constraint| constraint.write_keywords(schema));
        if !self.required.is_empty() {
            let names = schema
                .required
                .iter()
                .map(String::as_str)
                .chain(self.required.iter().copied())
                .collect();
            schema.required = sort_and_dedup(names).into_iter().map(String::from).collect();
        }
        for (name, branch) in &self.properties {
            branch.write_keywords(nodes::get_or_insert_property(schema, name));
        }
        for branch in &self.items {
            branch.write_keywords(nodes::get_or_insert_child(&mut schema.items));
        }
        for junctor in &self.junctors {
            junctor.write_keywords(schema);
        }
    }
}

impl BranchJunctor<'_> {
    fn write_keywords(&self, schema: &mut Schema) {
        let (list, branches) = match self {
            BranchJunctor::OnlyKeys { allowed, declared } => {
                let is_forbidden = |key: &&str| allowed.binary_search(key).is_err();
                let forbidden = declared.iter().copied().filter(is_forbidden);
                return Branch::from_any_required_key(forbidden).negate().write_keywords(schema);
            }
            BranchJunctor::Not(branch) if schema.not.is_none() => {
                return branch.write_keywords(nodes::get_or_insert_child(&mut schema.not));
            }
            BranchJunctor::One(branches) if schema.one_of.is_empty() => {
                (&mut schema.one_of, &branches[..])
            }
            BranchJunctor::Any(branches) if schema.any_of.is_empty() => {
                (&mut schema.any_of, &branches[..])
            }
            BranchJunctor::All(branch) => (&mut schema.all_of, std::slice::from_ref(branch)),
            _ => return self.write_keywords(nodes::push_branch(&mut schema.all_of)),
        };
        list.reserve_exact(branches.len());
        branches.iter().for_each(|branch| branch.write_keywords(nodes::push_branch(list)));
    }
}
