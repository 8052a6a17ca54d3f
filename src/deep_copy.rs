//! The native half of `lua/fastclass/deep_copy.lua`: breadth first, with its queue in a Lua table.
//!
//! It declines, having run no user code, at a table that is a key, and at a metatable that has a say
//! in copying.

use crate::engine::api;
use crate::engine::names::{self, Name};
use crate::vm::view::Contents;
use crate::vm::{Kind, Results, Stack, Table, self_check};

const ROOT: i32 = 1;
const ROOT_COPY: i32 = 2;
/// Has each copy under its source, and under its place in the queue. Nil for a flat table.
const WORK: i32 = 3;
const CURRENT: i32 = 4;

/// Stack: anything -> a function that gives the copying functions of the engine that it is told
pub extern "C-unwind" fn open(mut lua: Stack) -> Results {
    /// Stack: engine name -> a table with `any` and `plain`
    extern "C-unwind" fn for_engine(mut lua: Stack) -> Results {
        let is_direct = lua.is_str(1, "direct") && self_check::passes(&mut lua);
        let functions = lua.push_table(0, 2);
        names::push_closure(&mut lua, if is_direct { deep_copy::<true> } else { deep_copy::<false> }, 0);
        lua.set_field(functions, "any");
        names::push_closure(&mut lua, if is_direct { plain::<true> } else { plain::<false> }, 0);
        lua.set_field(functions, "plain");
        1
    }
    lua.push_closure(for_engine, 0);
    1
}

/// Stack: table -> its copy, or nothing
extern "C-unwind" fn deep_copy<const DIRECT: bool>(mut lua: Stack) -> Results {
    lua.set_top(ROOT);
    Copier::<DIRECT> { queued: 0 }.copy_all(&mut lua).is_some().into()
}

/// Stack: value -> its copy if it is a table without a metatable, or nothing
extern "C-unwind" fn plain<const DIRECT: bool>(mut lua: Stack) -> Results {
    match lua.table_at(ROOT) {
        Some(root) if !lua.has_metatable(root) => deep_copy::<DIRECT>(lua),
        _ => 0,
    }
}

struct Copier<const DIRECT: bool> {
    queued: i32,
}

impl<const DIRECT: bool> Copier<DIRECT> {
    /// Stack: root -> root copy
    fn copy_all(&mut self, lua: &mut Stack) -> Option<()> {
        Self::push_shallow_copy(lua, ROOT)?;
        lua.push_nil();
        lua.push_value(ROOT_COPY);
        let mut done = 0;
        loop {
            if DIRECT {
                self.deepen_directly(lua)?
            } else {
                self.deepen(lua)?
            }
            if done == self.queued {
                lua.set_top(ROOT_COPY);
                return Some(());
            }
            done += 1;
            lua.set_top(WORK);
            lua.push_item(lua.table_at(WORK)?, done);
        }
    }

    /// Stack: -> a copy that has the metatable of the source, and still shares its values
    fn push_shallow_copy(lua: &mut Stack, source: i32) -> Option<()> {
        if !DIRECT || lua.push_twin(source, Contents::Everything).is_none() {
            api::push_copy(lua, lua.table_at(source)?);
        }
        if let Some(metatable) = lua.push_metatable(source) {
            for name in [Name::Metatable, Name::Pairs, Name::Gc] {
                (name.push_field(lua, metatable) == Kind::Nil).then(|| lua.pop(1))?;
            }
            lua.set_metatable(lua.table_at(-2)?, metatable);
            lua.pop(1);
        }
        Some(())
    }

    /// Replaces each table among the values of the current copy. Stack: unchanged
    fn deepen(&mut self, lua: &mut Stack) -> Option<()> {
        let current = lua.table_at(CURRENT)?;
        lua.push_nil();
        while lua.next(current) {
            (lua.kind(-2) != Kind::Table).then_some(())?;
            if lua.kind(-1) == Kind::Table {
                lua.push_value(-2);
                lua.insert(-2);
                self.store_copy(lua, current)?;
            } else {
                lua.pop(1);
            }
        }
        Some(())
    }

    /// The same, finding those values in the table's own memory. Stack: unchanged
    fn deepen_directly(&mut self, lua: &mut Stack) -> Option<()> {
        let current = lua.table_at(CURRENT)?;
        let table = lua.frame().get(CURRENT).table()?;
        let (items, nodes) = (table.array_size()?, table.node_count());
        for index in 0..items {
            if lua.frame().get(CURRENT).table()?.item(index)?.get().table().is_some() {
                lua.push_int(index as i32 + 1);
                lua.push_item(current, index as i32 + 1);
                self.store_copy(lua, current)?;
            }
        }
        for position in 0..nodes {
            let frame = lua.frame();
            let Some((key, entry)) = frame.get(CURRENT).table()?.pair(position) else { continue };
            key.table().is_none().then_some(())?;
            if entry.get().table().is_some() {
                frame.push([key, entry.get()]);
                self.store_copy(lua, current)?;
            }
        }
        Some(())
    }

    /// Sets the key in `table` to the copy of the source, queueing that if it is new.
    /// Stack: key source ->
    fn store_copy(&mut self, lua: &mut Stack, table: Table) -> Option<()> {
        let work = match lua.table_at(WORK) {
            Some(work) => work,
            None => Self::start_work(lua)?,
        };
        let source = lua.top();
        lua.push_value(source);
        if lua.raw_get(work) == Kind::Nil {
            lua.pop(1);
            Self::push_shallow_copy(lua, source)?;
            lua.push_value(source);
            lua.push_value(-2);
            lua.raw_set(work);
            self.queued += 1;
            lua.push_value(-1);
            lua.set_item(work, self.queued);
        }
        lua.replace(source);
        lua.raw_set(table);
        Some(())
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
}
