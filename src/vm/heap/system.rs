//! Gets segments of memory from the operating system, each aligned to its size, and gives them back.

use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

/// The size of a huge page.
pub const SEGMENT_BYTES: usize = 2 << 20;

#[cfg(unix)]
mod platform {
    use super::*;

    pub fn map(hint: usize) -> Option<NonNull<u8>> {
        let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
        // Twice the size is sure to contain an aligned segment.
        // SAFETY: this makes a new mapping, and unmaps only parts of that.
        unsafe {
            let twice = libc::mmap(ptr::without_provenance_mut(hint), 2 * SEGMENT_BYTES, access, kind, -1, 0);
            if twice == libc::MAP_FAILED {
                return None;
            }
            // Keep the highest aligned part. The next mapping tends to come just below, and so leaves no gap.
            let after = twice.addr() % SEGMENT_BYTES;
            let segment = twice.byte_add(SEGMENT_BYTES - after);
            libc::munmap(twice, SEGMENT_BYTES - after);
            if after > 0 {
                libc::munmap(segment.byte_add(SEGMENT_BYTES), after);
            }
            NonNull::new(segment.cast())
        }
    }

    pub unsafe fn unmap(segment: *mut u8) {
        // SAFETY: as the caller ensures.
        unsafe { libc::munmap(segment.cast(), SEGMENT_BYTES) };
    }

    pub unsafe fn discard(segment: *mut u8, offset: usize, bytes: usize) {
        // SAFETY: as the caller ensures. Where the system's pages are larger than ours, only whole ones go.
        unsafe {
            let page = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let (start, end) = (offset.next_multiple_of(page), (offset + bytes) / page * page);
            // Without this advice Linux would fill the gap again, to make a huge page.
            advise_huge_pages(segment, false);
            // On macOS and the BSDs, `MADV_DONTNEED` is only a hint about paging.
            #[cfg(any(target_os = "linux", target_os = "android"))]
            let advice = libc::MADV_DONTNEED;
            #[cfg(not(any(target_os = "linux", target_os = "android")))]
            let advice = libc::MADV_FREE;
            libc::madvise(segment.add(start).cast(), end.saturating_sub(start), advice);
        }
    }
}

#[cfg(windows)]
mod platform {
    use super::*;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn VirtualAlloc(address: *mut u8, bytes: usize, kind: u32, access: u32) -> *mut u8;
        fn VirtualFree(address: *mut u8, bytes: usize, kind: u32) -> i32;
    }
    const COMMIT: u32 = 0x1000;
    const RESERVE: u32 = 0x2000;
    const RELEASE: u32 = 0x8000;
    const RESET: u32 = 0x80000;
    const READ_WRITE: u32 = 4;

    /// Windows cannot release part of a reservation. So this finds a large enough range, releases it, and asks for
    /// the aligned part. If another thread takes that first, the block comes from the default allocator.
    pub fn map(_hint: usize) -> Option<NonNull<u8>> {
        // SAFETY: both calls make new reservations, and only the first is released.
        unsafe {
            let twice =
                NonNull::new(VirtualAlloc(ptr::null_mut(), 2 * SEGMENT_BYTES, RESERVE, READ_WRITE))?.as_ptr();
            VirtualFree(twice, 0, RELEASE);
            let segment = twice.map_addr(|address| address.next_multiple_of(SEGMENT_BYTES));
            NonNull::new(VirtualAlloc(segment, SEGMENT_BYTES, RESERVE | COMMIT, READ_WRITE))
        }
    }

    pub unsafe fn unmap(segment: *mut u8) {
        // SAFETY: as the caller ensures.
        unsafe { VirtualFree(segment, 0, RELEASE) };
    }

    pub unsafe fn discard(segment: *mut u8, offset: usize, bytes: usize) {
        // SAFETY: as the caller ensures.
        unsafe { VirtualAlloc(segment.add(offset), bytes, RESET, READ_WRITE) };
    }
}

