//! Checks the `field_path` of a rule.

use super::resolver::{
    PathResolver, PathResult, PathSyntax, create_any_json_error, create_unknown_field_error,
    split_step,
};
use crate::const_str;
use crate::shape::cursor::ShapeCursor;
use crate::verify::error::message::CheckResult;

pub(crate) const fn check_field_path(cursor: ShapeCursor, path: &str) -> CheckResult {
    let (mut resolver, error) = (
        PathResolver::new(PathSyntax::FieldPath),
        message!("the `field_path` `{path}` on {here}", path),
    );
    if let Some(resource) = cursor.unwrap_shape().find_resource()
        && let Some((first, rest)) = split_step(path, PathSyntax::FieldPath)
        && const_str::is_metadata(first)
    {
        match split_step(rest, PathSyntax::FieldPath) {
            None if rest.is_empty() && resource.name.is_some() => return Ok(()),
            Some((name, rest))
                if rest.is_empty()
                    && resource.name.is_some()
                    && const_str::are_equal(name, "name") =>
            {
                return Ok(());
            }
            Some(_) => {
                return Err(error.append_text(&[
                    " points into the resource's `metadata`, where a CRD can only declare `name`. \
                     For `.metadata.name`, add `#[structural(resource(name(...)))]`. Otherwise \
                     remove `field_path`",
                ]));
            }
            None => {}
        }
    }
    match resolver.resolve_path(cursor, path) {
        PathResult::UnknownField(step, cursor) => {
            Err(create_unknown_field_error(error, step, cursor))
        }
        PathResult::Resolved if resolver.passes_any_json => Err(create_any_json_error(error)),
        PathResult::Resolved | PathResult::Unknown if !path.is_empty() => Ok(()),
        _ => Err(error.append_text(&[
            " is malformed. Write steps like `.name` or `['name']`, starting at the value that the \
             rule is on",
        ])),
    }
}
