//! Keeping a list's items out of a table's spare nodes, without moving any of its keys.
//!
//! Lua puts a new key in the node that its hash picks if that has no value, or else in a free node. Only when there is
//! neither does it rehash the table, which is what moves items to the array part, where `pairs` finds them in order.

use super::{Direct, Layout, Pointer, Table, Value, Vm};
use crate::vm::Index;
use std::ffi::{c_int, c_uint};

/// How many items to try for each node. Their hashes pick nearly every node long before that.
const TRIES_PER_NODE: usize = 8;

/// Lua 5.5 leaves spare nodes even after that rehash, as it makes room for a quarter more keys where some were dead.
/// So there the array part starts larger, and the rehash takes it to at least 128 items.
const FIRST_TRIED: usize = if Vm::VERSION >= 0x55 { 65 } else { 1 };

impl<const UPVALUES: u8> Direct<'_, UPVALUES> {
    /// Makes the table at a positive index take the items 1, 2, 3 and so on as if it had no spare node. It finds the
    /// first item whose hash picks a node in use, gives the table an array part for the items before that one, and
    /// uses up the free nodes. That item then causes a rehash.
    ///
    /// It fails if the table has an array part or a number as a key, or if no such item is found. Stack: unchanged
    pub fn bar_items_from_nodes(&mut self, index: Index) -> Option<()> {
        let top = self.top();
        let is_barred = self.first_colliding_item(index).and_then(|item| {
            let donor = self.push_table(item - 1, 0);
            let frame = self.frame();
            let table = frame.get(index).table()?;
            table.take_array_of(frame.get(donor).table()?)?;
            table.use_up_free_nodes();
            Some(())
        });
        self.set_top(top);
        is_barred
    }

    /// Each version hashes numbers differently, so this tries them in an empty table of the same size.
    /// Stack: -> that table
    fn first_colliding_item(&mut self, index: Index) -> Option<usize> {
        let nodes = self.frame().get(index).table()?.node_count();
        let trial = self.push_table(0, nodes);
        for item in FIRST_TRIED..FIRST_TRIED + nodes * TRIES_PER_NODE {
            self.push_bool(true);
            self.set_item(trial, item as c_int);
            let frame = self.frame();
            let trial = frame.get(trial).table()?;
            let position = (0..nodes).find(|&position| trial.pair(position).is_some())?;
            if frame.get(index).table()?.pair(position).is_some() {
                return Some(item);
            }
            trial.node(position).value().clear();
        }
        None
    }
}

impl Table<'_> {
    /// `donor` is a new table, so its items are all nil. An array part would hide a number key in the nodes.
    fn take_array_of(self, donor: Self) -> Option<()> {
        let has_array = !self.0.follow(Vm::TABLE_ARRAY).0.is_null();
        let mut pairs = (0..self.node_count()).filter_map(|position| self.pair(position));
        if has_array || pairs.any(|(key, _, _)| key.is_number()) {
            return None;
        }
        self.0.at(Vm::TABLE_ARRAY).write(donor.0.follow(Vm::TABLE_ARRAY).0);
        self.0.at(Vm::TABLE_ARRAY_LIMIT).write(donor.array_limit() as c_uint);
        donor.0.at(Vm::TABLE_ARRAY).write::<Pointer>(std::ptr::null_mut());
        donor.0.at(Vm::TABLE_ARRAY_LIMIT).write::<c_uint>(0);
        Some(())
    }

    fn use_up_free_nodes(self) {
        // A single node may be the one that all tables without a hash part share.
        if self.node_count() == 1 {
            return;
        }
        for node in (0..self.node_count()).map(|position| self.node(position)) {
            if node.is_free() {
                node.key().set(Value::unknown_key());
            }
        }
    }
}
