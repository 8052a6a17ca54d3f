//! Lua's C API, checked, and the same on every version.
//!
//! The C API trusts its caller: a bad index, a missing operand or a full stack corrupts memory. Each method of
//! [`Stack`] therefore runs the checks in this file first. A comment such as `Stack: key -> value` gives the
//! values that a function takes from the top of the stack, and those that it leaves there.

mod calls;
mod tables;
mod values;

use mlua::ffi::{self, lua_State};
use std::ffi::c_int;
use std::marker::PhantomData;
use std::mem;

pub use values::Kind;

/// The stack of the running native function. Lua passes it to that function, and it cannot outlive the call.
#[repr(transparent)]
pub struct Stack<'call, A: Access = Api>(pub(super) *mut lua_State, PhantomData<(&'call (), A)>);

/// What a native function returns: how many values on top of its stack are results. See [`Stack::results`].
#[repr(transparent)]
pub struct Results<'call>(pub(super) c_int, pub(super) PhantomData<&'call ()>);

/// A function that Lua can call.
pub type Native = extern "C-unwind" fn(Stack) -> Results;

/// A position on the stack, from 1 at the bottom or from -1 at the top; or [`REGISTRY`], or an [`upvalue`].
pub type Index = c_int;

pub const REGISTRY: Index = ffi::LUA_REGISTRYINDEX;

/// The index of an upvalue of the running closure, counting from 0. One that the closure lacks reads as nil.
pub const fn upvalue(position: u8) -> Index {
    ffi::lua_upvalueindex(position as c_int + 1)
}

/// Calls a function of the C API on a [`Stack`]. The caller has checked what that function requires.
macro_rules! api {
    ($lua:expr, $function:ident $(, $argument:expr)*) => {{
        let state = $lua.0;
        #[allow(clippy::macro_metavars_in_unsafe)]
        // SAFETY: the state is live, and the method that uses this macro has checked indexes, operands and space.
        unsafe { mlua::ffi::$function(state $(, $argument)*) }
    }};
}
pub(super) use api;

/// How a [`Stack`] learns the facts that its checks need. Asking the API costs a call for each fact, so the hot
/// paths use `InPlace` of `view/frame.rs`, which reads them from the VM's memory.
///
/// # Safety
/// The answers must be true. `has_headroom` may also be false where there is headroom.
pub unsafe trait Access: Sized {
    /// How many values the stack holds.
    fn top(lua: &Stack<Self>) -> c_int;
    /// Whether `count` more values can be pushed without growing the stack.
    fn has_headroom(lua: &Stack<Self>, count: c_int) -> bool;
    /// Whether `index` is valid and holds a table.
    fn is_table(lua: &Stack<Self>, index: Index) -> bool;
}

/// The [`Access`] that works on any Lua.
pub struct Api;

// SAFETY: the answers come from Lua, which gives each native function room for LUA_MINSTACK values.
unsafe impl Access for Api {
    fn top(lua: &Stack<Self>) -> c_int {
        api!(lua, lua_gettop)
    }

    fn has_headroom(lua: &Stack<Self>, count: c_int) -> bool {
        count <= ffi::LUA_MINSTACK - lua.top()
    }

    fn is_table(lua: &Stack<Self>, index: Index) -> bool {
        lua.kind(index) == Kind::Table
    }
}

impl<'call, A: Access> Stack<'call, A> {
    /// # Safety
    /// The state is of the Lua version that this build is for, and outlives the result. Unless `A` is [`Api`], it
    /// is running a closure that was made for that kind of access.
    pub(super) unsafe fn from_state(state: *mut lua_State) -> Self {
        Self(state, PhantomData)
    }

    /// How many values the stack holds.
    #[inline(always)]
    pub fn top(&self) -> c_int {
        A::top(self)
    }

    /// Ends the native function, with the top `count` values as its results.
    #[inline(always)]
    pub fn results(self, count: c_int) -> Results<'call> {
        self.expect_operands(count);
        Results(count, PhantomData)
    }

    /// Whether `index` is the position of a value on the stack.
    #[inline(always)]
    fn is_position(&self, index: Index) -> bool {
        index != 0 && index > REGISTRY && index.abs() <= self.top()
    }

    /// Whether the API may read `index`.
    #[inline(always)]
    pub(super) fn is_readable(&self, index: Index) -> bool {
        index == REGISTRY || (upvalue(u8::MAX)..=upvalue(0)).contains(&index) || self.is_position(index)
    }

    #[inline(always)]
    pub(super) fn expect(&self, condition: bool) {
        if !condition {
            raise_misuse(self.0);
        }
    }

    #[inline(always)]
    fn expect_operands(&self, count: c_int) {
        self.expect(count == 0 || count > 0 && count <= self.top());
    }

    /// Makes sure that `count` more values can be pushed, or raises an error.
    #[inline(always)]
    pub(super) fn reserve(&mut self, count: c_int) {
        if !A::has_headroom(self, count) {
            // Lua adds a few spare cells to the count, without testing for overflow.
            self.expect(count <= c_int::from(i16::MAX));
            api!(self, luaL_checkstack, count, c"fastclass".as_ptr());
        }
    }
}

/// Reports a bug in fastclass as a Lua error. It empties the stack first, so that the message is sure to fit.
#[cold]
#[inline(never)]
fn raise_misuse(state: *mut lua_State) -> ! {
    // SAFETY: the state is running a native function, whose values nothing reads again after an error.
    unsafe {
        ffi::lua_settop(state, 0);
        ffi::lua_pushstring(state, c"fastclass misused the Lua stack; please report this".as_ptr());
        ffi::lua_error(state)
    }
}

pub(super) fn c_function(function: Native) -> ffi::lua_CFunction {
    // SAFETY: `Stack` and `Results` are transparent wrappers, so the two signatures have one ABI.
    unsafe { mem::transmute::<Native, ffi::lua_CFunction>(function) }
}
