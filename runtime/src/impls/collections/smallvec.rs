use crate::StructuralSchema;

#[cfg(feature = "smallvec")]
impl_same_shape! {
    #[A: smallvec::Array<Item: StructuralSchema>] smallvec::SmallVec<A> => [A::Item];
}

#[cfg(feature = "smallvec-2")]
impl_same_shape! {
    #[T: StructuralSchema, const INLINE: usize] smallvec_2::SmallVec<T, INLINE> => [T];
}
