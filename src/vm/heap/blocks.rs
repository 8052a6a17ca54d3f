//! Cuts pages into small blocks. It is for one thread at a time; `ownership.rs` sees to that.
//!
//! Sizes are rounded up to a *size class*, and each page holds blocks of one class. So blocks need no header, and
//! objects that are made together lie together. A page in use is in one of three states:
//!
//! - The *current* page of a class serves its allocations: first freed blocks, then fresh ones.
//! - When it is full it is *put aside*.
//! - When half of its blocks have been freed it is *listed*, to become current again. Reusing it sooner would
//!   scatter new objects over a few gaps. When all are freed, it goes back to `segments.rs`.

use super::segments::{PAGE_BYTES, Page, Segments};
use super::system::sanitizer::{self, GUARD_BYTES};
use std::ptr::{self, NonNull};

/// Enough for a table of 32 nodes on any Lua.
pub const MAX_BYTES: usize = 1280;
/// The step between size classes, and so the alignment of every block. It is `malloc`'s, which C modules rely on.
pub const ALIGNMENT: usize = 16;
const SIZE_CLASSES: usize = (MAX_BYTES + GUARD_BYTES) / ALIGNMENT + 1;
/// The `reuse_at` of a current page, which `used` never reaches.
const CURRENT: u32 = u32::MAX;

#[inline(always)]
fn size_class(bytes: usize) -> usize {
    (bytes + GUARD_BYTES).div_ceil(ALIGNMENT)
}

/// How many bytes each block of the page can hold. Any thread may ask.
///
/// # Safety
/// The caller holds a live block of the page.
#[inline(always)]
pub unsafe fn capacity(page: *mut Page) -> usize {
    // SAFETY: as the caller ensures.
    unsafe { (*page).block_bytes as usize - GUARD_BYTES }
}

pub struct Blocks {
    /// These two are by size class.
    current: [*mut Page; SIZE_CLASSES],
    listed: [*mut Page; SIZE_CLASSES],
    /// Is written to each page, so that a block leads to its heap.
    pub heap_number: u32,
    pub segments: Segments,
}

impl Blocks {
    pub fn new(segments: Segments, heap_number: u32) -> Self {
        let none = [ptr::null_mut(); SIZE_CLASSES];
        Self { current: none, listed: none, heap_number, segments }
    }

