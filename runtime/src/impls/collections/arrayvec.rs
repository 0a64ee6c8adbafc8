use crate::StructuralSchema;
use crate::shape::{Collection, Count, Marker, Ref, Shape};
use arrayvec::{ArrayString, ArrayVec};

// The capacity of an `ArrayString` is in bytes, and `maxLength` counts code points. So `maxLength`
// only bounds the cost of the rule that counts bytes.
impl_shapes! {
    #[T: StructuralSchema, const CAPACITY: usize] ArrayVec<T, CAPACITY> => Shape::Marked(
        Ref::new(&Shape::List(T::SHAPE, Collection::Sequence)),
        &[Marker::Count(Count::MAX_ITEMS, CAPACITY as i64)],
    );
    #[const CAPACITY: usize] ArrayString<CAPACITY> => Shape::Marked(
        Ref::new(&string_shape!("ArrayString")),
        &[Marker::Count(Count::MAX_LENGTH, CAPACITY as i64), Marker::MaxBytes(CAPACITY as i64)],
    );
}
