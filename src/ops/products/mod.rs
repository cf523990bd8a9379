//! Products of vectors, matrices and tensors, and distances, which run on the same kernels.

mod cdist;
mod contraction;
mod distance;
mod einsum;
mod matmul;
mod subscripts;
mod tensordot;
mod widening;
