//! A generated Cargo package that a test compiles outside the workspace.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

pub struct ScratchPackage {
    pub directory: PathBuf,
}

impl ScratchPackage {
    /// Writes `manifest`, the workspace's `Cargo.lock` and an empty `src/` to `directory`. The text
    /// `RUNTIME` in `manifest` is replaced with the path of the `structural-schema` crate.
    pub fn new(directory: PathBuf, manifest: &str) -> ScratchPackage {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
        _ = fs::remove_dir_all(directory.join("src"));
        fs::create_dir_all(directory.join("src")).unwrap();
        let manifest = manifest.replace("RUNTIME", &workspace.join("runtime").to_string_lossy());
        fs::write(directory.join("Cargo.toml"), manifest).unwrap();
        fs::copy(workspace.join("Cargo.lock"), directory.join("Cargo.lock")).unwrap();
        ScratchPackage { directory }
    }

    /// Writes `source` to `src/{file_name}`.
    pub fn write_source(&self, file_name: &str, source: &str) {
        fs::write(self.directory.join("src").join(file_name), source).unwrap();
    }

    /// Runs cargo with `arguments` in `directory`, with `directory/target` as the target directory.
    pub fn run_cargo(&self, arguments: &[&str]) -> Output {
        Command::new(env!("CARGO"))
            .args(arguments)
            .env("CARGO_TARGET_DIR", self.directory.join("target"))
            .current_dir(&self.directory)
            .output()
            .unwrap()
    }
}
