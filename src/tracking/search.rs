//! The search of `search.lua`, which also sees what Lua's debug library cannot. It runs no metamethod.

use crate::vm::view::Direct;
use crate::vm::{Kind, Results, Stack, Table, host, self_check};

/// The arguments of `spread`.
const FRONTIER: i32 = 1;
const HOLDERS: i32 = 2;
const WAITING: i32 = 3;
const TARGET: i32 = 4;
const MEET: i32 = 5;
const SIZES: i32 = 6;
const THREAD_VALUES: i32 = 7;
const MARKERS: i32 = 8;
/// Above them.
const MODE_KEY: i32 = 9;
const REACHED: i32 = 10;
const CURRENT: i32 = 11;
const METATABLE: i32 = 12;

/// Tables with fewer entries are left out of the sizes.
const LARGE: i32 = 64;

/// Stack: unchanged
pub fn open(lua: &mut Stack, twin: Table) {
    lua.set_function(twin, "spread", spread);
    lua.push_value(lua.registry());
    lua.set_field(twin, "registry");
    lua.push_address(0);
    lua.set_field(twin, "light_userdata");
    lua.set_function(twin, "thread_values", thread_values);
    // These only read, and see more, so every engine has them.
    if !host::is_luajit(lua)
        && let Some(vm) = self_check::run(lua)
    {
        vm.push_closure(lua, whole_stack);
        lua.set_field(twin, "thread_values");
        vm.push_closure(lua, bytes_of);
        lua.set_field(twin, "bytes_of");
    }
}

/// Stack: table -> its size in bytes
extern "C-unwind" fn bytes_of(mut lua: Direct<0>) -> Results {
    lua.set_top(1);
    let bytes = lua.frame().get(1).table().map_or(0, |table| table.bytes());
    lua.push_size(bytes);
    1
}

/// Stack: coroutine -> a table whose values are those on its stack, if it is idle
extern "C-unwind" fn thread_values(mut lua: Stack) -> Results {
    lua.set_top(1);
    let (values, mut count) = (lua.push_table(0, 0), 0);
    if lua.is_idle_thread(1) {
        lua.visit_thread(1, |lua| {
            count += 1;
            lua.set_item(values, count);
        });
    }
    1
}

/// The same in linear time, and with the extra arguments that Lua 5.1 does not list. Stack: as `thread_values`
extern "C-unwind" fn whole_stack(mut lua: Direct<0>) -> Results {
    lua.set_top(1);
    let values = lua.push_table(0, 0);
    let mut count = 0;
    while lua.is_idle_thread(1) {
        let frame = lua.frame();
        let Some(value) = frame.get(1).stack_value(count) else { break };
        frame.push([value]);
        count += 1;
        lua.set_item(values, count as i32);
    }
    1
}

struct Search {
    holders: Table,
    waiting: Table,
    /// The next frontier, and its length.
    reached: Table,
    count: i32,
}

/// Stack: frontier holders waiting target meet sizes thread_values markers ->
extern "C-unwind" fn spread(mut lua: Stack) -> Results {
    lua.set_top(MARKERS);
    let [frontier, holders, waiting] =
        [FRONTIER, HOLDERS, WAITING].map(|position| lua.table_argument(position));
    lua.push_str("__mode");
    loop {
        let reached = lua.push_table(0, 0);
        let mut search = Search { holders, waiting, reached, count: 0 };
        let mut position = 1;
        while lua.push_item(frontier, position) != Kind::Nil {
            search.scan(&mut lua);
            lua.set_top(REACHED);
            position += 1;
        }
        lua.set_top(REACHED);
        if search.count == 0 || search.has_reached(&mut lua, TARGET) {
            return 0;
        }
        lua.replace(FRONTIER);
    }
}

fn is_object(kind: Kind) -> bool {
    matches!(kind, Kind::Table | Kind::Function | Kind::Userdata | Kind::Thread)
}

impl Search {
    /// Stack: unchanged
    fn has_reached(&self, lua: &mut Stack, index: i32) -> bool {
        lua.push_value(index);
        let reached = lua.raw_get(self.holders) != Kind::Nil;
        lua.pop(1);
        reached
    }

    /// Stack: value ->
    fn reach(&mut self, lua: &mut Stack, holder: i32) {
        if !is_object(lua.kind(-1)) || self.has_reached(lua, -1) {
            return lua.pop(1);
        }
        lua.push_value(-1);
        lua.push_value(holder);
        lua.raw_set(self.holders);
        self.count += 1;
        lua.set_item(self.reached, self.count);
    }

