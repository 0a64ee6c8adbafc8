//! Prints the CRDs of the example operator as YAML.

#[path = "operator/api/mod.rs"]
pub mod api;

fn main() -> Result<(), structural_schema_check::Violations> {
    print!("{}", structural_schema_check::to_yaml(&api::build_crds())?);
    Ok(())
}
