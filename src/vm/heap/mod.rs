//! A heap for the small blocks of one Lua state, in front of Lua's own allocator.
//!
//! We do not use mimalloc for this. It initializes itself as soon as the library loads and changes process-wide
//! settings, which a Lua module should not do to the program that loads it. It also speeds up the game's scripts less
//! than this heap does, as `make game` shows.
//!
//! This file installs a heap in a state and finds it again. From the top down, the others are:
//!
//! - `allocator.rs`: the function that Lua calls, and `over_host.rs` the one for a host with its own allocator;
//! - `ownership.rs`: which thread may use a heap, and when it is released; `arena.rs` adds LuaJIT's part of that;
//! - `blocks.rs` with `page.rs`, `segments.rs` and `system.rs`: blocks from pages, pages from segments, segments from the system.

mod allocator;
mod arena;
mod blocks;
mod huge_pages;
mod over_host;
mod ownership;
mod page;
mod segment_map;
mod segments;
mod size_classes;
mod system;
mod threads;

use super::host::Header;
use super::stack::api;
use super::{Index, Kind, REGISTRY, Results, Stack};
use mlua::ffi::{self, lua_Alloc};
use ownership::Heap;
use segments::Settings;
use std::ffi::{CStr, c_int, c_void};
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

/// LuaJIT keeps an address in 47 bits.
const LUAJIT_ADDRESS_LIMIT: u64 = 1 << 47;

/// Where the registry has the state's *record*. The heap is found through that and not through `lua_getallocf`, as a
/// profiler may have put its allocator on top. The record is an array, so that filling it cannot raise an error.
const RECORD_KEY: &str = "fastclass.heap";
/// A userdata whose finalizer runs when the state is closed.
const CLOSE_WATCHER: c_int = 1;
/// See `arena.rs`.
const HELPER_THREAD: c_int = 2;
/// The number of the heap, and false once the state is being closed.
const HEAP: c_int = 3;

/// Who asks for a heap. Only a host may put it over an allocator of the host's own.
#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    Script,
    /// `may_calls_overlap` says whether several threads may call its allocator at once.
    Host {
        may_calls_overlap: bool,
    },
}

