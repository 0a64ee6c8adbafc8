use crate::StructuralSchema;
use crate::shape::{Collection, Shape};
use indexmap::{IndexMap, IndexSet};

// The API server sorts object keys, so the order of an `IndexMap` is lost. The order of an
// `IndexSet` is stored.
impl_shapes! {
    #[K: StructuralSchema, V: StructuralSchema, S] IndexMap<K, V, S> =>
        Shape::Map { key: K::SHAPE, value: V::SHAPE };
    #[T: StructuralSchema, S] IndexSet<T, S> => Shape::List(T::SHAPE, Collection::OrderedSet);
}
