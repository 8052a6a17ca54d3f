//! Gets memory from the system in *segments* of 2 MB, and hands it out in *pages* of 32 KB.
//!
//! A segment is aligned to its size and starts with a header that describes its pages, so a block's address leads to
//! its [`Page`]. Pages come from the oldest segment that has one free, which lets the newest ones empty. A free page
//! is *spare* while it still takes up memory, and *discarded* once the system has been told to take that back.
//!
//! Invariant: `used_pages` counts the pages that are not free, `spare_pages` those that are free and not discarded,
//! only free pages are discarded, and no segment before `first_with_free_page` has a free page.

use super::huge_pages::Policy;
use super::page::Page;
use super::segment_map;
use super::system::{self, SEGMENT_BYTES, sanitizer};

/// One for each bit of a `u64`.
const PAGES_IN_SEGMENT: usize = 64;
pub const PAGE_BYTES: usize = SEGMENT_BYTES / PAGES_IN_SEGMENT;
/// The first page of a segment is this much shorter.
const HEADER_BYTES: usize = size_of::<Header>().next_multiple_of(4096);
/// A huge page takes its 2 MB at once. With this much in use, that adds at most a sixteenth.
const HUGE_PAGES_FROM: usize = 16 * SEGMENT_BYTES;
/// Near a limit on memory every small allocation would ask the system again, which is many times slower than `malloc`.
const REFUSALS_AFTER_FAILURE: u32 = 1 << 14;
/// Fewer spare pages than this are not worth returning.
const MIN_SPARE_PAGES: usize = PAGES_IN_SEGMENT;

#[repr(C)]
struct Header {
    pages: [Page; PAGES_IN_SEGMENT],
    /// These two have a bit for each page.
    free: u64,
    discarded: u64,
    /// The segment's position in [`Segments::all`].
    position: usize,
}

/// How a heap gets its memory.
#[derive(Clone, Copy)]
pub struct Settings {
    pub huge_pages: bool,
    /// Every segment lies below this address.
    pub address_limit: u64,
}

pub struct Segments {
    /// Oldest first.
    all: Vec<*mut Header>,
    /// No segment before this position has a free page.
    first_with_free_page: usize,
    used_pages: usize,
    spare_pages: usize,
    requests_to_refuse: u32,
    settings: Settings,
    policy: Policy,
}

#[inline(always)]
fn header_of<T>(inside: *mut T) -> *mut Header {
    inside.map_addr(|address| address & !(SEGMENT_BYTES - 1)).cast()
}

/// The page of a live block, if the block is of any heap. Any thread may ask.
#[inline(always)]
pub fn page_of(block: *mut u8) -> Option<*mut Page> {
    let number = block.addr() % SEGMENT_BYTES / PAGE_BYTES;
    segment_map::contains(block.addr()).then(|| header_of(block).cast::<Page>().wrapping_add(number))
}

/// # Safety
/// Nothing in the segment is used again.
unsafe fn release(segment: *mut Header) {
    segment_map::remove(segment.addr());
    // SAFETY: as the caller ensures.
    unsafe { system::unmap(segment.cast()) }
}

impl Segments {
    /// Gets the first segment, or fails.
    pub fn new(settings: Settings) -> Option<Self> {
        let mut segments = Self {
            all: Vec::new(),
            first_with_free_page: 0,
            used_pages: 0,
            spare_pages: 0,
            requests_to_refuse: 0,
            settings,
            policy: Policy::new(),
        };
        segments.grow()?;
        Some(segments)
    }

    /// The size of the pages that are in use.
    pub fn used_bytes(&self) -> usize {
        self.used_pages * PAGE_BYTES
    }

    /// The same with the spare pages.
    pub fn reserved_bytes(&self) -> usize {
        (self.used_pages + self.spare_pages) * PAGE_BYTES
    }

    pub fn pages_in_use(&self) -> impl Iterator<Item = *mut Page> {
        self.all.iter().flat_map(|&header| {
            // SAFETY: every listed segment is mapped, and starts with its header.
            let free = unsafe { (*header).free };
            let numbers = (0..PAGES_IN_SEGMENT).filter(move |number| free >> number & 1 == 0);
            numbers.map(move |number| header.cast::<Page>().wrapping_add(number))
        })
    }

    /// In a debug build, checks the invariant.
    fn check(&self) {
        if !cfg!(debug_assertions) {
            return;
        }
        let (mut used, mut spare) = (0, 0);
        for (position, &header) in self.all.iter().enumerate() {
            // SAFETY: every listed segment is mapped, and starts with its header.
            let (free, discarded, own_position) =
                unsafe { ((*header).free, (*header).discarded, (*header).position) };
            assert!(
                own_position == position && discarded & !free == 0 && segment_map::contains(header.addr())
            );
            assert!(free == 0 || position >= self.first_with_free_page);
            used += free.count_zeros() as usize;
            spare += (free & !discarded).count_ones() as usize;
        }
        assert_eq!((used, spare), (self.used_pages, self.spare_pages));
    }

