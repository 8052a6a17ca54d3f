//! The `lua_Alloc` of a state with a heap. It behaves as Lua's own, the *default allocator*, does.
//!
//! Small blocks come from the heap, if this thread owns it. All others come from the default allocator. A block's
//! address says which made it, so the old size that the caller gives is never relied on.

use super::blocks::Blocks;
use super::ownership::Heap;
use super::page::Page;
use super::system::sanitizer;
use super::{arena, segments, size_classes};
use mlua::ffi::lua_Alloc;
use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

static DEFAULT: AtomicPtr<()> = AtomicPtr::new(refuse as *mut ());

/// Stands in until `enable` has found the default allocator.
extern "C" fn refuse(_: *mut c_void, _: *mut c_void, _: usize, _: usize) -> *mut c_void {
    ptr::null_mut()
}

pub fn set_default(function: lua_Alloc) {
    DEFAULT.store(function as *mut (), Relaxed);
}

#[inline(always)]
pub fn default() -> lua_Alloc {
    // SAFETY: only functions of that type are stored.
    unsafe { std::mem::transmute::<*mut (), lua_Alloc>(DEFAULT.load(Relaxed)) }
}

/// The `lua_Alloc` whose `ud` is a heap's address.
///
/// # Safety
/// As for any `lua_Alloc`: `old` is null, or a live block that is not used again unless it is returned.
pub unsafe extern "C" fn allocate(
    data: *mut c_void,
    old: *mut c_void,
    old_size: usize,
    size: usize,
) -> *mut c_void {
    #[inline(never)]
    unsafe extern "C" fn slowly(
        data: *mut c_void,
        old: *mut c_void,
        old_size: usize,
        size: usize,
    ) -> *mut c_void {
        let heap = Heap::at(data.addr());
        let below = |old: *mut c_void, old_size, size| {
            if size == 0 && heap.is_some_and(|heap| arena::keeps(heap, old)) {
                return ptr::null_mut();
            }
            // SAFETY: the block is null, or is live and no heap made it.
            unsafe { default()(heap.map_or(data, |heap| heap.arena.load(Relaxed)), old, old_size, size) }
        };
        // SAFETY: as the caller ensures.
        unsafe { allocate_slowly(heap, old, old_size, size, below) }
    }
    // SAFETY: as the caller ensures.
    unsafe {
        allocate_quickly(Heap::at(data.addr()), old, size)
            .unwrap_or_else(|| slowly(data, old, old_size, size))
    }
}

/// The two commonest cases: the owner takes a block from a batch, or frees one of its own.
///
/// # Safety
/// As for [`allocate`].
#[inline(always)]
pub unsafe fn allocate_quickly(heap: Option<&Heap>, old: *mut c_void, size: usize) -> Option<*mut c_void> {
    // SAFETY: as the caller ensures, and the work uses only the blocks.
    unsafe {
        if size != 0 {
            if !old.is_null() {
                return None;
            }
            return heap?.if_owned(|blocks| Some(blocks.allocate_from_batch(size)?.as_ptr().cast()));
        }
        if !old.is_null() {
            let page = segments::page_of(old.cast())?;
            let free = |blocks: &mut Blocks| {
                ((*page).heap_number == blocks.heap_number).then(|| blocks.free(page, old.cast()))
            };
            if heap?.if_owned(free)? {
                heap?.release_if_done();
            }
        }
        Some(ptr::null_mut())
    }
}

/// Every other case. `below` is the allocator under the heap, without its `ud`.
///
/// # Safety
/// As for [`allocate`].
#[inline(always)]
pub unsafe fn allocate_slowly(
    heap: Option<&Heap>,
    old: *mut c_void,
    old_size: usize,
    size: usize,
    below: impl Fn(*mut c_void, usize, usize) -> *mut c_void,
) -> *mut c_void {
    // SAFETY: the work uses only the blocks.
    let new_block =
        |kind| match heap.and_then(|heap| unsafe { heap.with_blocks(|blocks| blocks.allocate(size)) }) {
            Some(block) => block.as_ptr().cast(),
            None => below(ptr::null_mut(), kind, size),
        };
    let Some(block) = NonNull::new(old.cast::<u8>()) else { return new_block(old_size) };
    let Some(page) = segments::page_of(block.as_ptr()) else { return below(old, old_size, size) };

    // SAFETY: the block is live, `page` is its page, and a new block has at least `size` bytes.
    unsafe {
        let capacity = Page::block_capacity(page);
        sanitizer::allow(block.as_ptr(), capacity);
        let mut new = ptr::null_mut();
        if size > 0 {
            let is_same_class = size_classes::of(size) == Some((*page).class as usize);
            new = if is_same_class { ptr::null_mut() } else { new_block(0) };
            if new.is_null() {
                // Before 5.4, Lua assumes that shrinking cannot fail.
                return if size <= capacity { old } else { new };
            }
            ptr::copy_nonoverlapping(block.as_ptr(), new.cast(), capacity.min(size));
        }
        Heap::of(page).free(page, block);
        new
    }
}
