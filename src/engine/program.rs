//! What to compute for each element: inputs, constants, and kernels applied to them.

use std::ptr::fn_addr_eq;

use smallvec::SmallVec;

use crate::array::NDArray;
use crate::dtype::{DType, Scalar};
use crate::kernels::cast::{self, Cast};
use crate::kernels::elementwise::{Kernels, arithmetic, float, logic};
use crate::kernels::kernel::{Kernel, MAX_ARITY};

/// Functions that change only the sign, and how each does that to the bits of a half.
const SIGN_CHANGES: [(Kernels, Kernels, u64); 2] =
    [(arithmetic::absolute, logic::bitwise_and, 0x7fff), (arithmetic::negative, logic::bitwise_xor, 0x8000)];

/// A node of a program, read as `dtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Value {
    pub(super) node: usize,
    pub(crate) dtype: DType,
}

impl Value {
    /// The same bits as another dtype of the same width.
    pub(crate) fn reinterpreted(self, dtype: DType) -> Self {
        assert_eq!(dtype.itemsize(), self.dtype.itemsize());
        Self { dtype, ..self }
    }
}

pub(super) enum Node {
    Input(NDArray),
    Constant(u64),
    Step(Kernel, SmallVec<[Value; MAX_ARITY]>),
}

/// Nodes, each of which uses only earlier ones.
#[derive(Default)]
pub(crate) struct Program {
    pub(super) nodes: SmallVec<[Node; 4]>,
}

impl Program {
    pub(super) fn add(&mut self, node: Node, dtype: DType) -> Value {
        self.nodes.push(node);
        Value { node: self.nodes.len() - 1, dtype }
    }

    /// An array that comes twice is staged once, unless it has adjacent rows, which kernels may read where they lie.
    pub(crate) fn input(&mut self, array: NDArray) -> Value {
        let dtype = array.dtype();
        let is_same = |known: &NDArray| {
            known.origin() == array.origin() && known.dtype() == dtype && known.layout() == array.layout()
        };
        let candidates = if array.strides().last() == Some(&1) { &[] } else { &self.nodes[..] };
        match candidates.iter().position(|node| matches!(node, Node::Input(known) if is_same(known))) {
            Some(node) => Value { node, dtype },
            None => self.add(Node::Input(array), dtype),
        }
    }

    /// `value`, cast to `dtype`, at every element.
    pub(crate) fn constant(&mut self, value: impl Into<Scalar>, dtype: DType) -> Value {
        self.add(Node::Constant(value.into().to_bits(dtype)), dtype)
    }

    /// Applies `kernel`, which gives `dtype`.
    pub(crate) fn step(&mut self, kernel: Kernel, operands: &[Value], dtype: DType) -> Value {
        let sizes = std::array::from_fn(|index| operands.get(index).map_or(0, |operand| operand.dtype.itemsize()));
        assert!(kernel.takes(sizes, dtype.itemsize()));
        self.add(Node::Step(kernel, SmallVec::from_slice(operands)), dtype)
    }

    /// Applies the kernel that `kernel_for` has for the type that `dtype` computes in, and rounds to `dtype`.
    pub(crate) fn apply(&mut self, kernel_for: Kernels, operands: &[Value], dtype: DType) -> Value {
        let is_plain = matches!(dtype, DType::Float32 | DType::Float64) && operands.iter().all(|x| x.dtype == dtype);
        let is = |known: Kernels| is_plain && fn_addr_eq(kernel_for, known);
        // The commonest pairs of steps take one pass. A first step that nothing else uses is never computed.
        match *operands {
            [x, y] if is(arithmetic::add) => {
                for [product, term] in [[y, x], [x, y]] {
                    if let Some([a, b]) = self.operands_of(product, arithmetic::multiply) {
                        return self.step(arithmetic::multiply_add(dtype), &[a, b, term], dtype);
                    }
                }
            }
            [x, y]
                if is(float::divide)
                    && let Some(reciprocal) = self.as_constant(y).and_then(float::exact_reciprocal) =>
            {
                let reciprocal = self.constant(reciprocal, dtype);
                return self.apply(arithmetic::multiply, &[x, reciprocal], dtype);
            }
            [x, y] if x == y && is(arithmetic::multiply) => {
                return self.apply(arithmetic::square, &[x], dtype);
            }
            [x] if is(arithmetic::square) => {
                if let Some(terms) = self.operands_of(x, arithmetic::subtract) {
                    return self.step(arithmetic::squared_difference(dtype), &terms, dtype);
                }
            }
            // The sign of a half needs no cast.
            [x] if x.dtype == dtype && dtype.is_float() && dtype.itemsize() == 2 => {
                for (known, bitwise, bits) in SIGN_CHANGES {
                    if fn_addr_eq(kernel_for, known) {
                        let bits = self.add(Node::Constant(bits), dtype);
                        return self.step(bitwise(DType::UInt16), &[x, bits], dtype);
                    }
                }
            }
            _ => {}
        }
        let computed = self.compute(kernel_for, operands, dtype.computed_as(), dtype.computed_as());
        if dtype == DType::Bool { computed.reinterpreted(dtype) } else { self.cast(computed, dtype) }
    }

