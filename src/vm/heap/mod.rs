//! A heap for one Lua state's small blocks, in front of the allocator that the state had.
//!
//! It has no lock and nothing that belongs to a thread, as only one thread at a time may run a state.
//! Its own blocks are known by their address, so all others go to the allocator that made them.

mod blocks;
mod segments;
mod system;

use super::host::Header;
use super::stack::api;
use super::{Results, Stack};
use blocks::{Blocks, MAX_BYTES};
use mlua::ffi::{self, lua_Alloc, lua_State};
use segments::Segments;
use std::alloc::{self, Layout};
use std::ffi::c_void;
use std::ops::Range;
use std::ptr;

/// LuaJIT keeps an address in 47 bits.
const LUAJIT_ADDRESS_LIMIT: u64 = 1 << 47;

struct Heap {
    blocks: Blocks,
    previous: lua_Alloc,
    previous_data: *mut c_void,
    /// Set once `lua_close` has begun. Its block is the last to be freed.
    main_thread: *mut lua_State,
}

/// A `lua_Alloc`, whose data is a [`Heap`].
unsafe extern "C" fn allocate(heap: *mut c_void, old: *mut c_void, was: usize, size: usize) -> *mut c_void {
    // SAFETY: `enable` installs this function with a heap, and Lua passes a block of `was` bytes that it owns.
    unsafe {
        let blocks = &mut (*heap.cast::<Heap>()).blocks;
        if old.is_null() {
            if let Some(block) = blocks.allocate(size) {
                return block.as_ptr().cast();
            }
        } else if size == 0
            && let Some(page) = blocks.segments.page_of(old.cast())
        {
            blocks.free(page, old.cast());
            if !(*heap.cast::<Heap>()).main_thread.is_null() {
                leave_if_done(heap.cast(), 0..0);
            }
            return ptr::null_mut();
        }
        resize_or_pass_on(heap.cast(), old, was, size)
    }
}

/// # Safety
/// As for [`allocate`], which has dealt with freeing a block of ours.
#[inline(never)]
unsafe fn resize_or_pass_on(heap: *mut Heap, old: *mut c_void, was: usize, size: usize) -> *mut c_void {
    // SAFETY: as the caller ensures. A new block has `size` bytes, and the old one is freed by its maker.
    unsafe {
        let Heap { blocks, previous, previous_data, .. } = &mut *heap;
        let pass_on = |old, was, size| previous(*previous_data, old, was, size);
        let page = blocks.segments.page_of(old.cast());
        if page.is_none() && (old.is_null() || size == 0 || size > MAX_BYTES) {
            let result = pass_on(old, was, size);
            if size == 0 && !old.is_null() && !(*heap).main_thread.is_null() {
                leave_if_done(heap, old.addr()..old.addr() + was);
            }
            return result;
        }
        if page.is_some_and(|page| blocks.resize(page, old.cast(), size, false)) {
            return old;
        }
        let new = match (blocks.allocate(size), page) {
            (Some(block), _) => block.as_ptr().cast(),
            (None, Some(_)) => pass_on(ptr::null_mut(), 0, size),
            (None, None) => return pass_on(old, was, size),
        };
        if new.is_null() {
            // Lua before 5.4 takes it that shrinking cannot fail.
            return if page.is_some_and(|page| blocks.resize(page, old.cast(), size, true)) {
                old
            } else {
                new
            };
        }
        ptr::copy_nonoverlapping(old.cast::<u8>(), new.cast(), was.min(size));
        match page {
            Some(page) => blocks.free(page, old.cast()),
            None => _ = pass_on(old, was, 0),
        }
        new
    }
}

/// Drops the heap of a closing state that needs it no more.
///
/// # Safety
/// The heap has its main thread, and `freed` is the block that has just been freed.
#[cold]
unsafe fn leave_if_done(heap: *mut Heap, freed: Range<usize>) {
    // SAFETY: as the caller ensures. The main thread is used only while its block has not been freed.
    unsafe {
        let Heap { blocks, previous, previous_data, main_thread } = &mut *heap;
        let main: Stack = Stack::from_state(*main_thread);
        if freed.contains(&main_thread.addr()) {
            *main_thread = ptr::null_mut();
            // A host may have made other states with this allocator, and then the heap must stay.
            if blocks.is_empty() {
                drop(Box::from_raw(heap));
            }
        } else if !previous_data.is_null() && blocks.is_empty() && main.allocator().1 == heap.cast() {
            // LuaJIT frees its arena only if it finds its own allocator in place at the end.
            ffi::lua_setallocf(main.0, *previous, *previous_data);
            drop(Box::from_raw(heap));
        }
    }
}