    pub fn bytes_in_use(&self) -> usize {
        self.segments.pages_in_use().map(|page| page.used as usize * page.block_bytes as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.segments.pages_in_use().all(|page| page.used == 0)
    }

    /// Like [`Self::allocate`], but also `None` if the current page is full.
    #[inline(always)]
    pub fn allocate_in_current_page(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        if !(1..=MAX_BYTES).contains(&bytes) {
            return None;
        }
        let page = NonNull::new(self.current[size_class(bytes)])?.as_ptr();
        // SAFETY: a current page is in use, and a freed block starts with the address of the next.
        unsafe {
            let mut block = (*page).free;
            if block.is_null() {
                block = (*page).fresh;
                let block_bytes = (*page).block_bytes as usize;
                if (*page).end.addr() - block.addr() < block_bytes {
                    return None;
                }
                (*page).fresh = block.add(block_bytes);
            } else {
                sanitizer::allow(block, ALIGNMENT);
                (*page).free = block.cast::<*mut u8>().read();
                sanitizer::forbid(block, ALIGNMENT);
            }
            (*page).used += 1;
            sanitizer::allow(block, bytes);
            Some(NonNull::new_unchecked(block))
        }
    }

    /// `None` for a size that is not from 1 to [`MAX_BYTES`], and if the system has no memory.
    #[inline(always)]
    pub fn allocate(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        if !(1..=MAX_BYTES).contains(&bytes) {
            return None;
        }
        self.allocate_in_current_page(bytes).or_else(|| {
            self.replace_current_page(size_class(bytes))?;
            self.allocate_in_current_page(bytes)
        })
    }

    #[cold]
    fn replace_current_page(&mut self, class: usize) -> Option<()> {
        // SAFETY: listed and current pages are in use, and `take_page` gives one that nothing else has.
        unsafe {
            let mut page = self.listed[class];
            if page.is_null() {
                page = self.segments.take_page()?;
                (*page).used = 0;
                (*page).block_bytes = (class * ALIGNMENT) as u32;
                (*page).heap_number = self.heap_number;
            } else {
                self.unlist(page);
                sort_free_list(page);
            }
            let full = self.current[class];
            if !full.is_null() {
                (*full).reuse_at = (*full).used / 2;
            }
            (*page).reuse_at = CURRENT;
            self.current[class] = page;
        }
        Some(())
    }

    /// Returns whether that was the last live block of its page.
    ///
    /// # Safety
    /// `allocate` of this heap gave the block, `page` is its page, and the block is not used again.
    #[inline(always)]
    pub unsafe fn free(&mut self, page: *mut Page, block: *mut u8) -> bool {
        // SAFETY: as the caller ensures. Every block can hold a pointer.
        unsafe {
            sanitizer::allow(block, ALIGNMENT);
            block.cast::<*mut u8>().write((*page).free);
            sanitizer::forbid(block, (*page).block_bytes as usize);
            (*page).free = block;
            (*page).used -= 1;
            let used = (*page).used;
            if used == (*page).reuse_at || used == 0 {
                self.list_or_return(page);
            }
            used == 0
        }
    }

    /// # Safety
    /// The page is in use, and its count of live blocks has just fallen to `reuse_at` or to 0.
    #[cold]
    unsafe fn list_or_return(&mut self, page: *mut Page) {
        // SAFETY: as the caller ensures; listed pages are in use too.
        unsafe {
            if (*page).used > 0 {
                let first = &mut self.listed[(*page).block_bytes as usize / ALIGNMENT];
                (*page).previous = ptr::null_mut();
                (*page).next = *first;
                if !first.is_null() {
                    (**first).previous = page;
                }
                *first = page;
            } else if (*page).reuse_at != CURRENT {
                self.unlist(page);
                self.segments.return_page(page);
            }
        }
    }

    /// # Safety
    /// The page is listed.
    unsafe fn unlist(&mut self, page: *mut Page) {
        // SAFETY: as the caller ensures, so its neighbours are listed too.
        unsafe {
            let (previous, next) = ((*page).previous, (*page).next);
            if previous.is_null() {
                self.listed[(*page).block_bytes as usize / ALIGNMENT] = next;
            } else {
                (*previous).next = next;
            }
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
    }
}

/// Puts a page's freed blocks in the order of their addresses. Otherwise each cycle of the collector shuffles them
/// further, until the processor can no longer guess which memory a program will want next.
///
/// # Safety
/// The page is in use.
unsafe fn sort_free_list(page: *mut Page) {
    // A bit for each place where a block could start.
    let mut is_free = [0u64; PAGE_BYTES / ALIGNMENT / 64];
    // SAFETY: each freed block lies in the page, and starts with the address of the next.
    unsafe {
        let start = (*page).end.sub(PAGE_BYTES);
        let mut block = (*page).free;
        while !block.is_null() {
            let place = block.addr() % PAGE_BYTES / ALIGNMENT;
            is_free[place / 64] |= 1 << (place % 64);
            sanitizer::allow(block, ALIGNMENT);
            block = block.cast::<*mut u8>().read();
        }
        for (word, mut bits) in is_free.into_iter().enumerate().rev() {
            while bits != 0 {
                let bit = bits.ilog2() as usize;
                bits ^= 1 << bit;
                let lower = start.add((word * 64 + bit) * ALIGNMENT);
                lower.cast::<*mut u8>().write(block);
                sanitizer::forbid(lower, ALIGNMENT);
                block = lower;
            }
        }
        (*page).free = block;
    }
}
