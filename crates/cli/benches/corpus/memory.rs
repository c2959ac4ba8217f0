//! The memory of a process and of all that it started, from Linux's `/proc`.

use std::fs;

/// Pages that several of them share are counted for each, so this errs on the high side.
pub fn resident_bytes_of_family(process: u32) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.split_whitespace().next()?.parse::<u64>().ok());
    1024 * kilobytes.unwrap_or(0) + children(process).into_iter().map(resident_bytes_of_family).sum::<u64>()
}

fn children(process: u32) -> Vec<u32> {
    let parent_of = |other: &u32| {
        let stat = fs::read_to_string(format!("/proc/{other}/stat")).ok()?;
        stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse::<u32>().ok()
    };
    let all = fs::read_dir("/proc")
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    all.filter(|other| parent_of(other) == Some(process)).collect()
}
