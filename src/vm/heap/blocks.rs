//! Small blocks without headers. Each page holds one size, so objects made together lie together.
//!
//! A page in use is in one of three states. The *current* page of a size serves its allocations, from
//! its list of `free` blocks and then from its `fresh` end. It is *put aside* once full. When its count
//! of `used` blocks has fallen to `reuse_at` it is *listed* to become current again, and at 0 it is returned.

use super::segments::{Page, Segments};
use super::system::sanitizer::{self, GUARD_BYTES};
use std::ptr::{self, NonNull};

/// Enough for a table of 32 nodes on any Lua.
pub const MAX_BYTES: usize = 1280;
/// A block whose size is a multiple of 16 is aligned to 16, as all its page's are.
const STEP: usize = 8;
const SIZES: usize = (MAX_BYTES + GUARD_BYTES) / STEP + 1;
/// The `reuse_at` of a current page, which `used` never reaches.
const CURRENT: u32 = u32::MAX;

#[inline(always)]
fn size_index(bytes: usize) -> usize {
    (bytes + GUARD_BYTES).div_ceil(STEP)
}

pub struct Blocks {
    current: [*mut Page; SIZES],
    listed: [*mut Page; SIZES],
    pub segments: Segments,
}

impl Blocks {
    pub fn new(segments: Segments) -> Self {
        Self { current: [ptr::null_mut(); SIZES], listed: [ptr::null_mut(); SIZES], segments }
    }

    pub fn bytes_in_use(&self) -> usize {
        self.segments.pages_in_use().map(|page| page.used as usize * page.block_bytes).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.segments.pages_in_use().all(|page| page.used == 0)
    }

    /// `None` for a size that is not from 1 to [`MAX_BYTES`], and if the system has no memory.
    #[inline(always)]
    pub fn allocate(&mut self, bytes: usize) -> Option<NonNull<u8>> {
        (1..=MAX_BYTES).contains(&bytes).then_some(())?;
        // SAFETY: a current page is in use.
        let page = unsafe { self.current[size_index(bytes)].as_mut() };
        let block = page.and_then(take_block).or_else(|| self.allocate_in_another_page(size_index(bytes)))?;
        sanitizer::allow(block.as_ptr(), bytes, true);
        Some(block)
    }

    #[cold]
    fn allocate_in_another_page(&mut self, size: usize) -> Option<NonNull<u8>> {
        // SAFETY: listed and current pages are in use, and `take_page` gives one that nothing else has.
        unsafe {
            let mut page = self.listed[size];
            if page.is_null() {
                page = self.segments.take_page()?;
                ((*page).used, (*page).block_bytes) = (0, size * STEP);
            } else {
                self.unlist(page);
            }
            if let Some(full) = self.current[size].as_mut() {
                // Filling a few scattered gaps would part objects that are made together.
                full.reuse_at = full.used - full.used / 4;
            }
            ((*page).reuse_at, self.current[size]) = (CURRENT, page);
            take_block(&mut *page)
        }
    }

    /// Whether the block can stay where it is with that size. It can always shrink, if it `must`.
    ///
    /// # Safety
    /// `allocate` gave the block, and `page` is its page.
    #[inline(always)]
    pub unsafe fn resize(&mut self, page: *mut Page, block: *mut u8, bytes: usize, must: bool) -> bool {
        // SAFETY: as the caller ensures.
        let room = unsafe { (*page).block_bytes };
        let stays = bytes <= room - GUARD_BYTES && (must || size_index(bytes) * STEP == room);
        if stays {
            sanitizer::allow(block, room, false);
            sanitizer::allow(block, bytes, true);
        }
        stays
    }

    /// # Safety
    /// `allocate` gave the block, `page` is its page, and the block is not used again.
    #[inline(always)]
    pub unsafe fn free(&mut self, page: *mut Page, block: *mut u8) {
        // SAFETY: as the caller ensures. Every block has room for a pointer.
        unsafe {
            sanitizer::allow(block, STEP, true);
            block.cast::<*mut u8>().write((*page).free);
            sanitizer::allow(block, (*page).block_bytes, false);
            ((*page).free, (*page).used) = (block, (*page).used - 1);
            if (*page).used == (*page).reuse_at || (*page).used == 0 {
                self.change_state(page);
            }
        }
    }

    /// # Safety
    /// The page is in use, and its count has just fallen to 0 or to `reuse_at`.
    #[cold]
    unsafe fn change_state(&mut self, page: *mut Page) {
        // SAFETY: as the caller ensures; listed pages are in use too.
        unsafe {
            if (*page).used > 0 {
                let head = &mut self.listed[(*page).block_bytes / STEP];
                ((*page).previous, (*page).next) = (ptr::null_mut(), *head);
                if let Some(next) = head.as_mut() {
                    next.previous = page;
                }
                *head = page;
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
            match (*page).previous.as_mut() {
                Some(previous) => previous.next = (*page).next,
                None => self.listed[(*page).block_bytes / STEP] = (*page).next,
            }
            if let Some(next) = (*page).next.as_mut() {
                next.previous = (*page).previous;
            }
        }
    }
}

#[inline(always)]
fn take_block(page: &mut Page) -> Option<NonNull<u8>> {
    let mut block = page.free;
    if block.is_null() {
        (page.end.addr() - page.fresh.addr() >= page.block_bytes).then_some(())?;
        (block, page.fresh) = (page.fresh, page.fresh.wrapping_add(page.block_bytes));
    } else {
        sanitizer::allow(block, STEP, true);
        // SAFETY: a free block starts with the address of the next.
        page.free = unsafe { block.cast::<*mut u8>().read() };
        sanitizer::allow(block, STEP, false);
    }
    page.used += 1;
    NonNull::new(block)
}
