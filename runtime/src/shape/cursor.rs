//! Unwraps `Option`s, named types and markers from a shape, and iterates over its markers.

use super::summary::MAX_DEPTH;
use super::*;

/// A shape, and the enclosing shape whose `items(...)` or `values(...)` may add markers to it.
#[derive(Clone, Copy)]
pub(crate) struct ShapeCursor {
    pub shape: Ref,
    /// The outermost shape with nested markers. `depth` counts the containers between `root` and
    /// `shape`.
    root: Ref,
    depth: u16,
}

#[derive(Clone, Copy)]
pub(crate) struct UnwrappedShape {
    pub cursor: ShapeCursor,
    /// The shape without its `Option`, named type and marker wrappers.
    pub body: &'static Shape,
    /// The type whose body is `body`.
    pub owner: Option<&'static NamedType>,
    /// The name of the outermost named type, or an empty string.
    name: &'static str,
    pub in_option: bool,
    /// Whether serde accepts a missing field for this value.
    pub optional: bool,
    pub marked: bool,
    /// `times` and `owner` of the outermost unrolled edge among the wrappers.
    pub unrolled: Option<(u32, &'static NamedType)>,
    /// Whether the wrappers form a cycle, as in `struct A(Box<A>)`.
    pub is_cyclic: bool,
}

impl ShapeCursor {
    pub const fn new(shape: Ref) -> ShapeCursor {
        ShapeCursor { shape, root: shape, depth: 0 }
    }

    pub const fn unwrap_shape(self) -> UnwrappedShape {
        let mut unwrapped = UnwrappedShape {
            cursor: self,
            body: self.shape.get(),
            owner: None,
            name: "",
            in_option: false,
            optional: false,
            marked: self.depth > 0,
            unrolled: None,
            is_cyclic: false,
        };
        let (mut is_required, mut name_count) = (false, 0);
        loop {
            unwrapped.body = match unwrapped.body {
                Shape::Named(named) => {
                    name_count += 1;
                    if name_count == 1 {
                        unwrapped.name = named.name;
                    } else if name_count > MAX_DEPTH {
                        return UnwrappedShape {
                            body: &Shape::Any,
                            marked: false,
                            is_cyclic: true,
                            ..unwrapped
                        };
                    }
                    unwrapped.owner = Some(named);
                    &named.body
                }
                Shape::Option(inner) => {
                    unwrapped.optional |= !is_required;
                    unwrapped.in_option = true;
                    inner.get()
                }
                Shape::Marked(inner, _) => {
                    unwrapped.marked = true;
                    inner.get()
                }
                Shape::Required(inner) => {
                    is_required = true;
                    inner.get()
                }
                Shape::Unrolled { inner, times, owner } => {
                    if unwrapped.unrolled.is_none() {
                        unwrapped.unrolled = Some((*times, *owner));
                    }
                    inner.get()
                }
                Shape::TupleItems([inner, ..]) | Shape::Converted { read: inner, .. } => {
                    inner.get()
                }
                _ => return unwrapped,
            };
        }
    }
}

impl UnwrappedShape {
    /// Returns the cursor for `shape`, the item type of this list or the value type of this map.
    pub const fn get_element_cursor(&self, shape: Ref) -> ShapeCursor {
        let mut markers = self.iter_markers();
        while let Some(marker) = markers.next() {
            if matches!(marker, Marker::Items(_) | Marker::Values(_)) {
                return ShapeCursor { shape, root: self.cursor.root, depth: self.cursor.depth + 1 };
            }
        }
        ShapeCursor::new(shape)
    }

    pub const fn iter_markers(&self) -> MarkerIter {
        let next = if self.marked { Some(self.cursor.root.get()) } else { None };
        MarkerIter { pending: &[], next, depth: self.cursor.depth }
    }

    /// Returns the most restrictive limit of this `kind`.
    pub const fn get_count_limit(&self, kind: Count) -> Option<i64> {
        let mut tightest = None;
        let mut markers = self.iter_markers();
        while let Some(marker) = markers.next() {
            if let Marker::Count(count, value) = *marker
                && count.upper == kind.upper
                && count.unit as u8 == kind.unit as u8
                && !matches!(tightest, Some(current) if (current < value) == kind.upper)
            {
                tightest = Some(value);
            }
        }
        tightest
    }

    /// Returns the first marker that is not allowed in a `oneOf` branch.
    pub const fn find_extension(&self) -> Option<&'static Marker> {
        let mut markers = self.iter_markers();
        while let Some(marker) = markers.next() {
            if marker.is_extension() {
                return Some(marker);
            }
        }
        None
    }

