//! Hands out pages, from the oldest segment that has one free, and returns spare ones to the system.

use super::system::{self, SEGMENT_BYTES, sanitizer};
use std::ptr;

const PAGES: usize = u64::BITS as usize;
const PAGE_BYTES: usize = SEGMENT_BYTES / PAGES;
/// A segment starts with its header, so its first page is this much shorter.
const HEADER_BYTES: usize = 4096;
/// Fewer free pages than this are not worth returning.
const MIN_SPARE_PAGES: usize = PAGES;

/// What a page in use knows. `blocks.rs` gives the fields their meaning.
pub struct Page {
    pub free: *mut u8,
    pub fresh: *mut u8,
    pub end: *mut u8,
    pub used: u32,
    pub reuse_at: u32,
    pub block_bytes: usize,
    pub previous: *mut Page,
    pub next: *mut Page,
}

#[repr(C)]
struct Header {
    pages: [Page; PAGES],
    /// A bit for each page.
    free: u64,
    discarded: u64,
    /// In [`Segments::all`].
    position: usize,
}

const _: () = assert!(size_of::<Header>() <= HEADER_BYTES);

/// Which of 32,768 neighbouring segments are ours. A process rarely has more than one such region.
struct Region {
    number: usize,
    bits: [u64; 512],
}

#[derive(Default)]
pub struct Segments {
    all: Vec<*mut Header>,
    regions: Vec<Region>,
    /// No segment before this one has a free page.
    first_with_room: usize,
    used_pages: usize,
    /// Those that are free and not discarded.
    spare_pages: usize,
    pub huge_pages: bool,
    /// If it is not 0, every segment lies below this address.
    pub address_limit: u64,
}

/// The region's number, the word in its bits, and the bit.
#[inline(always)]
fn place_of(address: usize) -> (usize, usize, u64) {
    let segment = address / SEGMENT_BYTES;
    (segment >> 15, (segment >> 6) % 512, 1 << (segment % 64))
}

#[inline(always)]
fn header_of<T>(inside: *mut T) -> *mut Header {
    inside.map_addr(|address| address & !(SEGMENT_BYTES - 1)).cast()
}

impl Segments {
    /// The page of a block, if the block is ours.
    #[inline(always)]
    pub fn page_of(&self, block: *mut u8) -> Option<*mut Page> {
        let (number, word, bit) = place_of(block.addr());
        let is_ours =
            self.regions.iter().any(|region| region.number == number && region.bits[word] & bit != 0);
        is_ours
            .then(|| header_of(block).cast::<Page>().wrapping_add(block.addr() % SEGMENT_BYTES / PAGE_BYTES))
    }

    pub fn reserved_bytes(&self) -> usize {
        (self.used_pages + self.spare_pages) * PAGE_BYTES
    }

    pub fn pages_in_use(&self) -> impl Iterator<Item = &Page> {
        // SAFETY: every listed segment is mapped, and starts with its header.
        let headers = self.all.iter().map(|&header| unsafe { &*header });
        headers.flat_map(|header| {
            (0..PAGES).filter(|page| header.free >> page & 1 == 0).map(|page| &header.pages[page])
        })
    }

    /// A page whose `fresh` and `end` are its bounds.
    pub fn take_page(&mut self) -> Option<*mut Page> {
        // SAFETY: every listed segment is mapped, and starts with its header.
        unsafe {
            while self.all.get(self.first_with_room).is_some_and(|&header| (*header).free == 0) {
                self.first_with_room += 1;
            }
            if self.first_with_room == self.all.len() {
                self.grow()?;
            }
            let header = self.all[self.first_with_room];
            let number = (*header).free.trailing_zeros() as usize;
            self.used_pages += 1;
            self.spare_pages -= usize::from((*header).discarded >> number & 1 == 0);
            (*header).free &= !(1 << number);
            (*header).discarded &= !(1 << number);
            let page = &raw mut (*header).pages[number];
            (*page).fresh = header.cast::<u8>().add(HEADER_BYTES.max(number * PAGE_BYTES));
            (*page).end = header.cast::<u8>().add((number + 1) * PAGE_BYTES);
            (*page).free = ptr::null_mut();
            Some(page)
        }
    }

