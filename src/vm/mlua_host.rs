//! The calls of a Rust program that embeds Lua with mlua. Only the package in `rust/` has them.

use super::host::Unchecked;
use super::{Asker, Results, Stack};
use mlua::{Error, Lua, Result, Table, ffi};

/// Lets `require` find fastclass and every submodule, and loads none of them.
///
/// # Errors
/// If the state has no `package` library, or is out of memory.
pub fn preload(lua: &Lua) -> Result<()> {
    let package: Option<Table> = lua.globals().raw_get("package")?;
    let loaders: Table =
        package.ok_or_else(|| Error::runtime("fastclass needs Lua's package library"))?.raw_get("preload")?;
    for &(name, open) in crate::MODULES {
        // SAFETY: an entry point is a Lua C function, as `Unchecked` and `Results` are transparent.
        let open =
            unsafe { lua.create_c_function(std::mem::transmute::<EntryPoint, ffi::lua_CFunction>(open)) };
        loaders.raw_set(name, open?)?;
    }
    Ok(())
}

pub type EntryPoint = extern "C-unwind" fn(Unchecked) -> Results;

/// Gives the state a heap over mlua's allocator. Call it early, and not from a coroutine.
///
/// Afterwards [`Lua::set_memory_limit`] fails, as mlua no longer sees the small blocks. [`Lua::used_memory`] still
/// counts everything.
///
/// # Errors
/// If the state has a memory limit, or for a reason that `docs/heap.md` lists. Nothing has changed then.
pub fn enable_heap(lua: &Lua) -> Result<()> {
    // Setting a limit is the only way to read the one before.
    let asker = match lua.set_memory_limit(0) {
        Ok(0) => Asker::Host { may_calls_overlap: false },
        Ok(limit) => {
            lua.set_memory_limit(limit)?;
            return Err(Error::runtime("the state has a memory limit, which the heap would get around"));
        }
        // The allocator is not mlua's, so we know no more of it than a script does.
        Err(_) => Asker::Script,
    };
    let mut outcome = Ok(());
    // SAFETY: mlua passes the running state inside a protected call, and the closure holds nothing with `Drop`.
    unsafe {
        lua.exec_raw::<()>((), |state| {
            outcome = Unchecked(Stack::from_state(state)).check().enable_heap(asker, true);
        })
    }?;
    outcome.map_err(|reason| Error::runtime(reason.to_string_lossy()))
}
