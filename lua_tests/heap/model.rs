//! Random allocations from the heap's blocks, beside a model: the live ranges, and what each was filled with.
#![allow(unsafe_code, dead_code)]

#[path = "../../src/vm/heap/blocks.rs"]
mod blocks;
#[path = "../../src/vm/heap/huge_pages.rs"]
mod huge_pages;
#[path = "../../src/vm/heap/page.rs"]
mod page;
#[path = "../../src/vm/heap/segment_map.rs"]
mod segment_map;
#[path = "../../src/vm/heap/segments.rs"]
mod segments;
#[path = "../../src/vm/heap/size_classes.rs"]
mod size_classes;
#[path = "../../src/vm/heap/system.rs"]
mod system;

use blocks::Blocks;
use size_classes::MAX_BYTES;
use std::collections::BTreeMap;
use std::slice;

/// To a multiple of 16, and above 256 to eight steps in each doubling.
fn rounded(bytes: usize) -> usize {
    bytes.next_multiple_of((bytes.next_power_of_two() / 16).max(16))
}

struct Model {
    blocks: Blocks,
    /// The end of each live block, under its start.
    ranges: BTreeMap<usize, usize>,
    live: Vec<(*mut u8, usize, u8)>,
    state: u64,
}

impl Model {
    fn new(seed: u64) -> Self {
        let settings = segments::Settings { huge_pages: seed.is_multiple_of(2), address_limit: u64::MAX };
        let segments = segments::Segments::new(settings).unwrap();
        Self { blocks: Blocks::new(segments, 0), ranges: BTreeMap::new(), live: Vec::new(), state: seed }
    }

    fn random(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn allocate(&mut self, bytes: usize) {
        let (block, filling) = (self.blocks.allocate(bytes).unwrap().as_ptr(), self.random(256) as u8);
        let (start, end) = (block.addr(), block.addr() + bytes);
        assert_eq!(start % 16, 0, "not aligned as by malloc");
        assert!(self.ranges.range(..end).next_back().is_none_or(|(_, &other)| other <= start), "an overlap");
        // SAFETY: the block has that size.
        unsafe { block.write_bytes(filling, bytes) };
        self.ranges.insert(start, end);
        self.live.push((block, bytes, filling));
    }

    fn free(&mut self, position: usize) {
        let (block, bytes, filling) = self.live.swap_remove(position);
        let page = segments::page_of(block).unwrap();
        self.ranges.remove(&block.addr());
        // SAFETY: the block is live until here.
        unsafe {
            assert!(
                slice::from_raw_parts(block, bytes) == &[filling; MAX_BYTES][..bytes],
                "it was overwritten"
            );
            assert_eq!(page::Page::block_capacity(page), rounded(bytes));
            self.blocks.free(page, block);
        }
    }

    fn check_totals(&self) {
        let in_use: usize = self.live.iter().map(|block| rounded(block.1)).sum();
        assert_eq!(self.blocks.bytes_in_use(), in_use);
        assert!(self.blocks.segments.reserved_bytes() >= in_use);
    }
}

#[test]
fn random_programs_agree_with_the_model() {
    for seed in 1..=3 {
        let mut model = Model::new(seed);
        for _ in 0..12 {
            let (smallest, sizes) = (1 + model.random(MAX_BYTES - 100), 1 + model.random(100));
            for _ in 0..model.random(30_000) {
                let bytes = smallest + model.random(sizes);
                model.allocate(bytes);
            }
            // Newest first, as a sweep does, or anywhere.
            let (kept, is_scattered) = (model.random(model.live.len() + 1) / 2, model.random(2) == 0);
            while model.live.len() > kept {
                let position =
                    if is_scattered { model.random(model.live.len()) } else { model.live.len() - 1 };
                model.free(position);
            }
            model.check_totals();
        }
        while !model.live.is_empty() {
            model.free(0);
        }
        model.check_totals();
        assert!(model.blocks.stop() && model.blocks.allocate(1).is_none());
    }
}

#[test]
#[should_panic(expected = "freed twice")]
fn a_debug_build_notices_a_block_that_is_freed_twice() {
    let mut model = Model::new(1);
    model.allocate(64);
    let block = model.live[0].0;
    model.free(0);
    // SAFETY: this breaks the rule on purpose, and the check comes before any change.
    unsafe { model.blocks.free(segments::page_of(block).unwrap(), block) };
}

#[test]
#[cfg(target_pointer_width = "64")]
fn segments_lie_below_the_limit_where_the_system_would_put_them_above() {
    let address_limit = 1 << 40;
    let segments = segments::Segments::new(segments::Settings { huge_pages: false, address_limit }).unwrap();
    let mut blocks = Blocks::new(segments, 0);
    assert!((0..20_000).all(|_| (blocks.allocate(1024).unwrap().addr().get() as u64) < address_limit));
}

#[test]
fn other_blocks_and_sizes_are_not_ours() {
    let mut model = Model::new(1);
    model.allocate(1);
    assert!(segments::page_of(Box::new(0u8).as_mut()).is_none());
    assert!(model.blocks.allocate(0).is_none() && model.blocks.allocate(MAX_BYTES + 1).is_none());
}

#[test]
fn a_few_survivors_keep_only_their_pages() {
    let mut model = Model::new(1);
    (0..40_000).for_each(|_| model.allocate(1024));
    (0..40_000).rev().filter(|position| position % 1500 != 0).for_each(|position| model.free(position));
    assert!(model.blocks.segments.reserved_bytes() < 6 << 20);
    (0..40_000).for_each(|_| model.allocate(512));
    model.check_totals();
}

#[test]
fn huge_pages_are_asked_for_unless_they_cost_much_more_than_small_ones() {
    let huge_pages_in_64 = |huge_cost, small_cost| {
        let (mut policy, mut count) = (huge_pages::Policy::new(), 0);
        for _ in 0..64 {
            policy.fill_with(|as_huge_page| {
                count += usize::from(as_huge_page);
                std::time::Duration::from_millis(if as_huge_page { huge_cost } else { small_cost })
            });
        }
        count
    };
    assert_eq!([huge_pages_in_64(0, 1), huge_pages_in_64(3, 1), huge_pages_in_64(9, 1)], [64, 64, 4]);
    assert_eq!(huge_pages_in_64(9, 8), 49);
}
