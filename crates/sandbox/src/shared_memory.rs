//! Memory that a child writes, and that outlasts its death.

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::atomic::AtomicU32;

use crate::platform;

/// Zeroed bytes that a child can map through [`Self::descriptor`].
pub struct SharedMemory {
    file: File,
    start: *mut u8,
    len: usize,
}

// SAFETY: the mapping is reached only through atomics and copies.
unsafe impl Send for SharedMemory {}
// SAFETY: as above.
unsafe impl Sync for SharedMemory {}

impl SharedMemory {
    pub fn new(len: usize) -> io::Result<Self> {
        let file = platform::anonymous_file(len as u64)?;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: a new mapping, at an address of the kernel's choice.
        let start =
            unsafe { libc::mmap(std::ptr::null_mut(), len, access, libc::MAP_SHARED, file.as_raw_fd(), 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Self { file, start: start.cast(), len })
    }

    pub fn descriptor(&self) -> io::Result<OwnedFd> {
        Ok(self.file.try_clone()?.into())
    }

    /// The word at byte `4 * index`.
    pub fn word(&self, index: usize) -> &AtomicU32 {
        assert!(index < self.len / 4);
        // SAFETY: in bounds, aligned as the mapping starts a page, and alive as long as `self`.
        unsafe { AtomicU32::from_ptr(self.start.cast::<u32>().add(index)) }
    }

    /// Copies bytes that the child has finished writing, as many of them as are in bounds.
    pub fn read(&self, offset: usize, len: usize) -> Vec<u8> {
        let offset = offset.min(self.len);
        let mut bytes = vec![0; len.min(self.len - offset)];
        // SAFETY: both ranges are in bounds and distinct.
        unsafe { std::ptr::copy_nonoverlapping(self.start.add(offset), bytes.as_mut_ptr(), bytes.len()) };
        bytes
    }

    /// Copies bytes to a range that the child is not using.
    pub fn write(&self, offset: usize, bytes: &[u8]) {
        assert!(offset <= self.len && bytes.len() <= self.len - offset);
        // SAFETY: both ranges are in bounds and distinct.
        unsafe { std::ptr::copy_nonoverlapping(bytes.as_ptr(), self.start.add(offset), bytes.len()) };
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: no borrow of the mapping outlives `self`.
        unsafe { libc::munmap(self.start.cast(), self.len) };
    }
}
