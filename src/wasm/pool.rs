//! Starts the thread pool.
