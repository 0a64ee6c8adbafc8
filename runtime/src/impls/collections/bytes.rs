// serde_json writes bytes as a list of numbers.
impl_same_shape! {
    bytes::Bytes => [u8];
    bytes::BytesMut => [u8];
}
