//! Lets LuaJIT free its own memory when a state with a heap is closed.
//!
//! LuaJIT's allocator keeps an *arena* for each state, which `lua_close` frees only if it finds that allocator in
//! place at the very end. So the heap must put it back once its last block is freed. `lua_setallocf` needs a live
//! thread of the state for that, and the API does not give the main one. Hence `enable` makes a *helper thread*, and
//! when LuaJIT frees that, the call is not passed on. The thread's memory goes with the arena.

use super::allocator;
use super::ownership::Heap;
use mlua::ffi;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::Ordering::Relaxed;

/// Set in the helper thread's address once LuaJIT has freed the thread.
const IS_FREED: usize = 1;

/// Returns whether the block that is being freed is the helper thread, which must then be kept.
pub fn keeps(heap: &Heap, block: *mut c_void) -> bool {
    if block != heap.helper_thread.load(Relaxed) {
        return false;
    }
    heap.helper_thread.store(block.map_addr(|address| address | IS_FREED), Relaxed);
    heap.release_if_done();
    true
}

/// Until the helper thread is freed, finalizers may still run, and call the heap with the `ud` that they saved.
pub fn allows_release(heap: &Heap) -> bool {
    let helper = heap.helper_thread.load(Relaxed);
    helper.is_null() || helper.addr() & IS_FREED != 0
}

/// Puts LuaJIT's allocator back. Returns false if another one lies on top of the heap: that one goes on calling the
/// heap, whose entry must therefore keep this arena.
pub fn hand_back(heap: &Heap) -> bool {
    let helper =
        heap.helper_thread.load(Relaxed).map_addr(|address| address & !IS_FREED).cast::<ffi::lua_State>();
    if helper.is_null() {
        return true;
    }
    let mut data = ptr::null_mut();
    // SAFETY: the thread's memory was kept, and these calls read only its pointer to the rest of the state. That
    // still exists, as it is the state that is freeing the heap's last block.
    unsafe {
        ffi::lua_getallocf(helper, &mut data);
        if data.addr() != ptr::from_ref(heap).addr() {
            return false;
        }
        ffi::lua_setallocf(helper, allocator::default(), heap.arena.swap(ptr::null_mut(), Relaxed));
    }
    heap.helper_thread.store(ptr::null_mut(), Relaxed);
    true
}