impl Stack<'_> {
    fn allocator(&self) -> (lua_Alloc, *mut c_void) {
        let mut data = ptr::null_mut();
        (api!(self, lua_getallocf, &mut data), data)
    }

    fn heap(&mut self) -> Option<&mut Heap> {
        let (function, data) = self.allocator();
        // SAFETY: that function is installed with a heap, and cannot run while the stack is borrowed.
        ptr::fn_addr_eq(function, allocate as lua_Alloc).then(|| unsafe { &mut *data.cast::<Heap>() })
    }

    /// The bytes in this state's blocks, and those that its heap has from the system.
    pub fn heap_statistics(&mut self) -> [usize; 2] {
        self.heap().map_or([0; 2], |heap| [heap.blocks.bytes_in_use(), heap.blocks.segments.reserved_bytes()])
    }

    /// Moves the state's later allocations to a heap of its own, or says why not. Stack: unchanged
    pub fn enable_heap(&mut self, huge_pages: bool) -> Result<(), &'static str> {
        if self.heap().is_some() {
            return Ok(());
        }
        let header = Header::of(self);
        if header.is_luajit() && !header.has_gc64() {
            return Err("this LuaJIT was built without GC64, and needs the addresses of its own allocator");
        }
        let (previous, previous_data) = self.allocator();
        if !(previous_data.is_null() || header.is_luajit() && is_default_allocator(previous)) {
            return Err("the host's allocator has data of its own, with which it may count or limit memory");
        }
        // This can raise, so it comes before anything that would have to be undone.
        self.push_close_watcher();
        // A finalizer may have got here first.
        if self.heap().is_some() {
            self.pop(1);
            return Ok(());
        }
        self.set_field(super::REGISTRY, "fastclass.heap");

        let mut segments = Segments::default();
        segments.huge_pages = huge_pages;
        segments.address_limit = if header.is_luajit() { LUAJIT_ADDRESS_LIMIT } else { 0 };
        const NO_MEMORY: &str = "the system gave no memory that this Lua can use";
        segments.grow().ok_or(NO_MEMORY)?;
        // SAFETY: the layout is not empty. `Box::new` would abort for want of memory.
        let heap = ptr::NonNull::new(unsafe { alloc::alloc(Layout::new::<Heap>()) }).ok_or(NO_MEMORY)?;
        // SAFETY: it was allocated for a heap.
        unsafe {
            heap.cast().write(Heap {
                blocks: Blocks::new(segments),
                previous,
                previous_data,
                main_thread: ptr::null_mut(),
            })
        };
        api!(self, lua_setallocf, allocate, heap.as_ptr().cast());
        Ok(())
    }

    /// Stack: -> a userdata whose finalizer tells the heap which block will be the last
    fn push_close_watcher(&mut self) {
        extern "C-unwind" fn note_main_thread(mut lua: Stack) -> Results {
            let (is_main, thread) = (api!(lua, lua_pushthread) == 1, lua.0);
            match lua.heap() {
                Some(heap) if is_main => heap.main_thread = thread,
                Some(heap) if heap.blocks.segments.address_limit == LUAJIT_ADDRESS_LIMIT => {
                    // SAFETY: only a LuaJIT with GC64 gets that limit.
                    heap.main_thread = unsafe { luajit_main_thread(thread) };
                }
                _ => {}
            }
            lua.results(0)
        }
        self.reserve(1);
        api!(self, lua_newuserdata, 0);
        let metatable = self.push_table(0, 1);
        self.set_function(metatable, "__gc", note_main_thread);
        api!(self, lua_setmetatable, -2);
    }
}

/// Recent LuaJITs run finalizers on a thread of their own, and the API does not give the main one. It lies just
/// before the global state, to which each thread's third word points. Forks add a few words to it.
///
/// # Safety
/// The thread is of a LuaJIT with GC64.
unsafe fn luajit_main_thread(thread: *mut lua_State) -> *mut lua_State {
    const GLOBAL_STATE: usize = 2;
    // SAFETY: no thread has fewer than 12 words, so up to the match each word read is the main thread's.
    unsafe {
        let global_of = |thread: *mut *mut u8| *thread.add(GLOBAL_STATE);
        let global = global_of(thread.cast());
        let mut candidates = (12..=24).map(|words| global.cast::<*mut u8>().sub(words));
        candidates.find(|&candidate| global_of(candidate) == global).unwrap_or_default().cast()
    }
}

/// Whether a new state would get that function.
fn is_default_allocator(function: lua_Alloc) -> bool {
    // SAFETY: this makes a state that nothing else has.
    let other: Stack = unsafe { Stack::from_state(ffi::luaL_newstate()) };
    !other.0.is_null() && (ptr::fn_addr_eq(other.allocator().0, function), api!(other, lua_close)).0
}
