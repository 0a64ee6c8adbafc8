//! Differential tests of the offline checker against a real API server, on seeded random input.
//!
//! The checker uses the server's release, so `cargo xtask live --kubernetes 1.29.4` tests
//! `Release::V1_29`. `CHECK_CASES` sets the number of cases in each test, and `CHECK_SEED` the
//! seed.

mod comparison;
mod crds;
mod objects;
mod patches;
mod printer_columns;
mod requests;
mod rules;
mod schema_generator;
mod string_generator;
mod versions;
