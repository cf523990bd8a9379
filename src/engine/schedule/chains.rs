//! Finds the steps that can hand their values to the next in registers.

use super::{Access, Action, Slot};
use crate::kernels::kernel::MOST_LINKS;

/// Marks the steps of each chain, and says whether there is one. The inputs already have their ways of access.
pub(super) fn link(slots: &mut [Slot]) -> bool {
    // The last step, and the steps of the chain that it ends: none, unless a chain can compute it.
    let (mut earlier, mut links, mut has_chain) = (0, 0, false);
    for index in 0..slots.len() {
        slots[index].feeds = false;
        let Action::Run(kernel, operands, arity) = slots[index].action else { continue };
        let operands = &operands[..arity];
        let mut from = usize::from(operands[0] != earlier);
        let is_only_use = slots[earlier].last_use == index
            && operands.get(from) == Some(&earlier)
            && !operands[from + 1..].contains(&earlier);
        if (1..MOST_LINKS).contains(&links) && is_only_use && kernel.formula_from(from).is_some() {
            (slots[earlier].feeds, links, has_chain) = (true, links + 1, true);
        } else {
            let is_run = |position: usize| operands.get(position).is_some_and(|&slot| !is_repeated(&slots[slot]));
            from = usize::from(!is_run(0));
            links = usize::from(is_run(from) && kernel.formula_from(from).is_some());
        }
        (slots[index].chained_from, earlier) = (from as u8, index);
    }
    has_chain
}

fn is_repeated(slot: &Slot) -> bool {
    matches!(slot.action, Action::Constant(_) | Action::Fetch(_, Access::Repeated(_)))
}
