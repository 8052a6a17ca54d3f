//! The `lua_Alloc` of a heap that a host has put over its own allocator.
//!
//! The host may free that allocator's `ud` as soon as `lua_close` returns, while a C module may still call ours. So our
//! `ud` is a *token* that no other state of the process ever gets, and a heap forgets its token when Lua frees its last
//! block, the one that holds the main thread. A call with a forgotten token is *late*, and never reaches a host.

use super::allocator::{allocate_quickly, allocate_slowly};
use super::ownership::{Heap, MAX_HEAPS};
use mlua::ffi::lua_Alloc;
use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicUsize};

/// What a heap knows of the allocator under it.
pub struct Host {
    /// 0 unless the state is open. Its remainder by `MAX_HEAPS` is the heap's place among those over hosts.
    token: AtomicUsize,
    function: AtomicPtr<()>,
    data: AtomicPtr<c_void>,
    main_thread: AtomicUsize,
}

impl Host {
    pub const fn none() -> Self {
        Self {
            token: AtomicUsize::new(0),
            function: AtomicPtr::new(ptr::null_mut()),
            data: AtomicPtr::new(ptr::null_mut()),
            main_thread: AtomicUsize::new(0),
        }
    }

    pub fn is_open(&self) -> bool {
        self.token.load(Relaxed) != 0
    }
}

/// Returns the `ud` for [`allocate`].
pub fn open(heap: &Heap, (function, data): (lua_Alloc, *mut c_void), main_thread: usize) -> *mut c_void {
    static STATES: AtomicUsize = AtomicUsize::new(0);
    let serial = STATES.fetch_add(1, Relaxed) % (usize::MAX / MAX_HEAPS) + 1;
    let token = serial * MAX_HEAPS + heap.number() % MAX_HEAPS;
    heap.host.function.store(function as *mut (), Relaxed);
    heap.host.data.store(data, Relaxed);
    heap.host.main_thread.store(main_thread, Relaxed);
    heap.host.token.store(token, Release);
    ptr::without_provenance_mut(token)
}

#[inline(always)]
fn heap_with(token: *mut c_void) -> Option<&'static Heap> {
    let heap = Heap::numbered(MAX_HEAPS + token.addr() % MAX_HEAPS)?;
    (!token.is_null() && heap.host.token.load(Acquire) == token.addr()).then_some(heap)
}

/// # Safety
/// As for any `lua_Alloc`: `old` is null, or a live block of `old_size` bytes that is not used again unless returned.
pub unsafe extern "C" fn allocate(
    token: *mut c_void,
    old: *mut c_void,
    old_size: usize,
    size: usize,
) -> *mut c_void {
    #[inline(never)]
    unsafe extern "C" fn slowly(
        token: *mut c_void,
        old: *mut c_void,
        old_size: usize,
        size: usize,
    ) -> *mut c_void {
        let heap = heap_with(token);
        // SAFETY: as the caller ensures. `below` gets only null and blocks that no heap made.
        unsafe {
            allocate_slowly(heap, old, old_size, size, |old, old_size, size| match heap {
                Some(heap) => pass_to_host(heap, old, old_size, size),
                None => allocate_late(old, old_size, size),
            })
        }
    }
    // SAFETY: as the caller ensures.
    unsafe {
        allocate_quickly(heap_with(token), old, size).unwrap_or_else(|| slowly(token, old, old_size, size))
    }
}

/// # Safety
/// As for [`allocate`], and the block is the host's.
unsafe fn pass_to_host(heap: &Heap, old: *mut c_void, old_size: usize, size: usize) -> *mut c_void {
    let host = &heap.host;
    let is_last = size == 0 && host.main_thread.load(Relaxed).wrapping_sub(old.addr()) < old_size;
    // SAFETY: `open` stored a function of that type with its `ud`, and the state is still open.
    let new = unsafe {
        let function = std::mem::transmute::<*mut (), lua_Alloc>(host.function.load(Relaxed));
        function(host.data.load(Relaxed), old, old_size, size)
    };
    if is_last {
        host.token.store(0, Release);
        heap.release_if_done();
    }
    new
}

/// Only the host could free `old`, so that is left. New blocks come from the system, and cannot be told from the host's.
///
/// # Safety
/// As for [`allocate`].
unsafe fn allocate_late(old: *mut c_void, old_size: usize, size: usize) -> *mut c_void {
    let layout = Layout::from_size_align(size, super::size_classes::ALIGNMENT);
    let Some(layout) = layout.ok().filter(|_| size > 0) else { return ptr::null_mut() };
    // SAFETY: the layout is not empty, and both blocks have at least the bytes that are copied.
    unsafe {
        let new = System.alloc(layout);
        if !new.is_null() && !old.is_null() {
            ptr::copy_nonoverlapping(old.cast(), new, old_size.min(size));
        }
        new.cast()
    }
}
