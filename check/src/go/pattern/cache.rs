//! Compiles each pattern once, for all checkers and threads.

use super::PatternError;
use super::regex::{MAX_COMPILED_BYTES, Regex};
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};

/// The size limit of the shared cache, in bytes. Rules can compute patterns at run time, so the
/// number of patterns is unbounded.
const MAX_CACHED_BYTES: usize = 256 << 20;
/// The number of bytes that each cache entry uses in addition to its pattern and its automaton.
const OVERHEAD_BYTES: usize = 1024;

type CompileResult = Result<Arc<Regex>, PatternError>;

/// The compiled patterns by source text. No result depends on its contents.
#[derive(Default)]
struct SharedCache {
    entries: HashMap<Box<str>, CacheEntry>,
    total_bytes: usize,
}

#[derive(Default)]
struct CacheEntry {
    /// The compile result. One thread initializes it without the cache's lock, while the others
    /// wait.
    result: Arc<OnceLock<CompileResult>>,
    bytes: usize,
}

static SHARED_CACHE: LazyLock<RwLock<SharedCache>> = LazyLock::new(RwLock::default);

/// Compiles `pattern`, or returns it from the shared cache.
pub(crate) fn compile_regex(pattern: &str) -> CompileResult {
    let cached = (SHARED_CACHE.read().unwrap_or_else(PoisonError::into_inner).entries.get(pattern))
        .and_then(|entry| entry.result.get().cloned());
    cached.unwrap_or_else(|| {
        let lock_cache = || SHARED_CACHE.write().unwrap_or_else(PoisonError::into_inner);
        let cell = lock_cache().entries.entry(pattern.into()).or_default().result.clone();
        let result = cell.get_or_init(|| Regex::compile_pattern(pattern).map(Arc::new));
        lock_cache().record_size(pattern, measure_entry(pattern, result));
        result.clone()
    })
}

fn measure_entry(pattern: &str, result: &CompileResult) -> usize {
    pattern.len() + OVERHEAD_BYTES + result.as_ref().map_or(0, |regex| regex.measure_size())
}

impl SharedCache {
    /// Sets the size of the entry for `pattern`. If the cache is then too large, it evicts
    /// arbitrary entries until a quarter is free, so that most patterns of a larger set still hit.
    fn record_size(&mut self, pattern: &str, bytes: usize) {
        let Some(entry) = self.entries.get_mut(pattern) else { return };
        self.total_bytes += bytes;
        self.total_bytes -= std::mem::replace(&mut entry.bytes, bytes);
        if self.total_bytes > MAX_CACHED_BYTES {
            self.entries.retain(|other, entry| {
                let is_kept = self.total_bytes <= MAX_CACHED_BYTES / 4 * 3 || **other == *pattern;
                self.total_bytes -= if is_kept { 0 } else { entry.bytes };
                is_kept
            });
        }
    }
}

/// The patterns whose compilation was already charged to a check.
///
/// A check that limits its work owns a `PatternCache`, so that it is charged for each pattern
/// regardless of the contents of the shared cache.
#[derive(Default)]
pub(crate) struct PatternCache {
    charged_patterns: RefCell<HashSet<Box<str>>>,
}

impl PatternCache {
    /// Compiles `pattern`. Also returns its compiled size in bytes, or 0 if an earlier call already
    /// returned that size.
    pub fn compile_with_size(&self, pattern: &str) -> (CompileResult, usize) {
        let (result, mut charged) = (compile_regex(pattern), self.charged_patterns.borrow_mut());
        if charged.contains(pattern) {
            return (result, 0);
        }
        charged.insert(pattern.into());
        let is_too_large = matches!(result, Err(PatternError::CompiledTooLarge { .. }));
        let bytes = if is_too_large { MAX_COMPILED_BYTES } else { measure_entry(pattern, &result) };
        (result, bytes)
    }
}
