//! `is_a`: is the class the value's metatable, or reached from that by following `_base`?

use crate::support::fast_path::{Key, fall_back};
use crate::support::metatables::{expect_no_metamethod, plain_get, visible_metatable};
use crate::vm::view::{Direct, Event, Frame, Value};
use crate::vm::{Index, Results};
use std::hint::black_box;

const OBJECT: Index = 1;
const CLASS: Index = 2;

/// A longer chain is left to the Lua function, which reports it as a cycle.
const MAX_BASES: usize = 1_000_000;

type Asking<'call> = Direct<'call, { Key::Eq as u8 + 1 }>;

/// Stack: value class -> boolean
pub extern "C-unwind" fn is_a(lua: Asking) -> Results {
    match try_is_a::<false>(lua.frame()) {
        Some(()) => lua.return_top(),
        None => is_a_slowly(lua),
    }
}

/// `black_box` hides the result, so that `is_a` jumps here and needs no stack frame. Stack: value class -> boolean
#[cold]
#[inline(never)]
extern "C-unwind" fn is_a_slowly(lua: Asking) -> Results {
    black_box(match try_is_a::<true>(lua.frame()) {
        Some(()) => lua.return_top(),
        None => fall_back(lua, 2),
    })
}

/// Stack: value class -> value boolean
#[inline(always)]
fn try_is_a<const THOROUGH: bool>(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    frame.set(CLASS, Value::boolean(descends::<THOROUGH>(frame)?));
    Some(())
}

#[inline(always)]
fn descends<const THOROUGH: bool>(frame: Frame) -> Option<bool> {
    let object = frame.get(OBJECT).table()?;
    if object.metatable().is_none() {
        return Some(false);
    }
    let mut ancestor = visible_metatable::<THOROUGH>(frame, object)?;
    // Only a table can equal an ancestor. For any other class the chain is still followed, as it may raise.
    let wanted = frame.get(CLASS).table();
    if Some(ancestor) == wanted {
        return Some(true);
    }
    expect_no_metamethod::<THOROUGH>(frame, wanted.and_then(|class| class.metatable()), Event::Eq)?;
    let base = Key::Base.name(frame)?;
    for _ in 0..MAX_BASES {
        // From Lua 5.3 on, `__eq` is called if either operand has it.
        if cfg!(since_lua53) {
            expect_no_metamethod::<THOROUGH>(frame, ancestor.metatable(), Event::Eq)?;
        }
        let Some(parent) = plain_get::<THOROUGH>(frame, ancestor, base)?.present() else {
            return Some(false);
        };
        ancestor = parent.table()?;
        if Some(ancestor) == wanted {
            return Some(true);
        }
    }
    None
}
