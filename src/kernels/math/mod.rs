//! Transcendental functions on vectors.
