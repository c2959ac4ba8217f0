//! The message in which a forked child gives its supervisor its id and its seccomp listener.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;

use crate::command::check;

/// Ancillary data with room for one descriptor.
#[repr(C)]
struct Rights {
    header: libc::cmsghdr,
    descriptor: RawFd,
}

/// Safe to call between `fork` and `exec`.
pub fn send(socket: &UnixStream, listener: Option<&OwnedFd>) -> io::Result<()> {
    let mut id = std::process::id();
    let mut data = libc::iovec { iov_base: (&raw mut id).cast(), iov_len: size_of::<u32>() };
    // SAFETY: all zeros is valid for both structures, and all that they point to outlives the call.
    unsafe {
        let mut rights: Rights = std::mem::zeroed();
        let mut message: libc::msghdr = std::mem::zeroed();
        message.msg_iov = &raw mut data;
        message.msg_iovlen = 1;
        if let Some(listener) = listener {
            rights.header.cmsg_len = libc::CMSG_LEN(size_of::<RawFd>() as u32) as _;
            rights.header.cmsg_level = libc::SOL_SOCKET;
            rights.header.cmsg_type = libc::SCM_RIGHTS;
            rights.descriptor = listener.as_raw_fd();
            message.msg_control = (&raw mut rights).cast();
            message.msg_controllen = size_of::<Rights>() as _;
        }
        check(libc::sendmsg(socket.as_raw_fd(), &message, 0)).map(drop)
    }
}

/// `None` if the child was never started.
pub fn receive(socket: UnixStream) -> Option<(u32, Option<OwnedFd>)> {
    let mut id = 0u32;
    let mut data = libc::iovec { iov_base: (&raw mut id).cast(), iov_len: size_of::<u32>() };
    // SAFETY: as in `send`; a descriptor that arrives is new, so nothing else owns it.
    unsafe {
        let mut rights: Rights = std::mem::zeroed();
        let mut message: libc::msghdr = std::mem::zeroed();
        message.msg_iov = &raw mut data;
        message.msg_iovlen = 1;
        message.msg_control = (&raw mut rights).cast();
        message.msg_controllen = size_of::<Rights>() as _;
        loop {
            match check(libc::recvmsg(socket.as_raw_fd(), &mut message, libc::MSG_CMSG_CLOEXEC)) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(_) | Ok(0) => return None,
                Ok(_) => break,
            }
        }
        Some((id, (message.msg_controllen > 0).then(|| OwnedFd::from_raw_fd(rights.descriptor))))
    }
}
