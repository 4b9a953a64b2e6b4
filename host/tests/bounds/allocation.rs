//! Counts what each thread of the tests allocates, which does not depend on the machine's load.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

#[derive(Clone, Copy, Debug, Default)]
pub struct Allocated {
    pub in_all: usize,
    pub at_once: isize,
    now: isize,
}

thread_local! {
    static ALLOCATED: Cell<Allocated> = const { Cell::new(Allocated { in_all: 0, at_once: 0, now: 0 }) };
}

pub fn by<T>(work: impl FnOnce() -> T) -> (T, Allocated) {
    ALLOCATED.set(Allocated::default());
    (work(), ALLOCATED.get())
}

fn note(taken: usize, freed: usize) {
    let mut so_far = ALLOCATED.get();
    so_far.in_all += taken;
    so_far.now += taken as isize - freed as isize;
    so_far.at_once = so_far.at_once.max(so_far.now);
    ALLOCATED.set(so_far);
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to the system's allocator unchanged, and counting allocates nothing.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(layout.size(), 0);
        // SAFETY: the caller makes the same promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        note(0, layout.size());
        // SAFETY: the caller makes the same promises.
        unsafe { System.dealloc(start, layout) }
    }

    unsafe fn realloc(&self, start: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(size, layout.size());
        // SAFETY: the caller makes the same promises.
        unsafe { System.realloc(start, layout, size) }
    }
}
