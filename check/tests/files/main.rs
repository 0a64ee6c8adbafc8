//! Tests reading, writing, checking and exporting files.
#![cfg(feature = "yaml")]

mod cluster_api;
mod committing;
mod json_schema;
mod manifests;
mod markdown;
mod reading;
#[path = "../support/mod.rs"]
mod support;
mod writing;
