//! Lowers a shape to a schema, in three stages:
//!
//! 1. `build` converts the shape to a `JsonShape`, which `model` defines.
//! 2. `join` merges the variants at each position into one node, and gives each variant a branch.
//! 3. `write` fills in the [`Schema`], with the CEL rules from `immutable`.

mod build;
mod immutable;
mod join;
mod model;
mod write;

use crate::Schema;
use crate::shape::{DeserializeMode, Ref, queries};
use join::merging::NodePosition;
use join::node::JoinedNode;
use model::error::LoweringResult;

/// Lowers `shape` to a schema. `as_root` is true if `shape` is not nested in another schema. A kube
/// root is otherwise lowered as an embedded resource.
pub(crate) fn lower_shape(shape: Ref, as_root: bool) -> LoweringResult<Schema> {
    let mut builder = build::ShapeBuilder::new(as_root && queries::is_kube_root(shape));
    let mut shape = builder.build_shape(shape.get(), DeserializeMode::Value)?;
    let resource = shape.resource.filter(|_| as_root);
    if let Some(resource) = resource {
        build::root::prepare_root(&mut builder, &mut shape, resource)?;
    }
    let mut joined = JoinedNode::from_shape(&shape)?;
    for path in resource.map_or(&[][..], |resource| resource.scale_paths) {
        joined.mark_scale_path(path);
    }
    joined.choose_merge_strategy(if resource.is_some() {
        NodePosition::ResourceRoot
    } else {
        NodePosition::Section
    });
    joined.remove_mergeable_defaults();
    joined.forbids_junctors = resource.is_some() && joined.get_property("status").is_some();
    let mut schema = Schema::default();
    joined.render_schema(&mut schema, true)?;
    if resource.is_some() {
        write::root::declare_branch_properties(&mut schema);
    }
    Ok(schema)
}
