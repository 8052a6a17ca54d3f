//! Tables through the C API. No method here runs a metamethod.

use super::{Access, Index, Kind, Native, REGISTRY, Stack, api};
use mlua::ffi;
use std::ffi::c_int;

/// A capacity is only a hint, and Lua takes it as an `int`.
const MAX_CAPACITY: usize = 1 << 26;

impl<A: Access> Stack<'_, A> {
    /// Checks that `table` holds a table, and that the stack has at least `operands` values.
    #[inline(always)]
    fn expect_table(&self, table: Index, operands: c_int) {
        self.expect(A::is_table(self, table));
        self.expect_operands(operands);
    }

    /// An index of the same value that pushing does not shift.
    fn absolute(&self, index: Index) -> Index {
        if index < 0 && index > REGISTRY { self.top() + index + 1 } else { index }
    }

    /// Returns the new table's index. Stack: -> a table with that capacity
    #[inline(always)]
    pub fn push_table(&mut self, items: usize, fields: usize) -> Index {
        self.reserve(1);
        api!(self, lua_createtable, items.min(MAX_CAPACITY) as c_int, fields.min(MAX_CAPACITY) as c_int);
        self.top()
    }

    /// Stack: key -> value
    #[inline]
    pub fn raw_get(&mut self, table: Index) -> Kind {
        self.expect_table(table, 1);
        Kind::of(api!(self, lua_rawget, table))
    }

    /// Stack: key value ->
    #[inline(always)]
    pub fn raw_set(&mut self, table: Index) {
        self.expect_table(table, 2);
        api!(self, lua_rawset, table);
    }

    /// Stack: -> value
    pub fn push_field(&mut self, table: Index, name: &str) -> Kind {
        let table = self.absolute(table);
        self.push_str(name);
        self.raw_get(table)
    }

    /// Stack: value ->
    pub fn set_field(&mut self, table: Index, name: &str) {
        let table = self.absolute(table);
        self.push_str(name);
        self.insert(-2);
        self.raw_set(table);
    }

    /// Stack: unchanged
    pub fn set_function(&mut self, table: Index, name: &str, function: Native) {
        let table = self.absolute(table);
        self.push_closure(function, 0);
        self.set_field(table, name);
    }

    /// Stack: -> `table[key]`
    pub fn push_item(&mut self, table: Index, key: c_int) -> Kind {
        self.expect_table(table, 0);
        self.reserve(1);
        Kind::of(api!(self, lua_rawgeti, table, key as ffi::lua_Integer))
    }

    /// Stack: value -> , with the value now in `table[key]`
    #[inline]
    pub fn set_item(&mut self, table: Index, key: c_int) {
        self.expect_table(table, 1);
        api!(self, lua_rawseti, table, key as ffi::lua_Integer);
    }

    /// Stack: key -> the next key and its value, or nothing after the last
    pub fn next(&mut self, table: Index) -> bool {
        self.expect_table(table, 1);
        self.reserve(1);
        api!(self, lua_next, table) != 0
    }

    /// Stack: table metatable -> table
    #[inline]
    pub fn set_metatable(&mut self) {
        self.expect_table(-2, 2);
        self.expect_table(-1, 2);
        api!(self, lua_setmetatable, -2);
    }
}
