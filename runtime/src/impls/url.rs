// There is no `format`: the API server's `uri` accepts a bare path, which `Url` rejects, and
// rejects some URLs that `Url` serializes.
impl_shapes! {
    url::Url => string_shape!("Url", Unchecked, pattern: crate::patterns::url::URL);
}
