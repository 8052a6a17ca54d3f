//! Copying a table node for node, which is much faster than inserting its keys, as nothing is hashed.

use super::table::Node;
use super::{Direct, Frame, Layout, Link, Table, Value, Vm};
use crate::vm::Index;
use std::ptr;

/// Whether the copy gets its nodes from `new_nodes.rs`, or else from Lua.
const ALLOCATES_NODES: bool = Vm::GLOBAL_DEBT.is_some();

/// What [`Direct::push_node_copy`] copies.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Everything,
    /// The keys of the hash part that have values, each with nil as its value. To a program the copy is an empty
    /// table, but setting one of those keys finds its node in place.
    KeysWithNil,
}

impl<const UPVALUES: u8> Direct<'_, UPVALUES> {
    /// Copies the table at a positive index. Making the copy may step the collector, so it fails if that marked the
    /// copy or a finalizer resized the source. For `Everything` it also fails if most of the capacity is unused.
    /// Stack: -> the copy, or nothing
    #[inline(always)]
    pub fn push_node_copy(&mut self, source: Index, contents: Contents) -> Option<()> {
        let (items, nodes) = capacity_of_copy(self.frame().get(source).table()?, contents)?;
        self.push_table(items, if ALLOCATES_NODES { 0 } else { nodes });
        let frame = self.frame();
        let (from, to) = (frame.get(source).table()?, frame.last().table()?);
        let copied = fill(frame, from, to, (items, nodes), contents);
        if copied.is_none() {
            frame.pop();
        }
        copied
    }
}

/// How many array items and nodes the copy needs.
#[inline(always)]
fn capacity_of_copy(from: Table, contents: Contents) -> Option<(usize, usize)> {
    if contents != Contents::Everything {
        return Some((0, from.node_count()));
    }
    let items = from.array_size()?;
    let used_items = (0..items).filter_map(|index| from.item(index)?.get()).count();
    let used_nodes = from.used_nodes();
    let nodes = if used_nodes == 0 { 0 } else { from.node_count() };
    // `{ nil, value }` is common, so an array may be half empty.
    let is_dense = used_items * 2 >= items && (nodes == 0 || used_nodes * 2 > nodes);
    is_dense.then_some((items, nodes))
}

/// Checks the sizes again first: making `to` may have run finalizers, which can change any table.
#[inline(always)]
fn fill<'a>(
    frame: Frame<'a>,
    from: Table<'a>,
    to: Table<'a>,
    (items, nodes): (usize, usize),
    contents: Contents,
) -> Option<()> {
    let has_same_nodes = match nodes {
        0 => from.used_nodes() == 0,
        _ => from.node_count() == nodes && (ALLOCATES_NODES || to.node_count() == nodes),
    };
    let has_same_items = contents != Contents::Everything || from.array_size() == Some(items);
    // A white table needs no barrier for any of these stores.
    if !(to.is_white() && has_same_nodes && has_same_items) {
        return None;
    }
    for index in 0..items {
        to.item(index)?.cell.set(from.item(index)?.cell.get());
    }
    let first = match ALLOCATES_NODES && nodes > 0 {
        // SAFETY: `from` has that many nodes, and `copy_nodes` writes them all.
        true => unsafe { frame.allocate_nodes(to, nodes)? },
        false => to.node(0),
    };
    copy_nodes(from.node(0), first, nodes, contents);
    to.forget_absent_metamethods();
    Some(())
}

/// `to` is the first of `count` nodes that were just allocated, and `from` the first of as many. A node with a dead
/// key keeps its place in its chain, but the key itself is left behind, as it may have been freed.
#[inline(always)]
fn copy_nodes(from: Node, to: Node, count: usize, contents: Contents) {
    let shift = to.0.0.addr().wrapping_sub(from.0.0.addr());
    for position in 0..count {
        let [from, to] = [from, to].map(|first| Node(first.0.at(position * Vm::NODE_SIZE)));
        // SAFETY: both nodes exist, in different tables, and are live.
        unsafe { ptr::copy_nonoverlapping(from.0.0, to.0.0, Vm::NODE_SIZE) };
        if from.value().get().is_nil() {
            if !from.is_free() {
                to.key().set(Value::unknown_key());
            }
        } else if contents == Contents::KeysWithNil {
            to.value().clear();
        }
        if Vm::NODE_LINK == Link::Address {
            let next = from.next().map_or(ptr::null_mut(), |next| next.0.at(shift).0);
            to.0.at(Vm::NODE_NEXT).write(next);
        }
    }
}