    /// Gives a page's description, its start and its size. It fails if the system has no memory.
    pub fn take_page(&mut self) -> Option<(*mut Page, *mut u8, usize)> {
        // SAFETY: every listed segment is mapped, and starts with its header.
        unsafe {
            while self.all.get(self.first_with_free_page).is_some_and(|&header| (*header).free == 0) {
                self.first_with_free_page += 1;
            }
            if self.first_with_free_page == self.all.len() {
                self.grow()?;
            }
            let header = self.all[self.first_with_free_page];
            let number = (*header).free.trailing_zeros() as usize;
            let bit = 1 << number;
            self.used_pages += 1;
            if (*header).discarded & bit == 0 {
                self.spare_pages -= 1;
            }
            (*header).free &= !bit;
            (*header).discarded &= !bit;

            self.check();

            let offset = HEADER_BYTES.max(number * PAGE_BYTES);
            let bytes = (number + 1) * PAGE_BYTES - offset;
            Some((&raw mut (*header).pages[number], header.cast::<u8>().add(offset), bytes))
        }
    }

    /// Adds a segment, unless the system has just refused one.
    fn grow(&mut self) -> Option<()> {
        if self.requests_to_refuse > 0 {
            self.requests_to_refuse -= 1;
            return None;
        }
        let result = self.add_segment();
        self.requests_to_refuse = if result.is_none() { REFUSALS_AFTER_FAILURE } else { 0 };
        result
    }

    fn add_segment(&mut self) -> Option<()> {
        self.all.try_reserve(1).ok()?;
        let segment = system::map(self.settings.address_limit)?;
        if self.settings.huge_pages && self.used_bytes() >= HUGE_PAGES_FROM {
            self.policy.fill_with(|as_huge_page| system::fill(segment, as_huge_page));
        } else {
            system::advise_huge_pages(segment, false);
        }
        let header = segment.cast::<Header>();
        // SAFETY: the segment is new and zeroed, which is a valid header.
        unsafe {
            if segment_map::insert(segment.addr()).is_none() {
                release(header);
                return None;
            }
            (*header).free = u64::MAX;
            (*header).position = self.all.len();
        }
        sanitizer::forbid(segment.wrapping_add(HEADER_BYTES), SEGMENT_BYTES - HEADER_BYTES);
        self.all.push(header);
        self.spare_pages += PAGES_IN_SEGMENT;
        Some(())
    }

    /// # Safety
    /// `take_page` gave the page, and neither it nor its blocks are used again.
    pub unsafe fn return_page(&mut self, page: *mut Page) {
        let header = header_of(page);
        // SAFETY: the page is one of that header's.
        unsafe {
            (*header).free |= 1 << page.offset_from(header.cast());
            self.first_with_free_page = self.first_with_free_page.min((*header).position);
        }
        self.used_pages -= 1;
        self.spare_pages += 1;
        // Some spare pages are kept, as the program will fill them again before the next collection.
        let wanted = MIN_SPARE_PAGES.max(self.used_pages / 4);
        if self.spare_pages > 2 * wanted {
            self.unmap_empty_segments(wanted);
            self.discard_pages(wanted);
        }
        self.check();
    }

    /// Works from the newest segment, until only `wanted` pages are spare.
    #[cold]
    fn unmap_empty_segments(&mut self, wanted: usize) {
        // SAFETY: every listed segment is mapped, and its free pages hold nothing.
        unsafe {
            for position in (0..self.all.len()).rev() {
                let header = self.all[position];
                if self.spare_pages > wanted && (*header).free == u64::MAX {
                    self.spare_pages -= (*header).discarded.count_zeros() as usize;
                    release(self.all.remove(position));
                }
            }
            for (position, &header) in self.all.iter().enumerate() {
                (*header).position = position;
            }
        }
        self.first_with_free_page = 0;
    }

    /// Works from the newest segment, until only `wanted` pages are spare. Neighbouring pages go in one call.
    #[cold]
    fn discard_pages(&mut self, wanted: usize) {
        for &header in self.all.iter().rev() {
            // SAFETY: every listed segment is mapped, and its free pages hold nothing.
            unsafe {
                let mut spare = (*header).free & !(*header).discarded;
                while spare != 0 && self.spare_pages > wanted {
                    let first = spare.trailing_zeros() as usize;
                    let count = (spare >> first).trailing_ones() as usize;
                    let start = HEADER_BYTES.max(first * PAGE_BYTES);
                    system::discard(header.cast(), start, (first + count) * PAGE_BYTES - start);
                    let bits = u64::MAX >> (PAGES_IN_SEGMENT - count) << first;
                    (*header).discarded |= bits;
                    spare &= !bits;
                    self.spare_pages -= count;
                }
            }
        }
    }
}

impl Drop for Segments {
    fn drop(&mut self) {
        for &header in &self.all {
            // SAFETY: using a block after its heap is dropped takes unsafe code, which must rule that out.
            unsafe { release(header) };
        }
    }
}
