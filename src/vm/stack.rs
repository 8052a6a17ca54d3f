//! Lua's public C API, the same on every version.

use mlua::ffi::{self, lua_State};
use std::ffi::{c_int, c_void};
use std::{mem, ptr, slice};

/// The stack of the running native function.
#[repr(transparent)]
pub struct Stack(pub(super) *mut lua_State);

/// How many values a native function returns.
pub type Results = c_int;

/// A function that Lua can call.
pub type Native = extern "C-unwind" fn(Stack) -> Results;

/// The absolute index of a slot that was seen to hold a table.
#[derive(Clone, Copy)]
pub struct Table(c_int);

impl From<Table> for c_int {
    fn from(table: Table) -> Self {
        table.0
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Nil,
    String,
    Table,
    Function,
    Userdata,
    Thread,
    /// A boolean, a number or a light userdata.
    Scalar,
}

impl Kind {
    #[inline]
    fn of(code: c_int) -> Self {
        match code {
            ffi::LUA_TNIL | ffi::LUA_TNONE => Self::Nil,
            ffi::LUA_TSTRING => Self::String,
            ffi::LUA_TTABLE => Self::Table,
            ffi::LUA_TFUNCTION => Self::Function,
            ffi::LUA_TUSERDATA => Self::Userdata,
            ffi::LUA_TTHREAD => Self::Thread,
            _ => Self::Scalar,
        }
    }
}

/// The index of the running closure's upvalue, counting from 0.
pub const fn upvalue(position: usize) -> c_int {
    ffi::lua_upvalueindex(position as c_int + 1)
}

pub(super) fn c_function(function: Native) -> ffi::lua_CFunction {
    // SAFETY: `Stack` is a transparent wrapper, so the two signatures have one ABI.
    unsafe { mem::transmute::<Native, ffi::lua_CFunction>(function) }
}

/// Calls an API function on a [`Stack`].
macro_rules! api {
    ($lua:expr, $function:ident $(, $argument:expr)*) => {{
        let state = $lua.0;
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: the obligations in `mod.rs` are all that the C API asks of its callers.
        unsafe { mlua::ffi::$function(state $(, $argument)*) }
    }};
}
pub(super) use api;

/// Questions, which leave the stack as it is.
impl Stack {
    pub fn top(&self) -> c_int {
        api!(self, lua_gettop)
    }

    pub fn kind(&self, index: c_int) -> Kind {
        Kind::of(api!(self, lua_type, index))
    }

    pub fn is_truthy(&self, index: c_int) -> bool {
        api!(self, lua_toboolean, index) != 0
    }

    pub fn is_c_function(&self, index: c_int) -> bool {
        api!(self, lua_iscfunction, index) != 0
    }

    pub fn raw_equal(&self, first: c_int, second: c_int) -> bool {
        api!(self, lua_rawequal, first, second) != 0
    }

    pub fn address(&self, index: c_int) -> usize {
        api!(self, lua_topointer, index).addr()
    }

    pub fn table_at(&self, index: c_int) -> Option<Table> {
        (self.kind(index) == Kind::Table).then(|| Table(api!(self, lua_absindex, index)))
    }

    /// Raises the usual "bad argument" error for anything but a table.
    pub fn table_argument(&mut self, position: c_int) -> Table {
        api!(self, luaL_checktype, position, ffi::LUA_TTABLE);
        Table(position)
    }

    pub fn bytes_at(&self, index: c_int) -> Option<&[u8]> {
        (self.kind(index) == Kind::String).then(|| {
            let mut length = 0;
            let start = api!(self, lua_tolstring, index, &mut length);
            // SAFETY: the string stays on the stack while `self` is borrowed.
            unsafe { slice::from_raw_parts(start.cast(), length) }
        })
    }

    /// 0 for what is not a number.
    pub fn number_at(&self, index: c_int) -> f64 {
        if self.kind(index) == Kind::Scalar { api!(self, lua_tonumber, index) } else { 0.0 }
    }
}

/// Moving and making values.
impl Stack {
    /// Stack: anything -> exactly `count` values, cut off or padded with nil
    pub fn set_top(&mut self, count: c_int) {
        api!(self, lua_settop, count);
    }

    /// Stack: `count` values ->
    pub fn pop(&mut self, count: c_int) {
        api!(self, lua_pop, count);
    }

    /// Stack: value -> , with the value now at `index`
    pub fn replace(&mut self, index: c_int) {
        api!(self, lua_replace, index);
    }

