//! `iskindof` and look-ups through several parents, for the direct engine. Whatever is not plain
//! tables goes to the Lua function of the same name.

use crate::support::names::{self, Name, OWN, fall_back, rule_out, visible_metatable};
use crate::vm::self_check::Verified;
use crate::vm::view::{self, Direct, Event, Frame, Table, Value};
use crate::vm::{self, Results, Stack};
use std::hint::black_box;

const SUPERS: usize = OWN;
const CLASS_NAME: usize = OWN + 1;
const CLASS: usize = OWN + 2;
/// The first parents of the class as it was defined, padded with nil.
const PARENTS: usize = OWN + 3;
const KEPT_PARENTS: usize = 4;
const UPVALUES: usize = PARENTS + KEPT_PARENTS;

/// Deeper ancestries, and so cycles, are left to Lua.
const MAX_DEPTH: usize = 32;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: vm::Table, direct: Option<Verified>) {
    if let Some(vm) = direct {
        vm.push_closure(lua, speed_up::<false>);
        lua.set_field(functions, "iskindof");
        vm.push_closure(lua, speed_up::<true>);
        lua.set_field(functions, "search_supers");
    }
}

/// Stack: Lua function, class and its `__supers` if it searches those -> the native function
extern "C-unwind" fn speed_up<const SEARCHES: bool>(mut lua: Direct<0>) -> Results {
    lua.set_top(3);
    let supers = lua.table_at(3);
    lua.push_value(1);
    lua.push_str("__supers");
    lua.push_str("__cname");
    lua.push_value(2);
    for position in 1..=KEPT_PARENTS as i32 {
        match supers {
            Some(supers) => _ = lua.push_item(supers, position),
            None => lua.push_nil(),
        }
    }
    let vm = lua.verified();
    names::push_direct_closure(&mut lua, vm, if SEARCHES { search_supers } else { iskindof });
    1
}

#[inline(always)]
fn plain_list(supers: Value<'_>) -> Option<Table<'_>> {
    supers.table().filter(|supers| supers.metatable().is_none())
}

/// Asks `find` about each of `supers` in turn, from `start`. The outer `None` means "ask Lua".
#[inline(always)]
fn find_in_supers<'a, T>(
    supers: Table<'a>,
    start: usize,
    mut find: impl FnMut(Table<'a>) -> Option<Option<T>>,
) -> Option<Option<T>> {
    for index in start..supers.array_limit() {
        let Some(parent) = supers.item(index)?.get().present() else { return Some(None) };
        if let Some(found) = find(parent.table()?)? {
            return Some(Some(found));
        }
    }
    supers.ends_at_array_limit().then_some(None)
}

/// Stack: _ key -> the first truthy value among the supers, or nothing
extern "C-unwind" fn search_supers(lua: Direct<UPVALUES>) -> Results {
    try_search_supers::<false>(lua.frame()).unwrap_or_else(|| search_supers_thoroughly(lua))
}

/// Stack: as `search_supers`
#[cold]
#[inline(never)]
extern "C-unwind" fn search_supers_thoroughly(lua: Direct<UPVALUES>) -> Results {
    black_box(try_search_supers::<true>(lua.frame()).unwrap_or_else(|| fall_back(lua.into_stack(), 2)))
}

/// Stack: _ key -> _ value, if there is one
#[inline(always)]
fn try_search_supers<const THOROUGH: bool>(frame: Frame) -> Option<Results> {
    let frame = frame.holding(2)?;
    let (class, key) = (frame.upvalue(CLASS).table()?, frame.get(2).name()?);
    let search = Search { frame, key, index: Name::Index.view(frame)? };
    let found = if THOROUGH { search.in_supers(class, MAX_DEPTH) } else { search.in_kept_parents(class) };
    let Some(value) = found? else { return Some(0) };
    frame.set(2, value);
    Some(1)
}

/// One look-up of `key`.
#[derive(Clone, Copy)]
struct Search<'a> {
    frame: Frame<'a>,
    key: view::Name<'a>,
    index: view::Name<'a>,
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn supers_of(self, class: Table<'a>) -> Option<Table<'a>> {
        plain_list(class.field(self.frame.upvalue(SUPERS).name()?)?)
    }

    fn in_supers(self, class: Table<'a>, depth: usize) -> Option<Option<Value<'a>>> {
        find_in_supers(self.supers_of(class)?, 0, |parent| self.in_chain::<true>(parent, depth))
    }

    /// Searches each kept parent, and only then checks that `__supers` still has it. The processor
    /// does both at once, where it would otherwise wait for the five loads that lead to the parent.
    #[inline(always)]
    fn in_kept_parents(self, class: Table<'a>) -> Option<Option<Value<'a>>> {
        let supers = self.supers_of(class)?;
        // As a loop, this loses most of its gain.
        macro_rules! ask {
            ($($index:literal)*) => {$(
                const { assert!($index < KEPT_PARENTS) };
                let Some(listed) = supers.item($index) else {
                    return supers.ends_at_array_limit().then_some(None);
                };
                let Some(parent) = self.frame.upvalue(PARENTS + $index).table() else {
                    return listed.get().is_nil().then_some(None);
                };
                let found = self.in_chain::<false>(parent, MAX_DEPTH)?;
                (listed.get().table()? == parent).then_some(())?;
                if found.is_some() {
                    return Some(found);
                }
            )*};
        }
        ask!(0 1 2 3);
        find_in_supers(
            supers,
            KEPT_PARENTS,
            #[inline(always)]
            |parent| self.in_chain::<false>(parent, MAX_DEPTH),
        )
    }

    /// Unless `THOROUGH`, it follows only metatables as `class` makes them for one parent or none.
    #[inline(always)]
    fn in_chain<const THOROUGH: bool>(
        self,
        mut class: Table<'a>,
        mut depth: usize,
    ) -> Option<Option<Value<'a>>> {
        loop {
            if let Some(value) = class.field(self.key) {
                return Some(value.is_truthy().then_some(value));
            }
            if rule_out::<THOROUGH>(self.frame, class.metatable(), Event::Index).is_some() {
                return Some(None);
            }
            let metatable = class.metatable()?;
            depth = depth.checked_sub(1)?;
            let handler =
                if THOROUGH { metatable.field(self.index) } else { metatable.first_field(self.index) }?;
            match handler.table() {
                Some(parent) => class = parent,
                // It has several parents itself, if `handler` is its `search_supers`.
                None if THOROUGH => {
                    return self.in_supers(self.frame.upvalue_of_sibling(handler, CLASS)?.table()?, depth);
                }
                None => return None,
            }
        }
    }
}

/// Stack: object name -> boolean
extern "C-unwind" fn iskindof(lua: Direct<UPVALUES>) -> Results {
    try_iskindof(lua.frame()).map_or_else(|| fall_back(lua.into_stack(), 2), |()| 1)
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
    // A name that is not interned may still be equal: Lua 5.5 has short strings that are external.
    let has_name =
        |table: Table<'a>| table.field(class_name).map_or(Some(false), |own| Some(own.name()? == name));
    if has_name(class)? || (table != class && has_name(table)?) {
        return Some(Some(()));
    }
    match class.field(frame.upvalue(SUPERS).name()?) {
        Some(supers) => find_in_supers(plain_list(supers)?, 0, |parent| descends(frame, parent, name, depth)),
        None => Some(None),
    }
}
