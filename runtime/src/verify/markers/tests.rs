use super::{MarkerTarget, check_marker_list};
use crate::StructuralSchema;
use crate::shape::cursor::ShapeCursor;
use crate::shape::simple_limits::are_limits_satisfiable;
use crate::shape::*;

#[test]
fn are_limits_satisfiable_accepts_subset_of_full_check() {
    let shapes =
        [String::SHAPE, char::SHAPE, <Option<Vec<u8>>>::SHAPE, u8::SHAPE, i64::SHAPE, f64::SHAPE];
    let restricted_shapes = [
        <std::num::NonZeroI8>::SHAPE,
        <std::collections::BTreeSet<bool>>::SHAPE,
        std::net::Ipv4Addr::SHAPE,
    ];
    let mut markers = vec![Marker::Pattern("a")];
    for value in [-1, 0, 1, 300, (1 << 53) + 1, i64::MAX] {
        let counts = [Count::MIN_LENGTH, Count::MAX_LENGTH, Count::MIN_ITEMS, Count::MAX_ITEMS];
        markers.extend(counts.map(|count| Marker::Count(count, value)));
        for number in
            [value as f64, value as f64 + 0.5].map(|float| Number::new(float, value.into(), 8))
        {
            let bounds = [Bound::MINIMUM, Bound::MAXIMUM, Bound::EXCLUSIVE_MAXIMUM];
            markers.extend(bounds.map(|bound| Marker::Bound(bound, number)));
        }
    }
    let mut accepted_count = 0;
    for shape in shapes.into_iter().chain(restricted_shapes) {
        for pair in markers
            .iter()
            .flat_map(|first| markers.iter().map(|second| vec![*first, *second].leak()))
        {
            if are_limits_satisfiable(shape.get(), pair) {
                let marked = Ref::new(Box::leak(Box::new(Shape::Marked(shape, pair))));
                assert!(
                    check_marker_list(
                        pair,
                        &MarkerTarget::from_cursor(ShapeCursor::new(marked)),
                        &mut 0
                    )
                    .is_ok()
                );
                accepted_count += 1;
            }
        }
    }
    assert!(accepted_count > 100, "{accepted_count}");
}
