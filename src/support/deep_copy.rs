//! The deep copy, breadth first, with its queue in a Lua table.
//!
//! It declines, having run no user code, at a table that is a key, and at a metatable that has a say
//! in copying.

use super::names::{self, Name, OWN};
use crate::vm::self_check::Verified;
use crate::vm::view::{Contents, Direct};
use crate::vm::{Kind, Results, Stack, Table};

const ROOT: i32 = 1;
/// If it is a function, each metatable is shown to it, and the copy is declined if it says true.
const OBJECTS_TO: i32 = 2;
const ROOT_COPY: i32 = 3;
/// Has each copy under its source, and under its place in the queue. Nil for a flat table.
const WORK: i32 = 4;
const CURRENT: i32 = 5;

/// Stack: unchanged
pub fn add_functions(lua: &mut Stack, functions: Table, direct: Option<Verified>) {
    if let Some(vm) = direct {
        lua.push_nil();
        names::push_direct_closure(lua, vm, deep_copy::<Direct<OWN>>);
        lua.set_field(functions, "copy");
    }
}

/// Stack: value [objects_to] -> its copy, or nothing
extern "C-unwind" fn deep_copy<Lua: Copier>(mut lua: Lua) -> Results {
    lua.stack().set_top(OBJECTS_TO);
    lua.copy_all().is_some().into()
}

/// Stack: -> a raw, shallow copy of `source`
pub fn push_shallow_copy(lua: &mut Stack, source: Table) -> Table {
    let (mut items, mut fields) = (0, 0);
    lua.push_nil();
    while lua.next(source) {
        lua.pop(1);
        if fields == 0 && lua.number_at(-1) == f64::from(items + 1) {
            items += 1;
        } else {
            fields += 1;
        }
    }
    let copy = lua.push_table(items as usize, fields);
    lua.push_nil();
    while lua.next(source) {
        lua.push_value(-2);
        lua.insert(-2);
        lua.raw_set(copy);
    }
    copy
}

/// Each engine's way through a table. `queued` counts the copies in the queue.
trait Copier {
    fn stack(&mut self) -> &mut Stack;

    /// Stack: -> a shallow copy of the table at `source`, or nothing if there is no quick way
    fn push_quick_copy(&mut self, _source: i32) -> Option<()> {
        None
    }

    /// Replaces each table among the values of the current copy. Stack: unchanged
    fn deepen(&mut self, queued: &mut i32) -> Option<()>;

    /// Stack: root objects_to -> the same, copy
    fn copy_all(&mut self) -> Option<()> {
        self.push_copy(ROOT)?;
        self.stack().push_nil();
        self.stack().push_value(ROOT_COPY);
        let (mut done, mut queued) = (0, 0);
        loop {
            self.deepen(&mut queued)?;
            let lua = self.stack();
            if done == queued {
                lua.set_top(ROOT_COPY);
                return Some(());
            }
            done += 1;
            lua.set_top(WORK);
            lua.push_item(lua.table_at(WORK)?, done);
        }
    }

    /// Stack: -> a copy that has the metatable of the source, and still shares its values
    fn push_copy(&mut self, source: i32) -> Option<()> {
        let is_copied = self.push_quick_copy(source).is_some();
        let lua = self.stack();
        if !is_copied {
            push_shallow_copy(lua, lua.table_at(source)?);
        }
        if let Some(metatable) = lua.push_metatable(source) {
            for name in [Name::Metatable, Name::Pairs, Name::Gc] {
                (name.push_field(lua, metatable) == Kind::Nil).then(|| lua.pop(1))?;
            }
            if lua.is_truthy(OBJECTS_TO) {
                lua.push_value(OBJECTS_TO);
                lua.push_value(metatable);
                lua.call(1, 1);
                (!lua.is_truthy(-1)).then(|| lua.pop(1))?;
            }
            lua.set_metatable(lua.table_at(-2)?, metatable);
            lua.pop(1);
        }
        Some(())
    }

    /// Sets the key in `table` to the copy of the source, queueing that if it is new.
    /// Stack: key source ->
    fn store_copy(&mut self, table: Table, queued: &mut i32) -> Option<()> {
        let lua = self.stack();
        let work = lua.table_at(WORK).or_else(|| start_work(lua))?;
        let source = lua.top();
        lua.push_value(source);
        if lua.raw_get(work) == Kind::Nil {
            lua.pop(1);
            self.push_copy(source)?;
            let lua = self.stack();
            lua.push_value(source);
            lua.push_value(-2);
            lua.raw_set(work);
            *queued += 1;
            lua.push_value(-1);
            lua.set_item(work, *queued);
        }
        self.stack().replace(source);
        self.stack().raw_set(table);
        Some(())
    }
}

/// Stack: unchanged
fn start_work(lua: &mut Stack) -> Option<Table> {
    let work = lua.push_table(8, 8);
    lua.push_value(ROOT);
    lua.push_value(ROOT_COPY);
    lua.raw_set(work);
    lua.replace(WORK);
    lua.table_at(WORK)
}

impl Copier for Direct<OWN> {
    fn stack(&mut self) -> &mut Stack {
        self
    }

    fn push_quick_copy(&mut self, source: i32) -> Option<()> {
        self.push_node_copy(source, Contents::Everything)
    }

    fn deepen(&mut self, queued: &mut i32) -> Option<()> {
        let current = self.table_at(CURRENT)?;
        let table = self.frame().get(CURRENT).table()?;
        let (items, nodes) = (table.array_size()?, table.node_count());
        for index in 0..items {
            if self.frame().get(CURRENT).table()?.item(index)?.get().table().is_some() {
                self.push_int(index as i32 + 1);
                self.push_item(current, index as i32 + 1);
                self.store_copy(current, queued)?;
            }
        }
        for position in 0..nodes {
            let frame = self.frame();
            let Some((key, entry)) = frame.get(CURRENT).table()?.pair(position) else { continue };
            key.table().is_none().then_some(())?;
            if entry.get().table().is_some() {
                frame.push([key, entry.get()]);
                self.store_copy(current, queued)?;
            }
        }
        Some(())
    }
}
