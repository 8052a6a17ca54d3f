//! Chooses the page that each small block comes from. It is for one thread at a time; `ownership.rs` sees to that.
//!
//! Each page holds blocks of one size class, so blocks need no header. A page in use is in one of three states:
//!
//! - The *current* page of a class serves its allocations, from its start to its end. Its `reuse_at` is [`CURRENT`].
//! - Then it is *put aside*, with `used > reuse_at`.
//! - When enough of its blocks have been freed it is *listed*, with `0 < used <= reuse_at`, to become current again.
//!   Reusing it sooner would scatter new objects over a few gaps. When all are freed, it goes back to `segments.rs`.

use super::page::{Batch, Page};
use super::segments::Segments;
use super::size_classes::{self, BLOCK_BYTES};
use super::system::sanitizer;
use std::ptr::{self, NonNull};

/// The `reuse_at` of a current page, which `used` never reaches.
const CURRENT: u32 = u32::MAX;

pub struct Blocks {
    /// These three are by size class.
    batches: [Batch; size_classes::COUNT],
    current: [*mut Page; size_classes::COUNT],
    listed: [*mut Page; size_classes::COUNT],
    /// Is written to each page, so that a block leads to its heap.
    pub heap_number: u32,
    pub segments: Segments,
    is_stopped: bool,
}

/// A page is reused when a quarter of it is free. At a half, real programs took up to a tenth more memory.
fn reuse_threshold(capacity: u32) -> u32 {
    capacity - capacity.div_ceil(4)
}

impl Blocks {
    pub fn new(segments: Segments, heap_number: u32) -> Self {
        let (batches, none) = ([Batch::EMPTY; size_classes::COUNT], [ptr::null_mut(); size_classes::COUNT]);
        Self { batches, current: none, listed: none, heap_number, segments, is_stopped: false }
    }

    pub fn bytes_in_use(&self) -> usize {
        // SAFETY: those pages are in use.
        let bytes_of =
            |page: *mut Page| unsafe { (*page).used as usize * BLOCK_BYTES[(*page).class as usize] };
        self.segments.pages_in_use().map(bytes_of).sum::<usize>()
            - self.batches.iter().map(Batch::bytes).sum::<usize>()
    }

    /// Makes every later allocation fail, and returns whether no block is live.
    pub fn stop(&mut self) -> bool {
        self.is_stopped = true;
        for class in 0..size_classes::COUNT {
            let page = std::mem::take(&mut self.current[class]);
            // SAFETY: a batch's blocks count as live ones of the current page, which is in use.
            unsafe {
                while let Some(block) = self.batches[class].take() {
                    Page::free(page, block);
                }
                if !page.is_null() {
                    self.put_aside(page);
                }
            }
        }
        self.segments.used_bytes() == 0
    }

    /// Like [`Self::allocate`], but also `None` if the class's batch is used up.
    #[inline(always)]
    pub fn allocate_from_batch(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        let block = self.batches[size_classes::of(bytes)?].take()?;
        sanitizer::allow(block, bytes);
        // SAFETY: a block lies in a page.
        Some(unsafe { NonNull::new_unchecked(block) })
    }

    /// `None` for a size that has no class, if the system has no memory, and after [`Self::stop`].
    #[inline(always)]
    pub fn allocate(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        self.allocate_from_batch(bytes).or_else(|| {
            self.refill_batch(size_classes::of(bytes)?)?;
            self.allocate_from_batch(bytes)
        })
    }

    #[inline(never)]
    fn refill_batch(&mut self, class: usize) -> Option<()> {
        let page = self.current[class];
        // SAFETY: a current page is in use.
        unsafe {
            let next = if page.is_null() { None } else { Page::take_batch(page, &self.batches[class]) };
            self.batches[class] = match next {
                Some(batch) => batch,
                None => Page::take_batch(self.replace_current_page(class)?, &Batch::EMPTY)?,
            };
        }
        Some(())
    }

    /// Returns the new current page, which has a free block.
    #[cold]
    fn replace_current_page(&mut self, class: usize) -> Option<*mut Page> {
        if self.is_stopped {
            return None;
        }
        // SAFETY: listed and current pages are in use, and `take_page` gives one that nothing else has.
        unsafe {
            let full = std::mem::take(&mut self.current[class]);
            if !full.is_null() {
                self.put_aside(full);
            }
            let mut page = self.listed[class];
            if page.is_null() {
                let (start, bytes);
                (page, start, bytes) = self.segments.take_page()?;
                Page::format(page, start, bytes, class, self.heap_number);
            } else {
                self.unlist(page);
            }
            Page::check(page);
            (*page).reuse_at = CURRENT;
            self.current[class] = page;
            Some(page)
        }
    }

    /// # Safety
    /// The page was current until now, and has no block in a batch.
    unsafe fn put_aside(&mut self, page: *mut Page) {
        // SAFETY: as the caller ensures.
        unsafe {
            Page::check(page);
            (*page).reuse_at = reuse_threshold((*page).capacity).max(1);
            if (*page).used == 0 {
                self.segments.return_page(page);
            } else if (*page).used <= (*page).reuse_at {
                self.list(page);
            }
        }
    }

    /// Returns whether that was the last live block of its page.
    ///
    /// # Safety
    /// `allocate` of this heap gave the block, `page` is its page, and the block is not used again.
    #[inline(always)]
    pub unsafe fn free(&mut self, page: *mut Page, block: *mut u8) -> bool {
        // SAFETY: as the caller ensures.
        unsafe {
            if (*page).reuse_at == CURRENT
                && self.batches[(*page).class as usize].take_back(block, (*page).reciprocal)
            {
                return false;
            }
            let used = Page::free(page, block);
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
        // SAFETY: as the caller ensures.
        unsafe {
            Page::check(page);
            if (*page).used > 0 {
                self.list(page);
            } else if (*page).reuse_at != CURRENT {
                self.unlist(page);
                self.segments.return_page(page);
            }
        }
    }

    /// # Safety
    /// The page is put aside.
    unsafe fn list(&mut self, page: *mut Page) {
        // SAFETY: as the caller ensures; listed pages are in use too.
        unsafe {
            let first = &mut self.listed[(*page).class as usize];
            ((*page).previous, (*page).next) = (ptr::null_mut(), *first);
            if !first.is_null() {
                (**first).previous = page;
            }
            *first = page;
        }
    }

    /// # Safety
    /// The page is listed.
    unsafe fn unlist(&mut self, page: *mut Page) {
        // SAFETY: as the caller ensures, so its neighbours are listed too.
        unsafe {
            let (previous, next) = ((*page).previous, (*page).next);
            let link = if previous.is_null() {
                &mut self.listed[(*page).class as usize]
            } else {
                &mut (*previous).next
            };
            debug_assert!(*link == page && (*page).used <= (*page).reuse_at, "the page is not listed");
            *link = next;
            if !next.is_null() {
                (*next).previous = previous;
            }
        }
    }
}
