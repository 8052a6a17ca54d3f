//! `iskindof` and look-ups through several parents, for the direct engine. Whatever is not plain
//! tables goes to the function of the same name in `lua/fastclass/cocos/ancestry.lua`.

use crate::engine::direct::{rule_out, visible_metatable};
use crate::engine::names::{self, FROM_LUA, Name, fall_back};
use crate::vm::view::{self, Event, Frame, Table, Value};
use crate::vm::{Results, Stack, self_check};
use std::hint::black_box;

/// Upvalues, after those of every engine function.
const SUPERS: usize = FROM_LUA + 1;
const CLASS_NAME: usize = FROM_LUA + 2;
const CLASS: usize = FROM_LUA + 3;

/// Deeper ancestries, and so cycles, are left to Lua.
const MAX_DEPTH: usize = 32;

/// Stack: anything -> `fastclass.NativeCocos`, which is empty if the VM is not the expected one
pub extern "C-unwind" fn open(mut lua: Stack) -> Results {
    let native = lua.push_table(0, 2);
    if self_check::passes(&mut lua) {
        lua.push_closure(speed_up::<false>, 0);
        lua.set_field(native, "iskindof");
        lua.push_closure(speed_up::<true>, 0);
        lua.set_field(native, "search_supers");
    }
    1
}

/// Stack: Lua function, class if it searches supers -> the native function
extern "C-unwind" fn speed_up<const SEARCHES: bool>(mut lua: Stack) -> Results {
    lua.set_top(2);
    for name in ["__supers", "__cname"] {
        lua.push_str(name);
        lua.insert(-2);
    }
    names::push_closure(&mut lua, if SEARCHES { search_supers } else { iskindof }, 4);
    1
}

/// Asks `find` about each of the class's `__supers` in turn. The outer `None` means "ask Lua".
#[inline(always)]
fn find_in_supers<'a, T>(
    supers: Value<'a>,
    mut find: impl FnMut(Table<'a>) -> Option<Option<T>>,
) -> Option<Option<T>> {
    let supers = supers.table().filter(|supers| supers.metatable().is_none())?;
    for index in 0..supers.array_limit() {
        let Some(parent) = supers.item(index)?.get().present() else { return Some(None) };
        if let Some(found) = find(parent.table()?)? {
            return Some(Some(found));
        }
    }
    supers.ends_at_array_limit().then_some(None)
}

/// Stack: _ key -> the first truthy value among the supers, or nothing
extern "C-unwind" fn search_supers(lua: Stack) -> Results {
    try_search_supers::<false>(lua.frame()).unwrap_or_else(|| search_supers_thoroughly(lua))
}

/// Stack: as `search_supers`
#[cold]
#[inline(never)]
extern "C-unwind" fn search_supers_thoroughly(lua: Stack) -> Results {
    black_box(try_search_supers::<true>(lua.frame()).unwrap_or_else(|| fall_back(lua, 2)))
}

/// Stack: _ key -> _ value, if there is one
#[inline(always)]
fn try_search_supers<const THOROUGH: bool>(frame: Frame) -> Option<Results> {
    let frame = frame.holding(2)?;
    let key = frame.get(2).name()?;
    let Some(value) = inherited::<THOROUGH>(frame, frame.upvalue(CLASS).table()?, key, MAX_DEPTH)? else {
        return Some(0);
    };
    frame.set(2, value);
    Some(1)
}

/// Unless `THOROUGH`, it follows only metatables as `class` makes them for one parent or none.
#[inline(always)]
fn inherited<'a, const THOROUGH: bool>(
    frame: Frame<'a>,
    class: Table<'a>,
    key: view::Name<'a>,
    depth: usize,
) -> Option<Option<Value<'a>>> {
    let index = Name::Index.view(frame)?;
    find_in_supers(
        class.field(frame.upvalue(SUPERS).name()?)?,
        #[inline(always)]
        |mut parent| {
            let mut depth = depth;
            loop {
                if let Some(value) = parent.field(key) {
                    return Some(value.is_truthy().then_some(value));
                }
                if rule_out::<THOROUGH>(frame, parent.metatable(), Event::Index).is_some() {
                    return Some(None);
                }
                let metatable = parent.metatable()?;
                let handler = if THOROUGH { metatable.field(index) } else { metatable.first_field(index) }?;
                depth = depth.checked_sub(1)?;
                match handler.table() {
                    Some(next) => parent = next,
                    None if THOROUGH => return inherited_through(frame, handler, key, depth),
                    None => return None,
                }
            }
        },
    )
}

/// Goes on from a parent that has several parents itself, if `handler` is its `search_supers`.
#[cold]
#[inline(never)]
fn inherited_through<'a>(
    frame: Frame<'a>,
    handler: Value<'a>,
    key: view::Name<'a>,
    depth: usize,
) -> Option<Option<Value<'a>>> {
    inherited::<true>(frame, frame.upvalue_of_sibling(handler, CLASS)?.table()?, key, depth)
}

/// Stack: object name -> boolean
extern "C-unwind" fn iskindof(lua: Stack) -> Results {
    try_iskindof(lua.frame()).map_or_else(|| fall_back(lua, 2), |()| 1)
}

/// Stack: object name -> object boolean
#[inline(always)]
fn try_iskindof(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    let (object, name) = (frame.get(1).table()?, frame.get(2).name()?);
    let found = descends(frame, visible_metatable::<true>(frame, object)?, name, MAX_DEPTH)?;
    frame.set(2, Value::boolean(found.is_some()));
    Some(())
}

fn descends<'a>(
    frame: Frame<'a>,
    table: Table<'a>,
    name: view::Name<'a>,
    depth: usize,
) -> Option<Option<()>> {
    let (depth, class_name) = (depth.checked_sub(1)?, frame.upvalue(CLASS_NAME).name()?);
    let class = table.field(Name::Index.view(frame)?)?.table()?;
    let has_name = |table: Table<'a>| table.field(class_name).and_then(Value::name) == Some(name);
    if has_name(class) || (table != class && has_name(table)) {
        return Some(Some(()));
    }
    match class.field(frame.upvalue(SUPERS).name()?) {
        Some(supers) => find_in_supers(supers, |parent| descends(frame, parent, name, depth)),
        None => Some(None),
    }
}