impl Stack<'_> {
    /// The bytes in the live blocks of this state's heap, and those that it has from the system.
    pub fn heap_statistics(&mut self) -> Option<[usize; 2]> {
        Some(self.heap()?.statistics())
    }

    /// Moves the state's later allocations to a heap of its own, or says why not. Stack: unchanged
    pub fn enable_heap(&mut self, asker: Asker, huge_pages: bool) -> Result<(), &'static CStr> {
        let header = Header::of(self);
        if header.is_luajit() && !header.has_gc64() {
            return Err(c"this LuaJIT was built without GC64, and needs the addresses of its own allocator");
        }
        let address_limit = if header.is_luajit() { LUAJIT_ADDRESS_LIMIT } else { u64::MAX };
        // This can raise an error and run finalizers, so it comes before any check and any change.
        let record = self.push_record(header.is_luajit());
        let is_new = self.push_item(record, HEAP) == Kind::Nil;
        let result =
            if is_new { self.install(record, asker, Settings { huge_pages, address_limit }) } else { Ok(()) };
        self.pop(2);
        result
    }

    /// Nothing here can raise an error. Stack: unchanged
    fn install(&mut self, record: Index, asker: Asker, settings: Settings) -> Result<(), &'static CStr> {
        let (default, has_arena) = allocator_of_new_state().ok_or(c"there is no memory for a trial state")?;
        let (current, data) = self.allocator();
        // A state that was made with another state's heap as its allocator can have one of its own.
        let is_default = ptr::fn_addr_eq(current, default)
            || !has_arena && ptr::fn_addr_eq(current, allocator::allocate as lua_Alloc);
        self.push_item(record, HELPER_THREAD);
        let helper_thread = api!(self, lua_tothread, -1);
        self.pop(1);
        // Only LuaJIT has a helper thread, and in any other Lua an allocator's data may be the host's accounts.
        if !is_default || has_arena && helper_thread.is_null() {
            return match asker {
                Asker::Host { may_calls_overlap } => {
                    self.install_over_host(record, settings, may_calls_overlap)
                }
                Asker::Script => {
                    Err(c"the host has an allocator of its own, with which it may count or limit memory")
                }
            };
        }

        let heap = Heap::open(settings, !has_arena, false)?;
        if has_arena {
            heap.arena.store(data, Relaxed);
            heap.helper_thread.store(helper_thread.cast(), Relaxed);
        }
        let data = ptr::from_ref(heap).cast_mut().cast();
        self.note_heap(record, heap);
        allocator::set_default(default);
        api!(self, lua_setallocf, allocator::allocate, data);
        Ok(())
    }

    /// Stack: unchanged
    fn install_over_host(
        &mut self,
        record: Index,
        settings: Settings,
        may_calls_overlap: bool,
    ) -> Result<(), &'static CStr> {
        if !self.push_thread_if_main() {
            return Err(c"the heap must be enabled on the state's main thread, and not in a coroutine");
        }
        self.pop(1);
        let heap = Heap::open(settings, may_calls_overlap, true)?;
        self.note_heap(record, heap);
        let token = over_host::open(heap, self.allocator(), self.state_address());
        api!(self, lua_setallocf, over_host::allocate, token);
        Ok(())
    }

    /// Stack: unchanged
    fn note_heap(&mut self, record: Index, heap: &Heap) {
        self.push_size(heap.number());
        self.set_item(record, HEAP);
    }

    fn allocator(&self) -> (lua_Alloc, *mut c_void) {
        let mut data = ptr::null_mut();
        (api!(self, lua_getallocf, &mut data), data)
    }

    /// Stack: unchanged
    fn heap(&mut self) -> Option<&'static Heap> {
        let has_record = self.push_field(REGISTRY, RECORD_KEY) == Kind::Table;
        let heap = if has_record { self.heap_in(self.top()) } else { None };
        self.pop(1);
        heap
    }

    /// Stack: unchanged
    fn heap_in(&mut self, record: Index) -> Option<&'static Heap> {
        self.push_item(record, HEAP);
        let heap = if self.is_truthy(-1) { Heap::numbered(self.number_at(-1) as usize) } else { None };
        self.pop(1);
        heap
    }

    /// Makes the record if there is none. A failed attempt leaves one without a heap, which is harmless.
    /// Stack: -> the record
    fn push_record(&mut self, is_luajit: bool) -> Index {
        let record = self.push_table(HEAP as usize, 0);
        self.reserve(4);
        api!(self, lua_newuserdata, 0);
        let metatable = self.push_table(0, 1);
        self.push_value(record);
        self.push_closure(close_heap, 1);
        self.set_field(metatable, "__gc");
        api!(self, lua_setmetatable, -2);
        self.set_item(record, CLOSE_WATCHER);
        if is_luajit {
            api!(self, lua_newthread);
            self.set_item(record, HELPER_THREAD);
        }

        // Making those may have run a finalizer that called `enable`, so the registry is looked at last.
        self.push_str(RECORD_KEY);
        self.push_value(-1);
        if self.raw_get(REGISTRY) == Kind::Table {
            self.replace(record);
        } else {
            self.pop(1);
            self.push_value(record);
            self.raw_set(REGISTRY);
        }
        self.set_top(record);
        record
    }
}

/// The close watcher's finalizer. Its upvalue is the record. Stack: anything ->
extern "C-unwind" fn close_heap(mut lua: Stack) -> Results {
    let record = super::upvalue(0);
    if let Some(heap) = lua.heap_in(record) {
        lua.push_bool(false);
        lua.set_item(record, HEAP);
        heap.close();
    }
    lua.results(0)
}

/// The allocator that a new state gets, and whether that has data for each state, as LuaJIT's has its arena.
fn allocator_of_new_state() -> Option<(lua_Alloc, bool)> {
    // SAFETY: the state is new, and is closed before anything else can use it.
    unsafe {
        let state = ptr::NonNull::new(ffi::luaL_newstate())?.as_ptr();
        let mut data = ptr::null_mut();
        let function = ffi::lua_getallocf(state, &mut data);
        ffi::lua_close(state);
        Some((function, !data.is_null()))
    }
}
