//! The public Rust API, natively and in a browser.

mod engine;
mod indexing;
mod lines;
mod nd4j;
mod products;
mod support;
#[path = "../../src/testing.rs"]
mod testing;