    /// Adds a segment.
    pub fn grow(&mut self) -> Option<()> {
        self.all.try_reserve(1).ok()?;
        // A small state would pay for all of a huge page.
        let segment = system::map(self.huge_pages && !self.all.is_empty())?;
        let (number, word, bit) = place_of(segment.addr());
        let known = self.regions.iter().position(|region| region.number == number);
        let is_too_high = self.address_limit != 0 && segment.addr() as u64 >= self.address_limit;
        if is_too_high || known.is_none() && self.regions.try_reserve_exact(1).is_err() {
            // SAFETY: it has just been mapped.
            unsafe { system::unmap(segment) };
            return None;
        }
        let region = known.unwrap_or_else(|| {
            self.regions.push(Region { number, bits: [0; 512] });
            self.regions.len() - 1
        });
        self.regions[region].bits[word] |= bit;
        sanitizer::allow(segment.wrapping_add(HEADER_BYTES), SEGMENT_BYTES - HEADER_BYTES, false);
        let header = segment.cast::<Header>();
        // SAFETY: the segment is zeroed, which is a valid header.
        unsafe { ((*header).free, (*header).position) = (u64::MAX, self.all.len()) };
        self.all.push(header);
        self.spare_pages += PAGES;
        Some(())
    }

    /// # Safety
    /// `take_page` gave the page, and neither it nor its blocks are used again.
    pub unsafe fn return_page(&mut self, page: *mut Page) {
        let header = header_of(page);
        // SAFETY: the page is one of that header's.
        unsafe {
            (*header).free |= 1 << page.offset_from(header.cast());
            self.first_with_room = self.first_with_room.min((*header).position);
        }
        (self.used_pages, self.spare_pages) = (self.used_pages - 1, self.spare_pages + 1);
        // The next cycle of the collector will want some again.
        let wanted = MIN_SPARE_PAGES.max(self.used_pages / 4);
        if self.spare_pages > 2 * wanted {
            self.trim(wanted);
        }
    }

    /// Unmaps empty segments, and if that is not enough discards the free pages of others, newest first.
    #[cold]
    fn trim(&mut self, wanted: usize) {
        // SAFETY: every listed segment is mapped, and its free pages hold nothing.
        unsafe {
            for position in (0..self.all.len()).rev() {
                let header = self.all[position];
                if self.spare_pages > wanted && (*header).free == u64::MAX {
                    self.spare_pages -= (!(*header).discarded).count_ones() as usize;
                    let (number, word, bit) = place_of(header.addr());
                    self.regions
                        .iter_mut()
                        .filter(|own| own.number == number)
                        .for_each(|own| own.bits[word] &= !bit);
                    system::unmap(self.all.remove(position).cast());
                }
            }
            for (position, &header) in self.all.iter().enumerate().rev() {
                (*header).position = position;
                let mut spare = (*header).free & !(*header).discarded;
                while spare != 0 && self.spare_pages > wanted {
                    let first = spare.trailing_zeros() as usize;
                    let count = (spare >> first).trailing_ones() as usize;
                    let (start, run) =
                        (HEADER_BYTES.max(first * PAGE_BYTES), u64::MAX >> (PAGES - count) << first);
                    system::discard(header.cast(), start, (first + count) * PAGE_BYTES - start);
                    (*header).discarded |= run;
                    (spare, self.spare_pages) = (spare & !run, self.spare_pages - count);
                }
            }
        }
        self.first_with_room = 0;
    }
}

impl Drop for Segments {
    fn drop(&mut self) {
        for &header in &self.all {
            // SAFETY: blocks are not used once their heap is dropped.
            unsafe { system::unmap(header.cast()) };
        }
    }
}
