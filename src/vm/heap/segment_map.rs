//! Tells any thread whether an address lies in a segment of any heap of this process.
//!
//! It has a bit for each possible segment, in two levels. A process rarely needs more than one leaf, of 4 KB, and
//! leaves are never freed, as another thread may be reading them.

use super::system::SEGMENT_BYTES;
use std::alloc::{self, Layout};
use std::ptr;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicPtr, AtomicU32};

const WORDS_IN_LEAF: usize = 1024;
const SEGMENTS_IN_LEAF: usize = WORDS_IN_LEAF * 32;
type Leaf = [AtomicU32; WORDS_IN_LEAF];

/// Enough for addresses of 48 bits. Systems give higher ones only on request.
static LEAVES: [AtomicPtr<Leaf>; 4096] = [const { AtomicPtr::new(ptr::null_mut()) }; 4096];

/// The place of the leaf for an address, the word in that leaf, and the bit.
#[inline(always)]
fn locate(address: usize) -> Option<(&'static AtomicPtr<Leaf>, usize, u32)> {
    let segment = address / SEGMENT_BYTES;
    Some((LEAVES.get(segment / SEGMENTS_IN_LEAF)?, segment / 32 % WORDS_IN_LEAF, 1 << (segment % 32)))
}

#[inline(always)]
fn word_of(address: usize) -> Option<(&'static AtomicU32, u32)> {
    let (leaf, word, bit) = locate(address)?;
    // SAFETY: a leaf is null, or lives for ever.
    Some((&unsafe { leaf.load(Acquire).as_ref() }?[word], bit))
}

/// The answer cannot change while the caller holds a live block at that address.
#[inline(always)]
pub fn contains(address: usize) -> bool {
    word_of(address).is_some_and(|(word, bit)| word.load(Relaxed) & bit != 0)
}

/// Fails if the address is too high, or if there is no memory for a leaf.
pub fn insert(segment: usize) -> Option<()> {
    let (leaf, _, _) = locate(segment)?;
    if leaf.load(Acquire).is_null() {
        // SAFETY: the layout is not empty, zeros are a valid leaf, and one that loses the race was never shared.
        unsafe {
            let new = ptr::NonNull::new(alloc::alloc_zeroed(Layout::new::<Leaf>()))?.as_ptr();
            if leaf.compare_exchange(ptr::null_mut(), new.cast(), AcqRel, Acquire).is_err() {
                alloc::dealloc(new, Layout::new::<Leaf>());
            }
        }
    }
    let (word, bit) = word_of(segment)?;
    word.fetch_or(bit, Relaxed);
    Some(())
}

/// To be called before the segment is unmapped, since `malloc` may be given its address next.
pub fn remove(segment: usize) {
    if let Some((word, bit)) = word_of(segment) {
        word.fetch_and(!bit, Relaxed);
    }
}
