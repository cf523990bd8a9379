//! The only code that knows wasm-bindgen: the call frame, the heap, and the start of the pool.

pub(crate) mod apart;
mod argument;
mod calls;
mod frame;
pub(crate) mod heap;
mod parsing;
mod pool;
mod reader;
mod reply;
mod shortcut;