    /// Stack: value -> , with the value now at `index` and the rest shifted up
    pub fn insert(&mut self, index: c_int) {
        api!(self, lua_insert, index);
    }

    /// Stack: -> the value at `index`
    pub fn push_value(&mut self, index: impl Into<c_int>) {
        api!(self, lua_pushvalue, index.into());
    }

    /// Stack: -> nil
    pub fn push_nil(&mut self) {
        api!(self, lua_pushnil);
    }

    /// Stack: -> boolean
    pub fn push_bool(&mut self, value: bool) {
        api!(self, lua_pushboolean, value.into());
    }

    /// Stack: -> number
    pub fn push_int(&mut self, value: c_int) {
        api!(self, lua_pushinteger, value as ffi::lua_Integer);
    }

    /// Stack: -> number
    pub fn push_size(&mut self, value: usize) {
        api!(self, lua_pushinteger, value.try_into().unwrap_or(ffi::lua_Integer::MAX));
    }

    /// Stack: -> light userdata
    pub fn push_address(&mut self, address: usize) {
        let pointer = ptr::without_provenance_mut::<c_void>(address);
        api!(self, lua_pushlightuserdata, pointer);
    }

    /// Stack: -> string
    pub fn push_str(&mut self, text: impl AsRef<[u8]>) {
        let bytes = text.as_ref();
        api!(self, lua_pushlstring, bytes.as_ptr().cast(), bytes.len());
    }

    /// Stack: `upvalues` values -> function
    pub fn push_closure(&mut self, function: Native, upvalues: c_int) {
        api!(self, lua_pushcclosure, c_function(function), upvalues);
    }

    /// Takes the indices of two strings, and returns whether the first compiled. Stack: -> function, or message
    pub fn compile(&mut self, source: c_int, name: c_int) -> bool {
        // Lua does not check compiled code, which could crash it.
        let text = self.bytes_at(source).filter(|text| !text.starts_with(b"\x1b"));
        let (Some(text), Some(name)) = (text, self.bytes_at(name)) else {
            self.raise(&["expected source text and a name"]);
        };
        // Lua ends each string with a zero.
        api!(self, luaL_loadbuffer, text.as_ptr().cast(), text.len(), name.as_ptr().cast()) == ffi::LUA_OK
    }

    /// Joins the pieces of each argument, and raises an error if the source does not compile. Stack: -> function
    pub fn push_chunk(&mut self, name: &[&str], source: &[&str]) {
        self.push_joined(source);
        self.push_joined(name);
        if !self.compile(-2, -1) {
            api!(self, lua_error);
        }
        self.replace(-3);
        self.pop(1);
    }

    /// Stack: -> string
    fn push_joined(&mut self, parts: &[&str]) {
        parts.iter().for_each(|part| self.push_str(part));
        api!(self, lua_concat, parts.len() as c_int);
    }
}

/// Tables.
impl Stack {
    fn slot_of(&self, table: Table) -> c_int {
        debug_assert!(self.kind(table.0) == Kind::Table, "the slot no longer holds a table");
        table.0
    }

    /// Stack: -> a table with room for so many array items and other fields
    pub fn push_sized_table(&mut self, items: usize, fields: usize) {
        api!(self, lua_createtable, items as c_int, fields as c_int);
    }

    /// Like [`Self::push_sized_table`], for callers that go on to use the table.
    pub fn push_table(&mut self, items: usize, fields: usize) -> Table {
        self.push_sized_table(items, fields);
        Table(self.top())
    }

    pub fn registry(&self) -> Table {
        Table(ffi::LUA_REGISTRYINDEX)
    }

    /// Stack: object key -> object value, honouring `__index`
    pub fn get(&mut self) -> Kind {
        Kind::of(api!(self, lua_gettable, -2))
    }

    /// Stack: object key value -> object, honouring `__newindex`
    pub fn set(&mut self) {
        api!(self, lua_settable, -3);
    }

    /// Stack: key -> value
    pub fn raw_get(&mut self, table: Table) -> Kind {
        Kind::of(api!(self, lua_rawget, self.slot_of(table)))
    }

    /// For a key at the index `top`. Stack: key -> value, whether or not it is a table
    pub fn raw_get_table(&mut self, table: Table, top: c_int) -> Option<Table> {
        (self.raw_get(table) == Kind::Table).then_some(Table(top))
    }

    /// Stack: key value ->
    pub fn raw_set(&mut self, table: Table) {
        api!(self, lua_rawset, self.slot_of(table));
    }

