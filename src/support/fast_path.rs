//! What the native fast paths have in common.
//!
//! A fast path is a C closure that handles the usual cases of some Lua function, and calls that function for the
//! rest. Its upvalues are that fallback, then the strings that it looks up, and then any of its own.

use crate::vm::self_check::Verified;
use crate::vm::view::{Direct, DirectNative, Frame, Name};
use crate::vm::{Access, Index, Results, Stack, upvalue};

/// The position of the upvalue that holds the Lua function.
const FALLBACK: u8 = 0;

/// A string that fast paths look up. Its number is the position of its upvalue. Those that `is_a` needs come first,
/// as each class may have an `is_a` of its own, which then does without the rest.
#[derive(Clone, Copy)]
pub enum Key {
    Metatable = 1,
    Base,
    Index,
    Eq,
    Slots,
    Gc,
    Pairs,
}

const KEY_TEXTS: [&str; 7] = ["__metatable", "_base", "__index", "__eq", "_", "__gc", "__pairs"];

/// How many upvalues are shared, and so the position of a fast path's first own upvalue.
pub const SHARED: u8 = 1 + KEY_TEXTS.len() as u8;

impl Key {
    /// `None` if the function was copied without its upvalues, or `debug.setupvalue` has replaced the string.
    #[inline(always)]
    pub fn name(self, frame: Frame<'_>) -> Option<Name<'_>> {
        frame.upvalue(self as u8).name()
    }
}

/// Stack: fallback, own upvalues -> closure
pub fn push_fast_path<const UPVALUES: u8>(
    lua: &mut Stack<impl Access>,
    vm: Verified,
    function: DirectNative<UPVALUES>,
) {
    let own = Index::from(UPVALUES.saturating_sub(SHARED));
    for text in KEY_TEXTS.iter().take(usize::from(UPVALUES) - 1) {
        lua.push_str(text);
        lua.insert(-1 - own);
    }
    vm.push_closure(lua, function);
}

/// Defines the function with which Lua makes a fast path. Its arguments are the fallback and `$given` upvalues.
/// The strings `$key` become the upvalues after those.
macro_rules! maker_of {
    ($function:path, $given:literal $(, $key:literal)*) => {{
        /// Stack: fallback, upvalues -> closure
        extern "C-unwind" fn make(mut lua: $crate::vm::view::Direct<0>) -> $crate::vm::Results {
            let vm = lua.verified();
            lua.set_top(1 + $given);
            $(lua.push_str($key);)*
            $crate::support::fast_path::push_fast_path(&mut lua, vm, $function);
            lua.results(1)
        }
        make
    }};
}
pub(crate) use maker_of;

/// Raises an error if the running function is a copy that lacks its upvalues. Stack: unchanged
pub fn expect_upvalues<const UPVALUES: u8>(lua: &mut Direct<UPVALUES>) {
    if !lua.frame().has_upvalues() {
        lua.raise(&[
            "this native function of fastclass was copied without its upvalues. ",
            "Define the class anew in each Lua state, or set FASTCLASS_ENGINE=lua",
        ]);
    }
}

/// Stack: -> the Lua function
pub fn push_fallback<const UPVALUES: u8>(lua: &mut Direct<UPVALUES>) {
    expect_upvalues(lua);
    lua.push_value(upvalue(FALLBACK));
}

/// Hands the first `arguments` values to the Lua function. Stack: anything -> its result
pub fn fall_back<const UPVALUES: u8>(mut lua: Direct<UPVALUES>, arguments: u8) -> Results {
    /// Stack: value -> value
    extern "C-unwind" fn return_top(lua: Stack) -> Results {
        lua.results(1)
    }
    lua.set_top(arguments.into());
    push_fallback(&mut lua);
    lua.insert(1);
    lua.call_then(arguments, 1, return_top)
}
