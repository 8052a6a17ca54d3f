//! `iskindof`, and look-ups through several parents, for the `direct` engine.
//!
//! Both walk the lists called `__supers`, as `ancestry.lua` does. Every function here returns `None` at anything
//! that is not a plain table, and the Lua function then starts again.

use crate::support::fast_path::{Key, SHARED, fall_back, maker_of};
use crate::support::metatables::visible_metatable;
use crate::vm::self_check::Verified;
use crate::vm::view::{Direct, Event, Frame, Name, Table, Value};
use crate::vm::{Index, Results, Stack};

// The upvalues of both functions. Only `search_supers` has a class.
const CLASS: u8 = SHARED;
const SUPERS_KEY: u8 = SHARED + 1;
const CLASS_NAME_KEY: u8 = SHARED + 2;

type Walking<'call> = Direct<'call, { CLASS_NAME_KEY + 1 }>;

/// A deeper ancestry, which may be a cycle, is left to Lua.
const MAX_NATIVE_DEPTH: usize = 32;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Index, direct: Option<Verified>) {
    if let Some(vm) = direct {
        vm.push_closure(lua, maker_of!(iskindof, 1, "__supers", "__cname"));
        lua.set_field(functions, "new_iskindof");
        vm.push_closure(lua, maker_of!(search_supers, 1, "__supers", "__cname"));
        lua.set_field(functions, "new_search_supers");
    }
}

/// Asks `find` about each parent in a `__supers` list. Returns its first truthy answer, or else nil.
#[inline(always)]
fn find_in_parents<'a>(
    supers: Value<'a>,
    find: impl Fn(Table<'a>) -> Option<Value<'a>>,
) -> Option<Value<'a>> {
    let supers = supers.table().filter(|supers| supers.metatable().is_none())?;
    for index in 0..supers.array_limit() {
        let Some(parent) = supers.item(index)?.get() else { return Some(Value::nil()) };
        let answer = find(parent.table()?)?;
        if answer.is_truthy() {
            return Some(answer);
        }
    }
    supers.ends_at_array_limit().then(Value::nil)
}

/// The `__index` of a class with several parents. Stack: class key -> the first truthy `parent[key]`, or nothing
extern "C-unwind" fn search_supers(lua: Walking) -> Results {
    match try_search_supers(lua.frame()) {
        Some(true) => lua.return_top(),
        Some(false) => lua.results(0),
        None => fall_back(lua, 2),
    }
}

/// Returns whether the key was found. Stack: class key -> class value
#[inline(always)]
fn try_search_supers(frame: Frame) -> Option<bool> {
    let frame = frame.holding(2)?;
    let key = frame.get(2).name()?;
    let supers = frame.upvalue(CLASS).table()?.field(frame.upvalue(SUPERS_KEY).name()?)?;
    let value = find_in_parents(
        supers,
        #[inline(always)]
        |parent| get(frame, parent, key, MAX_NATIVE_DEPTH),
    )?;
    frame.set(2, value);
    Some(value.is_truthy())
}

/// `class[key]`, following `__index` as the VM would.
#[inline(always)]
fn get<'a>(frame: Frame<'a>, mut class: Table<'a>, key: Name<'a>, mut depth: usize) -> Option<Value<'a>> {
    loop {
        if let Some(value) = class.field(key) {
            return Some(value);
        }
        let metatable = class.metatable().filter(|metatable| !metatable.is_known_to_lack(Event::Index));
        let index_key = Key::Index.name(frame)?;
        let Some(index) = metatable.and_then(|metatable| metatable.field(index_key)) else {
            return Some(Value::nil());
        };
        depth = depth.checked_sub(1)?;
        match index.table() {
            Some(parent) => class = parent,
            None => return get_through_searcher(frame, index, key, depth),
        }
    }
}

/// For a parent that has several parents itself, and so another `search_supers` as its `__index`.
#[inline(never)]
fn get_through_searcher<'a>(
    frame: Frame<'a>,
    searcher: Value<'a>,
    key: Name<'a>,
    depth: usize,
) -> Option<Value<'a>> {
    let class = frame.upvalue_of_sibling(searcher, CLASS)?.table()?;
    let supers = class.field(frame.upvalue(SUPERS_KEY).name()?)?;
    find_in_parents(supers, |parent| get(frame, parent, key, depth))
}

/// Stack: object name -> boolean
extern "C-unwind" fn iskindof(lua: Walking) -> Results {
    match try_iskindof(lua.frame()) {
        Some(()) => lua.return_top(),
        None => fall_back(lua, 2),
    }
}

/// Stack: object name -> object boolean
#[inline(always)]
fn try_iskindof(frame: Frame) -> Option<()> {
    let frame = frame.holding(2)?;
    let (object, name) = (frame.get(1).table()?, frame.get(2).name()?);
    let answer = descends(frame, visible_metatable::<true>(frame, object)?, name, MAX_NATIVE_DEPTH)?;
    frame.set(2, Value::boolean(answer.is_truthy()));
    Some(())
}

/// Whether `holder` or an ancestor has that name. `holder` is a class, or a metatable whose `__index` is one.
fn descends<'a>(frame: Frame<'a>, holder: Table<'a>, name: Name<'a>, depth: usize) -> Option<Value<'a>> {
    let depth = depth.checked_sub(1)?;
    let class = holder.field(Key::Index.name(frame)?)?.table()?;
    if has_name(frame, class, name)? || (holder != class && has_name(frame, holder, name)?) {
        return Some(Value::boolean(true));
    }
    match class.field(frame.upvalue(SUPERS_KEY).name()?) {
        Some(supers) => find_in_parents(supers, |parent| descends(frame, parent, name, depth)),
        None => Some(Value::nil()),
    }
}

#[inline(always)]
fn has_name<'a>(frame: Frame<'a>, class: Table<'a>, name: Name<'a>) -> Option<bool> {
    match class.field(frame.upvalue(CLASS_NAME_KEY).name()?) {
        // Any other string is left to Lua. It may still be equal, as Lua 5.5 does not intern external strings.
        Some(own_name) => Some(own_name.name()? == name),
        None => Some(false),
    }
}
