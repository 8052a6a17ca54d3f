//! Makes a heap safe to call from any thread, and at any time.
//!
//! Any C code can get a state's allocator, give it to states on other threads, and call it after the state has been
//! closed. So one thread *owns* a heap, and it alone touches the [`Blocks`], with no lock. Another thread that frees
//! one of those blocks adds it to an atomic list, which the owner empties. When the owner ends, the next thread to
//! call takes its place, and so does a thread that closes the state.
//!
//! A closed heap gives its memory back once its last block is freed. The [`Heap`] itself is an entry of a static table,
//! so a late call still finds it, unused or serving another state, and either is harmless.

use super::blocks::Blocks;
use super::over_host::Host;
use super::page::Page;
use super::segments::{self, Segments, Settings};
use super::threads;
use std::alloc::{self, Layout};
use std::ffi::{CStr, c_void};
use std::ptr::{self, NonNull};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize, compiler_fence};

pub const MAX_HEAPS: usize = 4096;
/// The second half is for heaps over a host's allocator, so that a late call of one kind never finds the other.
static HEAPS: [Heap; 2 * MAX_HEAPS] = [const { Heap::unused() }; 2 * MAX_HEAPS];
/// In each half, no entry from this one on has ever been used.
static ENTRIES_USED: AtomicUsize = AtomicUsize::new(0);

// What `owner` holds when it is not a thread.
const UNUSED: usize = 0;
/// The owner has ended.
const NOBODY: usize = 1;
/// The state's previous allocator is not thread-safe either, so the program never makes two calls at once.
const ANY_THREAD: usize = 2;
/// The entry is being set up, or must never be used again.
const RESERVED: usize = 3;

#[repr(align(64))]
pub struct Heap {
    owner: AtomicUsize,
    /// Whether the owner is using the blocks. See [`Self::seize`].
    is_busy: AtomicBool,
    /// The thread from which the heap was seized, or 0. That thread may have been stopped just before it writes
    /// `is_busy`, so only it may use this entry for another heap, until it ends.
    former_owner: AtomicUsize,
    blocks: AtomicPtr<Blocks>,
    /// Blocks that other threads have freed. Each starts with the address of the next.
    freed_elsewhere: AtomicPtr<u8>,
    is_closed: AtomicBool,
    /// For other threads to report: the bytes of the pages in use, and those reserved.
    statistics: [AtomicUsize; 2],
    /// These two are for `arena.rs`.
    pub arena: AtomicPtr<c_void>,
    pub helper_thread: AtomicPtr<c_void>,
    pub host: Host,
}

impl Heap {
    const fn unused() -> Self {
        Self {
            owner: AtomicUsize::new(UNUSED),
            is_busy: AtomicBool::new(false),
            former_owner: AtomicUsize::new(0),
            blocks: AtomicPtr::new(ptr::null_mut()),
            freed_elsewhere: AtomicPtr::new(ptr::null_mut()),
            is_closed: AtomicBool::new(false),
            statistics: [const { AtomicUsize::new(0) }; 2],
            arena: AtomicPtr::new(ptr::null_mut()),
            helper_thread: AtomicPtr::new(ptr::null_mut()),
            host: Host::none(),
        }
    }

    /// Makes a heap that this thread owns, or that any thread may use if calls never overlap.
    pub fn open(
        settings: Settings,
        may_calls_overlap: bool,
        is_over_host: bool,
    ) -> Result<&'static Self, &'static CStr> {
        const NO_MEMORY: &CStr = c"the system gave no memory that this Lua can use";
        if may_calls_overlap {
            // An earlier state may have been closed on a thread that could not release its heap.
            heaps_ever_used()
                .filter(|heap| heap.owner.load(Relaxed) != ANY_THREAD)
                .for_each(Self::release_if_done);
            if !threads::call_at_exit(disown_heaps) {
                return Err(NO_MEMORY);
            }
        }
        let segments = Segments::new(settings).ok_or(NO_MEMORY)?;
        let half = &HEAPS[usize::from(is_over_host) * MAX_HEAPS..][..MAX_HEAPS];
        let position = half.iter().position(Self::reserve).ok_or(c"too many states have a heap already")?;
        ENTRIES_USED.fetch_max(position + 1, Relaxed);
        let heap = &half[position];

        // SAFETY: the layout is not empty. `Box::new` would abort if memory had run out.
        let blocks = unsafe { alloc::alloc(Layout::new::<Blocks>()) }.cast::<Blocks>();
        if blocks.is_null() {
            heap.owner.store(UNUSED, Release);
            return Err(NO_MEMORY);
        }
        // SAFETY: it has just been allocated for that type.
        unsafe { blocks.write(Blocks::new(segments, heap.number() as u32)) };
        heap.blocks.store(blocks, Relaxed);
        heap.owner.store(if may_calls_overlap { threads::current() } else { ANY_THREAD }, Release);
        Ok(heap)
    }

