//! The only code that knows wasm-bindgen: the call frame and the start of the pool.

mod pool;
