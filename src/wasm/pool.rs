//! Starts the thread pool. `js/runtime/pool.ts` spawns its workers and has wasm-bindgen-rayon build it.

use wasm_bindgen::prelude::wasm_bindgen;
// Linking the crate exports its pool builder, and makes rayon spin where a page's main thread may not block.
#[cfg(target_feature = "atomics")]
use wasm_bindgen_rayon as _;

use crate::parallel;

/// Has operations count on `workers` threads, which may still be starting.
#[wasm_bindgen]
pub fn pool_expect(workers: usize) {
    parallel::set_workers(workers);
}

/// Lets a worker that has just started help with the operation that is under way.
#[wasm_bindgen]
pub fn pool_help() {
    parallel::attend_unasked();
}

/// Lets operations wake the workers, as the pool has been built.
#[wasm_bindgen]
pub fn pool_open() {
    parallel::allow_waking();
}

/// Uses at most `threads` threads, the caller included.
#[wasm_bindgen]
pub fn pool_limit(threads: usize) {
    parallel::set_threads(threads);
}

/// How many threads a large operation is cut for, the caller included.
#[wasm_bindgen]
pub fn pool_threads() -> usize {
    parallel::threads()
}

/// The address of the word that a worker sets to 1 when it has trapped.
#[wasm_bindgen]
pub fn pool_failure_flag() -> *mut u32 {
    parallel::WORKER_FAILED.as_ptr()
}
