#[cfg(feature = "smol_str")]
impl_shapes! {
    smol_str::SmolStr => string_shape!("SmolStr");
}

#[cfg(feature = "smol_str-0_2")]
impl_shapes! {
    smol_str_0_2::SmolStr => string_shape!("SmolStr");
}