    /// The two operands of `value`, if it is a step by the kernel that `kernel_for` has for its dtype.
    fn operands_of(&self, value: Value, kernel_for: Kernels) -> Option<[Value; 2]> {
        match &self.nodes[value.node] {
            Node::Step(kernel, operands) if kernel.is(&kernel_for(value.dtype)) => Some([operands[0], operands[1]]),
            _ => None,
        }
    }

    /// Casts the operands to `computed` and applies the kernel for that type, which gives `result`.
    pub(crate) fn compute(&mut self, kernel_for: Kernels, operands: &[Value], computed: DType, result: DType) -> Value {
        let operands: SmallVec<[Value; MAX_ARITY]> = operands.iter().map(|&value| self.cast(value, computed)).collect();
        self.step(kernel_for(computed), &operands, result)
    }

    /// `chosen` where the `bool` `condition` is true, and `other`, of the same dtype, elsewhere.
    pub(crate) fn select(&mut self, condition: Value, chosen: Value, other: Value) -> Value {
        self.step(logic::select(chosen.dtype), &[condition, chosen, other], chosen.dtype)
    }

    /// `value` as a `bool` for a kernel to read: those take any byte but 0 as true.
    pub(crate) fn truth(&mut self, value: Value) -> Value {
        if value.dtype.itemsize() == 1 { value.reinterpreted(DType::Bool) } else { self.cast(value, DType::Bool) }
    }

    pub(crate) fn cast(&mut self, value: Value, dtype: DType) -> Value {
        if value.dtype == dtype {
            return value;
        }
        if let Some(constant) = self.as_constant(value) {
            return self.constant(constant, dtype);
        }
        match cast::between(value.dtype, dtype) {
            Cast::Same => value.reinterpreted(dtype),
            Cast::Direct(kernel) => self.step(kernel, &[value], dtype),
            Cast::Through(between) => {
                let value = self.cast(value, between);
                self.cast(value, dtype)
            }
        }
    }

    pub(crate) fn as_constant(&self, value: Value) -> Option<Scalar> {
        match self.nodes[value.node] {
            Node::Constant(bits) => Some(Scalar::from_bits(bits, value.dtype)),
            _ => None,
        }
    }

    pub(crate) fn is_step(&self, value: Value) -> bool {
        matches!(self.nodes[value.node], Node::Step(..))
    }

    /// The array that `value` is, if it is an input as it stands.
    pub(crate) fn as_input(&self, value: Value) -> Option<NDArray> {
        self.input_of(value).map(|array| array.reinterpreted(value.dtype))
    }

    /// The same without a new view, and so perhaps of another dtype.
    pub(crate) fn input_of(&self, value: Value) -> Option<&NDArray> {
        if let Node::Input(array) = &self.nodes[value.node] { Some(array) } else { None }
    }

    /// The arrays that the program reads.
    pub(crate) fn inputs_mut(&mut self) -> impl Iterator<Item = &mut NDArray> {
        self.nodes.iter_mut().filter_map(|node| if let Node::Input(array) = node { Some(array) } else { None })
    }
}
