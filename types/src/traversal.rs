//! Traversal of the nodes of a schema.

use crate::{AdditionalProperties, Schema};
use std::fmt::{self, Display, Formatter};

/// A keyword that holds a list of branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Junctor {
    /// Every branch must hold.
    AllOf,
    /// At least one branch must hold.
    AnyOf,
    /// Exactly one branch must hold.
    OneOf,
}

/// The edge from a node to a nested schema. It is displayed as in the API server's messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step<'a> {
    /// `properties[name]`
    Property(&'a str),
    /// `items`
    Items,
    /// `additionalProperties`
    Values,
    /// A branch of a junctor, such as `anyOf[0]`
    Branch(Junctor, usize),
    /// `not`
    Not,
}

impl Display for Step<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Step::Property(name) => write!(formatter, "properties[{name}]"),
            Step::Items => formatter.write_str("items"),
            Step::Values => formatter.write_str("additionalProperties"),
            Step::Branch(junctor, index) => write!(formatter, "{}[{index}]", junctor.name()),
            Step::Not => formatter.write_str("not"),
        }
    }
}

impl Schema {
    /// Returns the schema of a map's values, if `additionalProperties` is a schema.
    pub fn values(&self) -> Option<&Schema> {
        match &self.additional_properties {
            Some(AdditionalProperties::Schema(values)) => Some(values),
            _ => None,
        }
    }

    /// Iterates over the schemas of this node's fields, items and map values.
    pub fn children(&self) -> impl Iterator<Item = (Step<'_>, &Schema)> {
        let properties =
            self.properties.iter().map(|(name, property)| (Step::Property(name), property));
        let items = self.items.as_deref().map(|items| (Step::Items, items));
        properties.chain(items).chain(self.values().map(|values| (Step::Values, values)))
    }

    /// Iterates over the branches of this node's `allOf`, `anyOf`, `oneOf` and `not`.
    pub fn branches(&self) -> impl Iterator<Item = (Step<'_>, &Schema)> {
        let junctors = [
            (Junctor::AllOf, &self.all_of),
            (Junctor::AnyOf, &self.any_of),
            (Junctor::OneOf, &self.one_of),
        ];
        let listed = junctors.into_iter().flat_map(|(junctor, branches)| {
            branches
                .iter()
                .enumerate()
                .map(move |(index, branch)| (Step::Branch(junctor, index), branch))
        });
        listed.chain(self.not.as_deref().map(|not| (Step::Not, not)))
    }

    /// Iterates mutably over the schemas of [`children`](Self::children) and
    /// [`branches`](Self::branches).
    pub fn nested_mut(&mut self) -> impl Iterator<Item = &mut Schema> {
        let values = match &mut self.additional_properties {
            Some(AdditionalProperties::Schema(values)) => Some(&mut **values),
            _ => None,
        };
        let children = self.properties.values_mut().chain(self.items.as_deref_mut()).chain(values);
        children
            .chain(&mut self.all_of)
            .chain(&mut self.any_of)
            .chain(&mut self.one_of)
            .chain(self.not.as_deref_mut())
    }

    /// Calls `change` on this node and then on every nested schema, including branches.
    pub fn change_each(&mut self, change: &mut impl FnMut(&mut Schema)) {
        change(self);
        for nested in self.nested_mut() {
            nested.change_each(change);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn change_each_visits_every_nested_schema() {
        let mut schema: Schema = serde_json::from_value(json!({
            "properties": {"a": {}}, "items": {}, "additionalProperties": {},
            "allOf": [{}], "anyOf": [{}], "oneOf": [{}, {}], "not": {},
        }))
        .unwrap();
        schema.change_each(&mut |node| node.nullable = true);
        let changed = schema.children().chain(schema.branches()).filter(|(_, node)| node.nullable);
        let steps: Vec<_> = changed.map(|(step, _)| step.to_string()).collect();
        assert_eq!(
            steps.join(" "),
            "properties[a] items additionalProperties allOf[0] anyOf[0] oneOf[0] oneOf[1] not"
        );
    }
}