    /// Stack: current -> current anything
    fn scan(&mut self, lua: &mut Stack) {
        if lua.push_metatable(CURRENT).is_none() {
            lua.push_nil();
        }
        match lua.kind(CURRENT) {
            Kind::Table if is_kept_out(lua) => return,
            Kind::Table => self.scan_entries(lua),
            Kind::Function => {
                let mut position = 1;
                while lua.push_upvalue_of(CURRENT, position) {
                    self.reach(lua, CURRENT);
                    position += 1;
                }
            }
            Kind::Thread => self.scan_thread(lua),
            _ => {}
        }
        self.reach(lua, CURRENT);
        let mut position = 1;
        while lua.push_attachment(CURRENT, position) {
            self.reach(lua, CURRENT);
            position += 1;
        }
        if cfg!(since_lua52) {
            self.release_waiting_values(lua);
        }
    }

    /// Stack: unchanged
    fn scan_thread(&mut self, lua: &mut Stack) {
        lua.push_value(THREAD_VALUES);
        lua.push_value(CURRENT);
        lua.call(1, 1);
        if let Some(values) = lua.table_at(-1) {
            lua.push_nil();
            while lua.next(values) {
                self.reach(lua, CURRENT);
            }
        }
        lua.pop(1);
    }

    /// Stack: unchanged
    fn scan_entries(&mut self, lua: &mut Stack) {
        let Some(table) = lua.table_at(CURRENT) else { return };
        let [weak_keys, weak_values] = weakness(lua);
        // From 5.2 on, a value under a weak key is held only while something else holds the key.
        let is_ephemeron = weak_keys && cfg!(since_lua52);
        let mut entries = 0;
        lua.push_nil();
        while lua.next(table) {
            entries += 1;
            let key_is_object = is_object(lua.kind(-2));
            if weak_values {
                lua.pop(1);
            } else if is_ephemeron && key_is_object && is_object(lua.kind(-1)) && !self.has_reached(lua, -2) {
                lua.pop(1);
                self.wait_for_key(lua);
            } else {
                self.reach(lua, CURRENT);
            }
            if key_is_object && !weak_keys {
                lua.push_value(-1);
                self.reach(lua, CURRENT);
            }
        }
        if entries >= LARGE
            && !(weak_keys && weak_values)
            && let Some(sizes) = lua.table_at(SIZES)
        {
            lua.push_value(CURRENT);
            lua.push_int(entries);
            lua.raw_set(sizes);
        }
    }

    /// Stack: key -> key
    fn wait_for_key(&self, lua: &mut Stack) {
        lua.push_value(-1);
        let link = lua.push_table(2, 0);
        lua.push_value(CURRENT);
        lua.set_item(link, 1);
        lua.push_value(-2);
        lua.raw_get(self.waiting);
        lua.set_item(link, 2);
        lua.raw_set(self.waiting);
    }

    /// Stack: current -> current anything
    fn release_waiting_values(&mut self, lua: &mut Stack) {
        lua.push_value(CURRENT);
        lua.raw_get(self.waiting);
        while let Some(link) = lua.table_at(-1) {
            let Some(table) = lua.push_table_item(link, 1) else { return };
            lua.push_value(CURRENT);
            lua.raw_get(table);
            self.reach(lua, table.into());
            lua.push_item(link, 2);
            lua.replace(link.into());
            lua.pop(1);
        }
    }
}

/// Asks `meet` about the current table. Stack: unchanged
fn is_kept_out(lua: &mut Stack) -> bool {
    lua.is_truthy(MEET) && (lua.is_truthy(METATABLE) || is_marked(lua)) && {
        [MEET, CURRENT, METATABLE].into_iter().for_each(|position| lua.push_value(position));
        lua.call(2, 1);
        (lua.is_truthy(-1), lua.pop(1)).0
    }
}

/// Whether the current table has a field that shows an instance. Stack: unchanged
fn is_marked(lua: &mut Stack) -> bool {
    let (Some(table), Some(markers)) = (lua.table_at(CURRENT), lua.table_at(MARKERS)) else { return false };
    let mut position = 1;
    while lua.push_item(markers, position) != Kind::Nil && lua.raw_get(table) == Kind::Nil {
        lua.pop(1);
        position += 1;
    }
    (lua.kind(-1) != Kind::Nil, lua.pop(1)).0
}

/// Whether the current table has weak keys, and weak values. Stack: unchanged
fn weakness(lua: &mut Stack) -> [bool; 2] {
    let Some(metatable) = lua.table_at(METATABLE) else { return [false; 2] };
    lua.push_value(MODE_KEY);
    lua.raw_get(metatable);
    let mode = lua.bytes_at(-1).unwrap_or_default();
    ([b'k', b'v'].map(|letter| mode.contains(&letter)), lua.pop(1)).0
}