    /// Stack: value ->
    pub fn set_field(&mut self, table: Table, name: &str) {
        self.push_str(name);
        self.insert(-2);
        self.raw_set(table);
    }

    /// Stack: unchanged
    pub fn set_function(&mut self, table: Table, name: &str, function: Native) {
        self.push_closure(function, 0);
        self.set_field(table, name);
    }

    /// Stack: -> the raw value
    pub fn push_field(&mut self, table: Table, name: &str) -> Kind {
        self.push_str(name);
        self.raw_get(table)
    }

    /// Stack: -> value
    pub fn push_item(&mut self, table: Table, position: c_int) -> Kind {
        Kind::of(api!(self, lua_rawgeti, self.slot_of(table), position as ffi::lua_Integer))
    }

    /// Stack: -> value, whether or not it is a table
    pub fn push_table_item(&mut self, table: Table, position: c_int) -> Option<Table> {
        (self.push_item(table, position) == Kind::Table).then(|| Table(self.top()))
    }

    /// Stack: value ->
    pub fn set_item(&mut self, table: Table, position: c_int) {
        api!(self, lua_rawseti, self.slot_of(table), position as ffi::lua_Integer);
    }

    /// Stack: key -> key value, or nothing after the last entry
    pub fn next(&mut self, table: Table) -> bool {
        api!(self, lua_next, self.slot_of(table)) != 0
    }

    /// Stack: -> the raw metatable of the value at `index`, or nothing
    pub fn push_metatable(&mut self, index: impl Into<c_int>) -> Option<Table> {
        (api!(self, lua_getmetatable, index.into()) != 0).then(|| Table(self.top()))
    }

    /// Stack: unchanged
    pub fn has_metatable(&mut self, table: Table) -> bool {
        self.push_metatable(table).map(|_| self.pop(1)).is_some()
    }

    /// Stack: unchanged
    pub fn set_metatable(&mut self, table: Table, metatable: Table) {
        self.push_value(metatable);
        api!(self, lua_setmetatable, self.slot_of(table));
    }
}

/// Calls and errors.
impl Stack {
    /// Stack: function `arguments` values -> `results` values
    pub fn call(&mut self, arguments: c_int, results: c_int) {
        api!(self, lua_call, arguments, results);
    }

    /// Like [`Self::call`], then goes on with `rest`. From Lua 5.2 on, the callee may yield.
    #[inline(always)]
    pub fn call_then(self, arguments: c_int, results: c_int, rest: Native) -> Results {
        #[cfg(not(since_lua52))]
        api!(self, lua_call, arguments, results);
        #[cfg(all(since_lua52, not(since_lua53)))]
        api!(self, lua_callk, arguments, results, 0, Some(c_function(rest)));
        #[cfg(since_lua53)]
        {
            extern "C-unwind" fn resume(state: *mut lua_State, _: c_int, rest: isize) -> Results {
                let rest = ptr::with_exposed_provenance::<()>(rest as usize);
                // SAFETY: the VM hands back the context given below, which is a `Native`.
                let rest = unsafe { mem::transmute::<*const (), Native>(rest) };
                rest(Stack(state))
            }
            let context = (rest as *const ()).expose_provenance() as isize;
            api!(self, lua_callk, arguments, results, context, Some(resume));
        }
        rest(self)
    }

    /// Whether the code that called this function might be able to yield. Stack: unchanged
    pub fn is_in_coroutine(&mut self) -> bool {
        #[cfg(not(since_lua53))]
        return (api!(self, lua_pushthread) == 0, self.pop(1)).0;
        #[cfg(since_lua53)]
        return api!(self, lua_isyieldable) != 0;
    }

    /// Whether a metamethod written in Lua could yield in place of this function. Stack: unchanged
    pub fn may_yield(&mut self) -> bool {
        cfg!(since_lua52) && self.is_in_coroutine()
    }

    /// Compares two values, honouring `__eq`. Stack: unchanged
    pub fn equal(&mut self, first: c_int, second: c_int) -> bool {
        #[cfg(not(since_lua52))]
        return api!(self, lua_equal, first, second) != 0;
        #[cfg(since_lua52)]
        return api!(self, lua_compare, first, second, ffi::LUA_OPEQ) != 0;
    }

    /// Raises the joined `parts` as a string.
    pub fn raise(&mut self, parts: &[&str]) -> ! {
        self.push_joined(parts);
        api!(self, lua_error)
    }
}
