//! The search behind `tracking.why`: breadth first through the heap, in tables that Lua owns.
//!
//! Nothing here runs a metamethod.

use crate::vm::{Kind, Results, Stack, Table};

const TARGET: i32 = 1;
const GLOBALS: i32 = 2;

struct Search {
    /// For each object reached, the one that holds it; `true` for a root.
    holders: Table,
    queue: Table,
    queued: i32,
    /// For each weak key not reached yet, a list of the tables whose values wait for it.
    waiting: Table,
    mode_key: i32,
    /// The stack index of the object being scanned.
    current: i32,
}

/// Stack: unchanged
pub fn open(lua: &mut Stack, twin: Table) {
    lua.set_function(twin, "search", search);
}

/// Stack: target globals -> holders, which has the target if a root reaches it
extern "C-unwind" fn search(mut lua: Stack) -> Results {
    lua.set_top(GLOBALS);
    let [holders, queue, waiting] = [(); 3].map(|()| lua.push_table(0, 0));
    lua.push_str("__mode");
    lua.push_bool(true);
    let current = lua.top();
    let mut search = Search { holders, queue, queued: 0, waiting, mode_key: current - 1, current };
    lua.push_value(GLOBALS);
    search.reach(&mut lua, current);
    lua.push_value(lua.registry());
    search.reach(&mut lua, current);

    let mut scanned = 0;
    while scanned < search.queued && !search.has_reached(&mut lua, TARGET) {
        scanned += 1;
        lua.set_top(current - 1);
        lua.push_item(queue, scanned);
        search.scan(&mut lua);
    }
    lua.push_value(holders);
    1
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
        self.queued += 1;
        lua.set_item(self.queue, self.queued);
    }

    /// Stack: current -> current anything
    fn scan(&mut self, lua: &mut Stack) {
        let current = self.current;
        match lua.kind(current) {
            Kind::Table => self.scan_entries(lua),
            Kind::Function => {
                let mut position = 1;
                while lua.push_upvalue_of(current, position) {
                    self.reach(lua, current);
                    position += 1;
                }
            }
            Kind::Thread => lua.visit_idle_thread(current, |lua| self.reach(lua, current)),
            _ => {}
        }
        if lua.push_metatable(current).is_some() {
            self.reach(lua, current);
        }
        let mut position = 1;
        while lua.push_attachment(current, position) {
            self.reach(lua, current);
            position += 1;
        }
        self.release_waiting_values(lua);
    }

    /// Whether the current table has weak keys, and weak values. Stack: unchanged
    fn weakness(&self, lua: &mut Stack) -> [bool; 2] {
        let Some(metatable) = lua.push_metatable(self.current) else {
            return [false; 2];
        };
        lua.push_value(self.mode_key);
        lua.raw_get(metatable);
        let mode = lua.bytes_at(-1).unwrap_or_default();
        let weakness = [b'k', b'v'].map(|letter| mode.contains(&letter));
        lua.pop(2);
        weakness
    }

    /// Stack: unchanged
    fn scan_entries(&mut self, lua: &mut Stack) {
        let Some(table) = lua.table_at(self.current) else { return };
        let [weak_keys, weak_values] = self.weakness(lua);
        // From 5.2 on, a value under a weak key is held only while something else holds the key.
        let is_ephemeron = weak_keys && cfg!(since_lua52);
        lua.push_nil();
        while lua.next(table) {
            let key_is_object = is_object(lua.kind(-2));
            if weak_values {
                lua.pop(1);
            } else if is_ephemeron && key_is_object && is_object(lua.kind(-1)) && !self.has_reached(lua, -2) {
                lua.pop(1);
                self.wait_for_key(lua);
            } else {
                self.reach(lua, self.current);
            }
            if key_is_object && !weak_keys {
                lua.push_value(-1);
                self.reach(lua, self.current);
            }
        }
    }

    /// Lists are chains of `{ table, rest }`. Stack: key -> key
    fn wait_for_key(&self, lua: &mut Stack) {
        lua.push_value(-1);
        let link = lua.push_table(2, 0);
        lua.push_value(self.current);
        lua.set_item(link, 1);
        lua.push_value(-2);
        lua.raw_get(self.waiting);
        lua.set_item(link, 2);
        lua.raw_set(self.waiting);
    }

    /// Stack: current -> current anything
    fn release_waiting_values(&mut self, lua: &mut Stack) {
        lua.push_value(self.current);
        lua.raw_get(self.waiting);
        while let Some(link) = lua.table_at(-1) {
            if let Some(table) = lua.push_table_item(link, 1) {
                lua.push_value(self.current);
                lua.raw_get(table);
                self.reach(lua, table.into());
            }
            lua.push_item(link, 2);
            lua.replace(link.into());
            lua.pop(1);
        }
    }
}
