//! An invoker, as Java holds it.

use std::cell::UnsafeCell;
use std::ptr;

use sparkwasm_host::{Canceller, Invoker};

struct HandleTarget {
    invoker: UnsafeCell<Invoker>,
    canceller: Canceller,
}

/// A Java `long`. Only `sparkwasm.jni.Invoker` and its `NativeCallSite`s hold one, and they uphold two
/// invariants: no use after `close`, and one thread at a time for all but `cancel`.
#[repr(transparent)]
#[derive(Default)]
pub struct Handle(i64);

impl Handle {
    pub fn new(invoker: Invoker) -> Self {
        let target = Box::new(HandleTarget { canceller: invoker.get_canceller(), invoker: invoker.into() });
        Self(Box::into_raw(target).expose_provenance() as i64)
    }

    #[inline]
    pub fn get_invoker(&mut self) -> &mut Invoker {
        // SAFETY: the handle is open, and no other thread is using the invoker.
        unsafe { &mut *(*self.as_pointer()).invoker.get() }
    }

    pub fn cancel(&self) {
        // SAFETY: the handle is open, and the canceller is `Sync`.
        unsafe { &(*self.as_pointer()).canceller }.cancel();
    }

    pub fn close(self) {
        // SAFETY: the pointer came from `Box::into_raw`, and this is its last use.
        drop(unsafe { Box::from_raw(self.as_pointer()) });
    }

    #[inline]
    fn as_pointer(&self) -> *mut HandleTarget {
        ptr::with_exposed_provenance_mut(self.0 as usize)
    }
}
