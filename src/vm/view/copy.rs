//! Copying a table node for node, without hashing anything.

use super::table::Node;
use super::{Direct, Layout, Link, Table, Vm};
use std::ffi::c_int;
use std::ptr;

/// What [`Direct::push_node_copy`] copies.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    /// Only the keys of the hash part, as if each had been set and then cleared.
    Keys,
    Everything,
}

impl<const UPVALUES: usize> Direct<UPVALUES> {
    /// Copies the table at a positive index. It fails where a finalizer got in between, and for a
    /// table with much unused room. Stack: -> the copy, or nothing
    #[inline(always)]
    pub fn push_node_copy(&mut self, source: c_int, contents: Contents) -> Option<()> {
        let (items, nodes) = sizes_for(self.frame().get(source).table()?, contents)?;
        self.push_sized_table(items, nodes);
        let frame = self.frame();
        let copied = frame.get(source).table().zip(frame.last().table());
        let copied = copied.and_then(|(from, to)| fill(from, to, (items, nodes), contents));
        if copied.is_none() {
            frame.pop();
        }
        copied
    }
}

/// How many items and nodes a copy needs.
#[inline(always)]
fn sizes_for(from: Table, contents: Contents) -> Option<(usize, usize)> {
    if contents == Contents::Keys {
        return Some((0, from.node_count()));
    }
    let (items, used) = (from.array_size()?, from.used_nodes());
    let used_items = (0..items).filter_map(|index| from.item(index)?.get().present()).count();
    let nodes = if used == 0 { 0 } else { from.node_count() };
    // A slot is `{ nil, setter }`, so an array may be half empty.
    (used_items * 2 >= items && (used == 0 || used * 2 > nodes)).then_some((items, nodes))
}

/// Checks everything again: making `to` may have run finalizers, which can change anything.
#[inline(always)]
fn fill(from: Table, to: Table, (items, nodes): (usize, usize), contents: Contents) -> Option<()> {
    let has_same_nodes = match nodes {
        0 => from.used_nodes() == 0,
        _ => from.node_count() == nodes && to.node_count() == nodes,
    };
    let has_same_items = contents == Contents::Keys || from.array_size() == Some(items);
    (to.is_white() && has_same_nodes && has_same_items).then_some(())?;
    for index in 0..items {
        to.item(index)?.cell.set(from.item(index)?.get());
    }
    copy_nodes(from.node(0), to.node(0), nodes, contents);
    to.forget_absent_metamethods();
    Some(())
}

/// `to` starts `count` nodes that were just allocated, and `from` as many.
#[inline(always)]
fn copy_nodes(from: Node, to: Node, count: usize, contents: Contents) {
    let shift = to.0.0.addr().wrapping_sub(from.0.0.addr());
    for position in 0..count {
        let [from, to] = [from, to].map(|first| Node(first.0.at(position * Vm::NODE_SIZE)));
        // SAFETY: both nodes exist, in different tables, and are live.
        unsafe { ptr::copy_nonoverlapping(from.0.0, to.0.0, Vm::NODE_SIZE) };
        if contents == Contents::Keys {
            to.value().clear();
        }
        if Vm::NODE_LINK == Link::Address {
            let next = from.next().map_or(ptr::null_mut(), |next| next.0.at(shift).0);
            to.0.at(Vm::NODE_NEXT).write(next);
        }
    }
}
