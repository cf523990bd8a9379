//! Starts the thread pool. `js/runtime/pool.ts` spawns its workers and has wasm-bindgen-rayon build it.

use wasm_bindgen::prelude::wasm_bindgen;
// Linking the crate exports its pool builder, and makes rayon spin where a page's main thread may not block.
#[cfg(target_feature = "atomics")]
use wasm_bindgen_rayon as _;

use crate::parallel;

/// Lets operations use the pool, which has been built with `workers` threads.
#[wasm_bindgen]
pub fn pool_open(workers: usize) {
    parallel::set_workers(workers);
}

/// Uses at most `threads` threads, the caller included.
#[wasm_bindgen]
pub fn pool_limit(threads: usize) {
    parallel::set_threads(threads);
}

/// How many threads a large operation runs on, the caller included.
#[wasm_bindgen]
pub fn pool_threads() -> usize {
    parallel::threads()
}

/// The address of the word that a worker sets to 1 when it has trapped.
#[wasm_bindgen]
pub fn pool_failure_flag() -> *mut u32 {
    parallel::WORKER_FAILED.as_ptr()
}
