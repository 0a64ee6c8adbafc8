//! Test settings from environment variables.

use std::str::FromStr;

/// Parses the environment variable `name`, or returns `default` if it is unset.
pub fn read_env_number<T: FromStr>(name: &str, default: T) -> T {
    std::env::var(name).map_or(default, |text| {
        text.parse().unwrap_or_else(|_| panic!("{name} must be a number, but is {text:?}"))
    })
}
