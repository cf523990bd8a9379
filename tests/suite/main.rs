//! The public Rust API, natively and in a browser.

mod engine;
mod lines;
mod nd4j;
mod products;
#[path = "../../src/testing.rs"]
mod testing;
