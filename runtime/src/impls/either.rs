use crate::StructuralSchema;

// A mirror type with the same JSON as `either::Either`.
#[derive(StructuralSchema)]
#[structural(crate = crate)]
#[expect(dead_code, reason = "only the schema of the type is used")]
enum Either<L, R> {
    Left(L),
    Right(R),
}

impl_same_shape! {
    #[L: StructuralSchema, R: StructuralSchema] either::Either<L, R> => Either<L, R>;
}
