//! The upvalues of a hot function: the Lua function that it falls back on, the keys that it looks
//! up, ready interned, and then its own.

use crate::vm::self_check::Verified;
use crate::vm::view::{self, DirectNative, Event, Frame};
use crate::vm::{Kind, Results, Stack, Table, upvalue};

const FALLBACK: usize = 0;

/// Each is the position of its upvalue. Those that `is_a` needs come first, so that it can do without the rest.
#[derive(Clone, Copy)]
pub enum Name {
    Metatable = 1,
    Base,
    Index,
    Eq,
    Slots,
    NewIndex,
    Gc,
    Pairs,
}

const TEXTS: [&str; 8] = ["__metatable", "_base", "__index", "__eq", "_", "__newindex", "__gc", "__pairs"];
/// The position of a function's first own upvalue.
pub const OWN: usize = 1 + TEXTS.len();

/// Stack: fallback, own upvalues -> all `count` upvalues
fn insert_names(lua: &mut Stack, count: usize) {
    for text in TEXTS.iter().take(count - 1) {
        lua.push_str(text);
        lua.insert(-1 - count.saturating_sub(OWN) as i32);
    }
}

/// Stack: fallback, own upvalues -> closure
pub fn push_direct_closure<const COUNT: usize>(lua: &mut Stack, vm: Verified, function: DirectNative<COUNT>) {
    insert_names(lua, COUNT);
    vm.push_closure(lua, function);
}

/// Hands the first `arguments` values to the Lua function. Stack: anything -> its result
pub fn fall_back(mut lua: Stack, arguments: i32) -> Results {
    lua.set_top(arguments);
    lua.push_value(upvalue(FALLBACK));
    lua.insert(1);
    lua.call_then(arguments, 1, return_top)
}

/// Stack: value -> value, as the result
pub extern "C-unwind" fn return_top(_: Stack) -> Results {
    1
}

impl Name {
    /// Stack: -> the name
    pub fn push(self, lua: &mut Stack) {
        lua.push_value(upvalue(self as usize));
    }

    /// Stack: -> the raw value of `table` under the name
    pub fn push_field(self, lua: &mut Stack, table: Table) -> Kind {
        self.push(lua);
        lua.raw_get(table)
    }

    /// Stack: -> this field of the metatable of the value at `index`, or nothing if it is nil
    pub fn push_metafield(self, lua: &mut Stack, index: impl Into<i32>) -> Option<Kind> {
        let metatable = lua.push_metatable(index)?;
        let kind = self.push_field(lua, metatable);
        if kind == Kind::Nil {
            lua.pop(2);
            return None;
        }
        lua.replace(-2);
        Some(kind)
    }

    /// Stack: unchanged
    pub fn is_metafield(self, lua: &mut Stack, index: impl Into<i32>) -> bool {
        self.push_metafield(lua, index).map(|_| lua.pop(1)).is_some()
    }

    /// `None` only after `debug.setupvalue` has replaced it.
    #[inline(always)]
    pub fn view(self, frame: Frame<'_>) -> Option<view::Name<'_>> {
        frame.upvalue(self as usize).name()
    }
}

/// Succeeds if `metatable` has no such metamethod. Unless `THOROUGH`, it trusts only what that remembers.
#[inline(always)]
pub fn rule_out<'a, const THOROUGH: bool>(
    frame: Frame<'a>,
    metatable: Option<view::Table<'a>>,
    event: Event,
) -> Option<()> {
    let Some(metatable) = metatable else { return Some(()) };
    if metatable.is_known_to_lack(event) {
        return Some(());
    }
    let name = match event {
        Event::Index => Name::Index,
        Event::Gc => Name::Gc,
        Event::Eq => Name::Eq,
        Event::Metatable => Name::Metatable,
    };
    ((THOROUGH || !event.is_remembered()) && metatable.lacks(event, name.view(frame)?)).then_some(())
}

/// `getmetatable(object)`, if that is its real metatable.
#[inline(always)]
pub fn visible_metatable<'a, const THOROUGH: bool>(
    frame: Frame<'a>,
    object: view::Table<'a>,
) -> Option<view::Table<'a>> {
    let metatable = object.metatable()?;
    rule_out::<THOROUGH>(frame, Some(metatable), Event::Metatable)?;
    Some(metatable)
}
