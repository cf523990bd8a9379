//! Products of vectors, matrices and tensors.

mod matmul;
