//! Hints that ask the processor for memory before it is read. No program can see their effect.

use super::value::LIGHT_USERDATA_TAG;
use super::{Frame, Layout, Place, Table, Value, Vm};

/// The hints have been measured on this processor only, and do nothing on others.
pub const CAN_PREFETCH: bool = cfg!(target_arch = "x86_64");

const LINE: usize = 64;

impl Place<'_> {
    #[inline(always)]
    fn prefetch_lines(self, count: usize) {
        for _line in (0..count).map(|line| self.at(line * LINE).0) {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the instruction takes any address without faulting, and changes only the cache.
            unsafe {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_line.cast());
            }
        }
    }
}

impl Table<'_> {
    /// Asks for `bytes` from the table on, without reading it. A small table's fields tend to lie there.
    #[inline(always)]
    pub fn prefetch_with_neighbours(self, bytes: usize) {
        self.0.prefetch_lines(bytes / LINE);
    }

    /// Asks for the hash part, or its first `limit` nodes.
    #[inline(always)]
    pub fn prefetch_nodes(self, limit: usize) {
        let (start, size) = (self.node(0).0, self.node_count().min(limit) * Vm::NODE_SIZE);
        let mut offset = 0;
        while offset <= size {
            start.at(offset).prefetch_lines(2);
            offset += 2 * LINE;
        }
    }

    /// Asks for the `bytes` after the table, where an allocator tends to put what was made next.
    #[inline(always)]
    pub fn prefetch_neighbours(self, bytes: usize) {
        self.0.at(LINE).prefetch_lines(bytes / LINE);
    }
}

impl Frame<'_> {
    /// Whether `table` differs from the one given last time. The upvalue remembers its address as a light
    /// userdata, which needs no barrier and keeps nothing alive.
    #[inline(always)]
    pub fn differs_from_last(self, table: Table, upvalue: u8) -> bool {
        let Some(cell) = self.upvalue_cell(upvalue) else { return false };
        let last = cell.get();
        let is_same = last.code() == LIGHT_USERDATA_TAG.into() && last.object() == table.0;
        if !is_same {
            cell.set(Value::light_userdata(table.0.0));
        }
        !is_same
    }
}
