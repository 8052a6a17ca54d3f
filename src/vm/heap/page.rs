//! A page: up to 32 KB of blocks of one size class, and a bitmap of those that are free.
//!
//! Free blocks are taken in the order of their addresses, so objects that are made together lie together, however often
//! the page has been reused. Neither taking a block nor freeing it touches the block's own memory.
//!
//! Invariant: `used + the set bits of free == capacity`, and no bit from `capacity` on is set.

use super::size_classes::BLOCK_BYTES;
use super::system::sanitizer::{self, GUARD_BYTES};
use std::ptr;

/// So the smallest blocks fill only half of a page.
const MAX_BLOCKS: usize = 1024;
const WORD_BITS: usize = u64::BITS as usize;

/// The description of a page, which lies in its segment's header. Zeros are a valid one.
#[repr(C, align(64))]
pub struct Page {
    pub start: *mut u8,
    /// Its neighbours while it is listed for reuse. `blocks.rs` maintains these, and `reuse_at`.
    pub previous: *mut Page,
    pub next: *mut Page,
    /// When `used` falls to this, the page is listed.
    pub reuse_at: u32,
    /// How many of its blocks are live, or in a [`Batch`].
    pub used: u32,
    pub capacity: u32,
    /// These two do not change while the page has a live block, so any thread that holds one may read them.
    pub class: u32,
    pub heap_number: u32,
    /// 2^32 divided by the size of a block, rounded up. It turns a division into a multiplication.
    pub reciprocal: u32,
    /// A bit for each block.
    free: [u64; MAX_BLOCKS / WORD_BITS],
}

/// Free blocks that have been taken from one word of a page's bitmap, to be handed out one by one.
#[derive(Clone, Copy)]
pub struct Batch {
    bits: u64,
    /// The block of bit 0.
    first: *mut u8,
    block_bytes: usize,
    /// Where the search for the page's next batch begins.
    next_word: usize,
}

impl Batch {
    pub const EMPTY: Self = Self { bits: 0, first: ptr::null_mut(), block_bytes: 0, next_word: 0 };

    #[inline(always)]
    pub fn take(&mut self) -> Option<*mut u8> {
        if self.bits == 0 {
            return None;
        }
        let number = self.bits.trailing_zeros() as usize;
        self.bits &= self.bits - 1;
        Some(self.first.wrapping_add(number * self.block_bytes))
    }

    /// Takes a freed block back, if it is of this batch's word. A table that is growing frees its smaller parts at once,
    /// and the next table then gets them while they are still in the cache.
    #[inline(always)]
    pub fn take_back(&mut self, block: *mut u8, reciprocal: u32) -> bool {
        let offset = block.addr().wrapping_sub(self.first.addr());
        if offset >= WORD_BITS * self.block_bytes {
            return false;
        }
        let bit = 1 << ((offset as u64 * u64::from(reciprocal)) >> 32);
        debug_assert_eq!(self.bits & bit, 0, "freed twice");
        self.bits |= bit;
        sanitizer::forbid(block, self.block_bytes);
        true
    }

    pub fn bytes(&self) -> usize {
        self.bits.count_ones() as usize * self.block_bytes
    }
}

/// Other threads read `class` and `heap_number` at any time, so these take a pointer and never borrow a whole page.
///
/// # Safety
/// For each function: the page is in use, and the caller owns its heap or, for `block_capacity`, holds a live block.
impl Page {
    /// Cuts `bytes` from `start` on into free blocks.
    pub unsafe fn format(page: *mut Self, start: *mut u8, bytes: usize, class: usize, heap_number: u32) {
        let capacity = (bytes / BLOCK_BYTES[class]).min(MAX_BLOCKS);
        let mut free = [0; MAX_BLOCKS / WORD_BITS];
        for (word, bits) in free.iter_mut().enumerate().take(capacity.div_ceil(WORD_BITS)) {
            *bits = u64::MAX >> (WORD_BITS - (capacity - word * WORD_BITS).min(WORD_BITS));
        }
        let reciprocal = (1u64 << 32).div_ceil(BLOCK_BYTES[class] as u64) as u32;
        let (capacity, class, none) = (capacity as u32, class as u32, ptr::null_mut());
        // SAFETY: as the caller ensures. The page has no live block, so no other thread reads it.
        unsafe {
            page.write(Self {
                start,
                previous: none,
                next: none,
                reuse_at: 0,
                used: 0,
                capacity,
                class,
                heap_number,
                reciprocal,
                free,
            })
        };
    }

    /// How many bytes each of its blocks can hold.
    #[inline(always)]
    pub unsafe fn block_capacity(page: *mut Self) -> usize {
        // SAFETY: as the caller ensures.
        BLOCK_BYTES[unsafe { (*page).class } as usize] - GUARD_BYTES
    }

    /// The next batch after `previous`, unless the rest of the page is full.
    #[inline]
    pub unsafe fn take_batch(page: *mut Self, previous: &Batch) -> Option<Batch> {
        // SAFETY: as the caller ensures.
        unsafe {
            let words = ((*page).capacity as usize).div_ceil(WORD_BITS);
            let word = (previous.next_word..words).find(|&word| (*page).free[word] != 0)?;
            let bits = std::mem::take(&mut (*page).free[word]);
            (*page).used += bits.count_ones();
            let block_bytes = BLOCK_BYTES[(*page).class as usize];
            let first = (*page).start.add(word * WORD_BITS * block_bytes);
            Some(Batch { bits, first, block_bytes, next_word: word + 1 })
        }
    }

    /// Returns how many blocks are still in use. `block` is a live one of this page.
    #[inline(always)]
    pub unsafe fn free(page: *mut Self, block: *mut u8) -> u32 {
        // SAFETY: as the caller ensures.
        unsafe {
            let offset = (block.addr() - (*page).start.addr()) as u64;
            let number = ((offset * u64::from((*page).reciprocal)) >> 32) as usize % MAX_BLOCKS;
            let (word, bit) = (&mut (*page).free[number / WORD_BITS], 1 << (number % WORD_BITS));
            debug_assert_eq!(offset as usize, number * BLOCK_BYTES[(*page).class as usize], "not a block");
            debug_assert_eq!(*word & bit, 0, "freed twice");
            *word |= bit;
            if cfg!(address_sanitizer) {
                sanitizer::forbid(block, BLOCK_BYTES[(*page).class as usize]);
            }
            (*page).used -= 1;
            (*page).used
        }
    }

    /// In a debug build, checks the invariant.
    pub unsafe fn check(page: *mut Self) {
        if cfg!(debug_assertions) {
            // SAFETY: as the caller ensures.
            let (free, used, capacity) = unsafe { ((*page).free, (*page).used, (*page).capacity) };
            assert_eq!(used + free.iter().map(|bits| bits.count_ones()).sum::<u32>(), capacity);
            let mut past_the_end = capacity as usize..MAX_BLOCKS;
            assert!(past_the_end.all(|number| free[number / WORD_BITS] >> (number % WORD_BITS) & 1 == 0));
        }
    }
}