    fn reserve(&self) -> bool {
        if self.owner.compare_exchange(UNUSED, RESERVED, Acquire, Relaxed).is_err() {
            return false;
        }
        let is_free = [0, threads::current()].contains(&self.former_owner.load(Acquire));
        if is_free {
            self.former_owner.store(0, Relaxed);
        } else {
            self.owner.store(UNUSED, Release);
        }
        is_free
    }

    /// The heap at that address, if there is one. Lua's own allocator ignores its `ud`, so some code passes anything.
    #[inline(always)]
    pub fn at(address: usize) -> Option<&'static Self> {
        HEAPS[..MAX_HEAPS].get(address.wrapping_sub(HEAPS.as_ptr().addr()) / size_of::<Self>())
    }

    #[inline(always)]
    pub fn numbered(number: usize) -> Option<&'static Self> {
        HEAPS.get(number)
    }

    pub fn number(&self) -> usize {
        (ptr::from_ref(self).addr() - HEAPS.as_ptr().addr()) / size_of::<Self>()
    }

    /// # Safety
    /// The caller holds a live block of the page.
    pub unsafe fn of(page: *mut Page) -> &'static Self {
        // SAFETY: as the caller ensures.
        &HEAPS[unsafe { (*page).heap_number } as usize % HEAPS.len()]
    }

    /// Runs `work` if this thread owns the heap.
    ///
    /// # Safety
    /// `work` calls no method of a heap and no `lua_Alloc`, either of which could borrow the blocks again.
    #[inline(always)]
    pub unsafe fn if_owned<T>(&self, work: impl FnOnce(&mut Blocks) -> Option<T>) -> Option<T> {
        let owner = self.owner.load(Relaxed);
        if owner != ANY_THREAD && owner != threads::current() {
            return None;
        }
        self.is_busy.store(true, Relaxed);
        compiler_fence(SeqCst);
        let mut result = None;
        if self.owner.load(Relaxed) == owner {
            // SAFETY: a heap with an owner has blocks, which no other thread touches while it is busy.
            result = work(unsafe { &mut *self.blocks.load(Relaxed) });
        }
        self.is_busy.store(false, Release);
        result
    }

    /// Like [`Self::if_owned`], but it also takes over a heap whose owner has ended, and the blocks that other threads
    /// have freed.
    ///
    /// # Safety
    /// As for [`Self::if_owned`].
    #[inline(always)]
    pub unsafe fn with_blocks<T>(&self, work: impl FnOnce(&mut Blocks) -> Option<T>) -> Option<T> {
        if self.owner.load(Relaxed) == NOBODY {
            self.take_over();
        }
        let collect_and_work = |blocks: &mut Blocks| {
            if !self.freed_elsewhere.load(Relaxed).is_null() {
                self.collect_freed_elsewhere(blocks);
            }
            let result = work(blocks);
            self.statistics[0].store(blocks.segments.used_bytes(), Relaxed);
            self.statistics[1].store(blocks.segments.reserved_bytes(), Relaxed);
            result
        };
        // SAFETY: the caller vouches for its own work. The code that we add around that reaches the heap's blocks only
        // through the closure's argument.
        unsafe { self.if_owned(collect_and_work) }
    }

    /// Takes the heap from a thread that is still running, and that may never call again.
    ///
    /// The owner writes `is_busy` and then reads `owner`, and this does the reverse. One of them must see the other's
    /// write, which takes a memory barrier on both sides. The owner cannot afford one, so this has the system run it there.
    fn seize(&self) {
        /// After a `fork`, `is_busy` may belong to a thread that does not exist.
        const PATIENCE: usize = 100_000;
        let owner = self.owner.load(Relaxed);
        if owner <= RESERVED || owner == threads::current() || !threads::call_at_exit(disown_heaps) {
            return;
        }
        if self.owner.compare_exchange(owner, RESERVED, SeqCst, Relaxed).is_err() {
            return;
        }
        let is_idle = |_| {
            std::thread::yield_now();
            !self.is_busy.load(Acquire)
        };
        if threads::run_barrier_on_all() && (0..PATIENCE).any(is_idle) {
            self.former_owner.store(owner, Relaxed);
            self.owner.store(threads::current(), Release);
        } else {
            self.owner.store(owner, Release);
        }
    }

    #[cold]
    fn take_over(&self) {
        if threads::call_at_exit(disown_heaps) {
            _ = self.owner.compare_exchange(NOBODY, threads::current(), Acquire, Relaxed);
        }
    }

    #[cold]
    fn collect_freed_elsewhere(&self, blocks: &mut Blocks) {
        let mut block = self.freed_elsewhere.swap(ptr::null_mut(), Acquire);
        while let Some(page) = segments::page_of(block) {
            // SAFETY: `free` put the block on the list, and it still counts as live.
            unsafe {
                let next = block.cast::<*mut u8>().read();
                blocks.free(page, block);
                block = next;
            }
        }
    }

    /// Any thread may call this.
    ///
    /// # Safety
    /// The block is a live one of this heap, `page` is its page, and the block is not used again.
    pub unsafe fn free(&self, page: *mut Page, block: NonNull<u8>) {
        // SAFETY: as the caller ensures.
        match unsafe { self.with_blocks(|blocks| Some(blocks.free(page, block.as_ptr()))) } {
            Some(true) => self.release_if_done(),
            Some(false) => {}
            None => {
                _ = self.freed_elsewhere.fetch_update(Release, Relaxed, |first| {
                    // SAFETY: every block can hold a pointer.
                    unsafe { block.cast::<*mut u8>().write(first) };
                    Some(block.as_ptr())
                });
            }
        }
    }

    /// The bytes in live blocks, and those reserved. Other threads than the owner get the first in whole pages.
    pub fn statistics(&self) -> [usize; 2] {
        // SAFETY: the work uses only the blocks.
        let exact = unsafe {
            self.with_blocks(|blocks| Some([blocks.bytes_in_use(), blocks.segments.reserved_bytes()]))
        };
        exact.unwrap_or_else(|| self.statistics.each_ref().map(|bytes| bytes.load(Relaxed)))
    }

    /// Notes that the heap's state is being closed. Its objects have yet to be freed.
    pub fn close(&self) {
        self.seize();
        self.is_closed.store(true, Relaxed);
        self.release_if_done();
    }

    /// Gives all memory back, if the heap is closed and empty and this thread may.
    #[cold]
    pub fn release_if_done(&self) {
        if !self.is_closed.load(Relaxed) || self.host.is_open() || !super::arena::allows_release(self) {
            return;
        }
        // Until this thread owned the heap, the entry could have passed to another state. So ask again.
        let is_done = |blocks: &mut Blocks| Some(self.is_closed.load(Relaxed) && blocks.stop());
        // SAFETY: the work uses only the blocks.
        if unsafe { self.with_blocks(is_done) } != Some(true) {
            return;
        }
        // SAFETY: this thread owns the blocks, none is live, and `open` allocated them as a `Box` would.
        drop(unsafe { Box::from_raw(self.blocks.swap(ptr::null_mut(), Relaxed)) });
        self.is_closed.store(false, Relaxed);
        let is_reusable = super::arena::hand_back(self);
        self.owner.store(if is_reusable { UNUSED } else { RESERVED }, Release);
    }
}

fn heaps_ever_used() -> impl Iterator<Item = &'static Heap> {
    HEAPS.chunks(MAX_HEAPS).flat_map(|half| half.iter().take(ENTRIES_USED.load(Relaxed)))
}

/// Runs as a thread ends, and leaves its heaps for other threads to take over.
unsafe extern "system" fn disown_heaps(_: *mut c_void) {
    for heap in heaps_ever_used() {
        _ = heap.former_owner.compare_exchange(threads::current(), 0, Release, Relaxed);
    }
    for heap in heaps_ever_used().filter(|heap| heap.owner.load(Relaxed) == threads::current()) {
        heap.release_if_done();
        _ = heap.owner.compare_exchange(threads::current(), NOBODY, Release, Relaxed);
    }
}
