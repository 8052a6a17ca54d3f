//! A throw-away Lua state that lives inside one buffer, so that any address can be confirmed
//! before it is read.

use super::stack::api;
use super::{Results, Stack};
use mlua::ffi;
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;

/// About four times what the self-check needs.
const CAPACITY: usize = 64 * 1024;
const ALIGNMENT: usize = 16;

pub type Experiment = fn(&mut Stack, &Arena) -> Option<()>;

/// All the memory of the scratch state. Blocks are never reused.
pub struct Arena {
    start: *mut u8,
    used: Cell<usize>,
    latest: Cell<(usize, usize)>,
    experiment: Experiment,
}

impl Arena {
    /// The address and size of the block that was allocated last.
    pub fn latest(&self) -> (usize, usize) {
        self.latest.get()
    }

    /// The addresses of the scratch state's allocator and of its `ud`.
    pub fn allocator(&self) -> (usize, usize) {
        ((Self::allocate as *const ()).addr(), ptr::from_ref(self).addr())
    }

    /// The `N` bytes at `address`, if they are all inside the arena.
    pub fn read<const N: usize>(&self, address: usize) -> Option<[u8; N]> {
        let offset = address.checked_sub(self.start.addr())?;
        // SAFETY: the range is inside the buffer, which was zeroed.
        (offset <= CAPACITY - N).then(|| unsafe { self.start.add(offset).cast::<[u8; N]>().read() })
    }

    /// Runs `experiment` while the stack's cell at `cell`, whose value is the latest block, holds a copy of that
    /// block instead.
    ///
    /// # Safety
    /// The collector is stopped, and the experiment only compares the copy and looks it up.
    pub(super) unsafe fn with_duplicate<T>(&self, cell: usize, experiment: impl FnOnce() -> T) -> Option<T> {
        let (original, size) = self.latest.get();
        if self.read(cell)? != original.to_ne_bytes() {
            return None;
        }
        let [cell, original] = [cell, original].map(|address| self.start.with_addr(address));
        // SAFETY: the latest block has that size.
        let copy =
            unsafe { Self::allocate(ptr::from_ref(self).cast_mut().cast(), original.cast(), size, size) };
        if copy.is_null() {
            return None;
        }
        // SAFETY: the cell is inside the buffer and holds a pointer, and the copy is as valid an object.
        let hold = |object: *mut u8| unsafe { cell.cast::<*mut u8>().write_unaligned(object) };
        hold(copy.cast());
        let result = experiment();
        hold(original);
        Some(result)
    }

    /// The scratch state's `lua_Alloc`.
    unsafe extern "C" fn allocate(
        arena: *mut c_void,
        old: *mut c_void,
        was: usize,
        size: usize,
    ) -> *mut c_void {
        // SAFETY: `run` registers this allocator with an arena that outlives the state.
        let arena = unsafe { &*arena.cast::<Self>() };
        let offset = arena.used.get();
        if size == 0 || size.saturating_add(ALIGNMENT) > CAPACITY - offset {
            return ptr::null_mut();
        }
        arena.used.set(offset + size.next_multiple_of(ALIGNMENT));
        let block = arena.start.wrapping_add(offset);
        arena.latest.set((block.addr(), size));
        if !old.is_null() {
            // SAFETY: `old` is an earlier block of `was` bytes, and `block` has `size`.
            unsafe { ptr::copy_nonoverlapping(old.cast(), block, was.min(size)) };
        }
        block.cast()
    }
}

/// Stack: anything -> whether the arena's experiment succeeded
extern "C-unwind" fn conduct(mut lua: Stack) -> Results {
    let mut arena = ptr::null_mut();
    api!(lua, lua_getallocf, &mut arena);
    // SAFETY: only `run` calls this function, in a state whose allocator data is the arena.
    let arena = unsafe { &*arena.cast::<Arena>() };
    let succeeded = (arena.experiment)(&mut lua, arena).is_some();
    lua.push_bool(succeeded);
    lua.results(1)
}

/// Runs `experiment` as a native closure whose two upvalues are the addresses 1 and 2, in a new
/// state of the host's VM. Stack: unchanged
pub fn run(host: &mut Stack, experiment: Experiment) -> bool {
    host.reserve(1);
    let start = api!(host, lua_newuserdata, CAPACITY).cast::<u8>();
    // SAFETY: the userdata has that size, and stays on the host's stack until the end.
    unsafe { start.write_bytes(0, CAPACITY) };
    let used = Cell::new(start.align_offset(ALIGNMENT));
    let arena = Arena { start, used, latest: Cell::default(), experiment };
    let data = (&raw const arena).cast_mut().cast();

    // SAFETY: the allocator follows `lua_Alloc`'s rules, and `arena` outlives the state.
    let state = unsafe {
        #[cfg(not(since_lua55))]
        let state = ffi::lua_newstate(Arena::allocate, data);
        #[cfg(since_lua55)]
        let state = ffi::lua_newstate(Arena::allocate, data, 0);
        state
    };
    let mut succeeded = false;
    if !state.is_null() {
        // SAFETY: the host's Lua made the state, and it is closed below.
        let mut lua: Stack = unsafe { Stack::from_state(state) };
        // The closure is made outside a protected call, where running out of memory would abort.
        if arena.used.get() < CAPACITY / 2 {
            lua.push_address(1);
            lua.push_address(2);
            lua.push_closure(conduct, 2);
            succeeded = api!(lua, lua_pcall, 0, 1, 0) == ffi::LUA_OK && lua.is_truthy(-1);
        }
        api!(lua, lua_close);
    }
    host.pop(1);
    succeeded
}

/// What experiments need beyond the usual API.
impl Stack<'_> {
    pub(super) fn state_address(&self) -> usize {
        self.0.addr()
    }

    /// The C function behind the closure that runs experiments.
    pub(super) fn experiment_address() -> usize {
        (conduct as *const ()).addr()
    }

    /// Compares the top two values, honouring `__eq`. Stack: unchanged
    pub(super) fn are_top_two_equal(&mut self) -> bool {
        self.expect(self.top() >= 2);
        #[cfg(not(since_lua52))]
        return api!(self, lua_equal, -1, -2) != 0;
        #[cfg(since_lua52)]
        return api!(self, lua_compare, -1, -2, ffi::LUA_OPEQ) != 0;
    }

    /// Stack: object key -> object value, honouring `__index`
    pub(super) fn index(&mut self) {
        self.expect(self.top() >= 2);
        api!(self, lua_gettable, -2);
    }

    /// Stack: unchanged
    pub(super) fn collect_garbage_and_stop(&mut self) {
        api!(self, lua_gc, ffi::LUA_GCCOLLECT, 0);
        api!(self, lua_gc, ffi::LUA_GCSTOP, 0);
    }
}