/// A zeroed segment that lies below `address_limit`, or `None` if the system refuses.
pub fn map(address_limit: u64) -> Option<*mut u8> {
    /// 0 for as long as the system's own choice has been low enough. On arm64 Linux that is too high for LuaJIT, so
    /// later segments are asked for at addresses that count up from the middle of those that it can use.
    static NEXT_HINT: AtomicUsize = AtomicUsize::new(0);
    const ATTEMPTS: usize = 16;
    for attempt in 0..ATTEMPTS {
        let hint = if address_limit == u64::MAX { 0 } else { NEXT_HINT.load(Relaxed) };
        let segment = platform::map(hint)?.as_ptr();
        if (segment.addr() as u64) < address_limit {
            if hint != 0 {
                NEXT_HINT.store(segment.addr() + SEGMENT_BYTES, Relaxed);
            }
            sanitizer::watch(segment, true);
            return Some(segment);
        }
        // SAFETY: nothing has used the segment.
        unsafe { platform::unmap(segment) };
        // The system passes over a hint whose place is taken, so each attempt goes twice as far as the last.
        let start = (address_limit / 2) as usize;
        NEXT_HINT.store(start + (hint + (SEGMENT_BYTES << attempt)) % start, Relaxed);
    }
    None
}

/// Where the system's setting is `always`, a segment gets a huge page at its first touch unless it is advised not to.
pub fn advise_huge_pages(_segment: *mut u8, _is_wanted: bool) {
    #[cfg(target_os = "linux")]
    // SAFETY: this advice changes no contents.
    unsafe {
        let advice = if _is_wanted { libc::MADV_HUGEPAGE } else { libc::MADV_NOHUGEPAGE };
        libc::madvise(_segment.cast(), SEGMENT_BYTES, advice);
    }
}

/// Has Linux provide all of a new segment now, as one huge page or as small ones that it may join later. Returns the
/// processor time that this took. Before Linux 5.14 it only gives the advice, and elsewhere it does nothing.
#[cfg(target_os = "linux")]
pub fn fill(segment: *mut u8, as_huge_page: bool) -> Duration {
    fn thread_time() -> Duration {
        // SAFETY: zeros are a valid time, and the call writes only that.
        let time = unsafe {
            let mut time = std::mem::zeroed();
            libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
            time
        };
        Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
    }
    let started = thread_time();
    advise_huge_pages(segment, as_huge_page);
    // SAFETY: this advice changes no contents.
    unsafe { libc::madvise(segment.cast(), SEGMENT_BYTES, libc::MADV_POPULATE_WRITE) };
    if !as_huge_page {
        advise_huge_pages(segment, true);
    }
    thread_time().saturating_sub(started)
}

#[cfg(not(target_os = "linux"))]
pub fn fill(_segment: *mut u8, _as_huge_page: bool) -> Duration {
    Duration::ZERO
}

/// # Safety
/// `map` gave the segment, and nothing in it is used again.
pub unsafe fn unmap(segment: *mut u8) {
    sanitizer::watch(segment, false);
    sanitizer::allow(segment, SEGMENT_BYTES);
    // SAFETY: as the caller ensures.
    unsafe { platform::unmap(segment) }
}

/// Gives part of a segment back to the system. It can be used again, with any contents.
///
/// # Safety
/// `map` gave the segment, and that part of it holds nothing.
pub unsafe fn discard(segment: *mut u8, offset: usize, bytes: usize) {
    // SAFETY: as the caller ensures.
    unsafe { platform::discard(segment, offset, bytes) }
}

/// Tells AddressSanitizer, in builds that have it, which bytes are blocks.
pub mod sanitizer {
    #[cfg(address_sanitizer)]
    unsafe extern "C" {
        safe fn __asan_poison_memory_region(start: *mut u8, bytes: usize);
        safe fn __asan_unpoison_memory_region(start: *mut u8, bytes: usize);
        safe fn __lsan_register_root_region(start: *mut u8, bytes: usize);
        safe fn __lsan_unregister_root_region(start: *mut u8, bytes: usize);
    }

    /// A forbidden gap after each block, so that an overrun is seen.
    pub const GUARD_BYTES: usize = if cfg!(address_sanitizer) { 16 } else { 0 };

    #[inline(always)]
    pub fn allow(_start: *mut u8, _bytes: usize) {
        #[cfg(address_sanitizer)]
        __asan_unpoison_memory_region(_start, _bytes);
    }

    #[inline(always)]
    pub fn forbid(_start: *mut u8, _bytes: usize) {
        #[cfg(address_sanitizer)]
        __asan_poison_memory_region(_start, _bytes);
    }

    /// Tells the leak sanitizer to look for pointers in the segment, or to stop.
    pub(super) fn watch(_segment: *mut u8, _is_mapped: bool) {
        #[cfg(address_sanitizer)]
        (if _is_mapped { __lsan_register_root_region } else { __lsan_unregister_root_region })(
            _segment,
            super::SEGMENT_BYTES,
        );
    }
}