    pub const fn find_resource(&self) -> Option<&'static Resource> {
        let mut markers = self.iter_markers();
        while let Some(marker) = markers.next() {
            if let Marker::Resource(resource) = marker {
                return Some(resource);
            }
        }
        None
    }

    /// Whether custom code serializes or deserializes the value, and is not declared `lossless`.
    pub const fn is_converted(&self) -> bool {
        let mut markers = self.iter_markers();
        while let Some(marker) = markers.next() {
            match marker {
                Marker::Lossless | Marker::Discriminants(_) => return false,
                Marker::Hint(Hint::Declared) => return true,
                _ => {}
            }
        }
        false
    }

    pub const fn is_quantity(&self) -> bool {
        has_marker!(self, Marker::Hint(Hint::Quantity))
    }

    /// Whether the value is a Rust set with a `min_items` of 2 or more. Duplicates would count
    /// towards that limit, so the API server must reject them.
    pub const fn requires_unique_items(&self) -> bool {
        matches!(self.body, Shape::List(_, Collection::Set | Collection::OrderedSet))
            && matches!(self.get_count_limit(Count::MIN_ITEMS), Some(2..))
    }

    /// Whether the value is a struct without flattened fields, so that each key belongs to exactly
    /// one field.
    pub const fn is_struct_without_flatten(&self) -> bool {
        matches!(self.body, Shape::Struct(struct_shape)
            if struct_shape.flags & StructFlags::FLATTENS == 0)
    }

    /// Whether the value may be any JSON, and has no rule or other extension.
    pub const fn is_any_json(&self) -> bool {
        matches!(self.body, Shape::Any) && self.find_extension().is_none()
    }

    /// Returns the name of the Rust type, for error messages.
    pub const fn get_type_name(&self) -> &'static str {
        match self.body {
            _ if !self.name.is_empty() => self.name,
            Shape::Integer(Integer { name, .. })
            | Shape::Float(Float { name, .. })
            | Shape::String(StringType { name, .. }) => name,
            Shape::Boolean => "bool",
            _ => "",
        }
    }
}

/// Iterates over the markers of an [`UnwrappedShape`], outermost first.
pub(crate) struct MarkerIter {
    pending: &'static [Marker],
    next: Option<&'static Shape>,
    /// The number of containers between `next` and the value whose markers are returned.
    depth: u16,
}

impl MarkerIter {
    pub const fn next(&mut self) -> Option<&'static Marker> {
        loop {
            if let [marker, rest @ ..] = self.pending {
                self.pending = rest;
                return Some(marker);
            }
            let Some(shape) = self.next else { return None };
            self.next = match shape {
                Shape::Marked(inner, markers) => {
                    self.pending = get_nested_markers(markers, self.depth);
                    Some(inner.get())
                }
                Shape::Named(named) => Some(&named.body),
                Shape::Option(inner)
                | Shape::Required(inner)
                | Shape::Unrolled { inner, .. }
                | Shape::TupleItems([inner, ..])
                | Shape::Converted { read: inner, .. } => Some(inner.get()),
                Shape::List(inner, _) | Shape::Map { value: inner, .. } if self.depth > 0 => {
                    self.depth -= 1;
                    Some(inner.get())
                }
                _ => None,
            };
        }
    }
}

/// Returns the `markers` that are nested in `depth` levels of `items` or `values`.
const fn get_nested_markers(markers: &'static [Marker], depth: u16) -> &'static [Marker] {
    if depth == 0 {
        return markers;
    }
    for_each!(for marker in markers {
        if let Marker::Items(inner) | Marker::Values(inner) = marker {
            return get_nested_markers(inner, depth - 1);
        }
    });
    &[]
}

/// Returns the field's `shape` without the hint that the derive adds for `with`, `opaque` or
/// `from_json_schema`.
pub(crate) const fn strip_declared_hint(shape: Ref) -> &'static Shape {
    match shape.get() {
        Shape::Marked(inner, [Marker::Hint(Hint::Declared)]) => inner.get(),
        shape => shape,
    }
}

/// Returns the deserialized shape of a type or variant body, without its own markers.
pub(crate) const fn strip_markers(shape: &'static Shape) -> &'static Shape {
    match shape {
        Shape::Marked(inner, _)
        | Shape::Unrolled { inner, .. }
        | Shape::Converted { read: inner, .. } => strip_markers(inner.get()),
        _ => shape,
    }
}
