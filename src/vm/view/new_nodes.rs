//! Giving a new table its hash part without the API.
//!
//! From Lua 5.2 to 5.4, `lua_createtable` makes an empty table and then resizes it, which on 5.3 involves a `setjmp`.
//! A copy overwrites every node anyway. Calling the allocator ourselves saves up to a tenth of a construction.

use super::table::Node;
use super::{Frame, Layout, Place, Table, Vm};
use mlua::ffi::lua_Alloc;
use std::ptr;

impl<'a> Frame<'a> {
    /// Gives a table that has no hash part `count` nodes, and returns the first. It fails if memory has run out, or
    /// if the layout has no [`Layout::GLOBAL_DEBT`].
    ///
    /// # Safety
    /// `count` is the node count of some table. The caller writes every node before the VM runs again.
    #[inline(always)]
    pub(super) unsafe fn allocate_nodes(self, table: Table<'a>, count: usize) -> Option<Node<'a>> {
        let global = self.state.follow(Vm::STATE_GLOBAL);
        let debt = global.at(Vm::GLOBAL_DEBT?);
        if table.node_count() > 1 || !table.node(0).is_free() {
            return None;
        }
        let bytes = count * Vm::NODE_SIZE;
        let (allocate, data) = (global.read::<lua_Alloc>(), global.follow(Vm::GLOBAL_UD).0);
        // SAFETY: this is the state's allocator with its `ud`, and an allocator may not call Lua.
        let first = Place::new(unsafe { allocate(data.cast(), ptr::null_mut(), 0, bytes) }.cast());
        if first.0.is_null() {
            return None;
        }
        debt.write(debt.read::<isize>() + bytes as isize);
        table.0.at(Vm::TABLE_NODES).write(first.0);
        table.0.at(Vm::TABLE_LAST_FREE).write(first.at(bytes).0);
        table.0.at(Vm::TABLE_LOG_NODES).write(count.trailing_zeros() as u8);
        Some(Node(first))
    }
}
